"""Users of a hall, and slots that the test plays the part of."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.support.acting_worker import ActingWorker, batch
from turnhall.client import Refused
from turnhall.v1 import bots_pb2, referee_pb2, work_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.store import keys

HOUSE = ("house:random", "house:greedy")


class Person:
    def __init__(self, hall, name, role="author"):
        self.hall, self.name = hall, name
        self.token = hall.add_user(name, role)
        self.client = hall.client(self.token)

    def upload(self, name, text="pass", *, unchecked=False, **files):
        """Return the version's reference. `files` go beside the source."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for file_name, content in {"bot.py": text, **files}.items():
                archive.writestr(file_name, content)
        request = bots_pb2.SubmitBotRequest(
            file_name="bot.zip", name=name, chunk=packed.getvalue(), unchecked=unchecked
        )
        return self.client.bots.SubmitBot(iter([request])).version.reference

    def submit(self, name, text="pass", *, games=("dots",), **files):
        """Upload a version, and have it pass its check in these games, or with none fail it."""
        reference = self.upload(name, text, **files)
        assert Slot(self.hall).check(games) == reference
        return reference

    def compare(self, bots=HOUSE, games=1000, start=True, **settings):
        stages = [pb.Stage(format="round-robin", games=games)]
        private = {"unrated": True, "entrants_only": True, "ruleset": {"name": "dots"}}
        request = pb.CreateTournamentRequest(
            settings={"name": "compare", "stages": stages} | private | settings,
            entries=[pb.Entry(bot=bot) for bot in bots],
            start=start,
        )
        return self.client.tournaments.CreateTournament(request).tournament.id

    def enter(self, tournament_id, bot, name=""):
        request = pb.EnterBotRequest(tournament_id=tournament_id, entry={"bot": bot, "name": name})
        self.client.tournaments.EnterBot(request)

    def delete(self, bot):
        return self.client.bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=bot))


def friendly(client, bots=HOUSE, ruleset=None, **fields):
    request = referee_pb2.CreateMatchRequest(
        ruleset=ruleset or {"name": "dots"}, seats=[{"bot": bot} for bot in bots], **fields
    )
    return client.referee.CreateMatch(request).match_id


def listed_bots(client, **fields):
    return [bot.reference for bot in client.bots.ListBots(bots_pb2.ListBotsRequest(**fields)).bots]


def at_once(calls):
    """Return how many of the calls were not refused."""

    def attempt(call):
        try:
            call()
        except Refused as refusal:
            assert refusal.reason == "OVER_LIMIT"
            return 0
        return 1

    with ThreadPoolExecutor(len(calls)) as pool:
        return sum(pool.map(attempt, calls))


class Slot(ActingWorker):
    def __init__(self, hall, name="test", **says):
        """`says` are `game_rules` and `abilities`."""
        super().__init__(hall.client(hall.worker_token), name)
        self._says = {"rules_version": 1} | says
        self._redis = hall.store.connection.redis

    def take(self):
        """Return the event's id or the version, or "" if nothing waits."""
        claim = self.client.work.ClaimWork(
            work_pb2.ClaimWorkRequest(worker=self.name, **self._says)
        )
        self.lease, self.run = claim.lease, claim.run
        self.item = claim.run.tournament_id or claim.check.reference
        return self.item

    def report(self):
        worker = {"name": self.name, "slots": 1} | self._says
        self.client.work.ReportWorker(work_pb2.ReportWorkerRequest(worker=worker))

    def work(self, seconds):
        """As if that long had passed under its lease. Return what the hall then tells it."""
        for field in ("since", "charged"):
            self._redis.hincrby(keys.lease(self.lease), field, -round(1000 * seconds))
        return self.renew()

    def check(self, games=("dots",)):
        reference = self.take()
        self.release(check={"passed": bool(games), "games": games})
        return reference

    def play_out(self):
        """Each game that waits is resigned by its first seat."""
        while self.take():
            self.send(*(batch(game.match_id, [(0, "resign")]) for game in self.run.games))
            self.release()
