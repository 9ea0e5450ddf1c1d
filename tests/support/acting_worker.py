"""A test in a worker's place: it claims games and sends whatever moves it likes."""

from turnhall.client.transfers import fetch_ruleset
from turnhall.gamekit import Deal
from turnhall.games.registry import own_rules_version
from turnhall.v1 import referee_pb2, work_pb2


class ActingWorker:
    def __init__(self, client, name="test"):
        self.client, self.name = client, name

    def claim(self):
        request = work_pb2.ClaimWorkRequest(worker=self.name, rules_version=own_rules_version())
        claim = self.client.work.ClaimWork(request)
        self.lease, self.run = claim.lease, claim.run
        return list(claim.run.games)

    def release(self, **fields):
        self.client.work.ReleaseLease(work_pb2.ReleaseLeaseRequest(lease=self.lease, **fields))

    def renew(self, **fields):
        return self.client.work.RenewLease(work_pb2.RenewLeaseRequest(lease=self.lease, **fields))

    def start(self, game):
        ruleset = fetch_ruleset(self.client, self.run.ruleset)
        return ruleset.start(len(game.entrants), Deal(key=game.key))

    def send(self, *batches, lease=None, **fields):
        request = referee_pb2.SubmitMovesRequest(
            lease=lease or self.lease, batches=batches, **fields
        )
        [reply] = self.client.referee.SubmitMoves(iter([request]), timeout=60)
        return list(reply.verdicts)


def batch(match_id, moves, after=0, **fields):
    """`moves` are (seat, notation) pairs."""
    return referee_pb2.MoveBatch(
        match_id=match_id,
        after_move=after,
        seats=[seat for seat, _ in moves],
        moves=[move for _, move in moves],
        times_ms=[1] * len(moves),
        **fields,
    )
