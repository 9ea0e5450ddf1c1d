"""Plays a hall's games in a worker's place, as far as a test says and no further."""

from random import Random

from tests.support.acting_worker import ActingWorker, batch
from tests.support.processes import wait_for
from turnhall.v1 import tournaments_pb2 as pb


def create(hall, names, stages, game="dots", options='{"size": "3x3"}', start=True, **settings):
    request = pb.CreateTournamentRequest(
        settings={"name": "cup", "unrated": True, "stages": stages}
        | {"ruleset": {"name": game, "options_json": options}}
        | settings,
        entries=[pb.Entry(bot="house:random", name=name) for name in names],
        start=start,
        seed="scripted",
    )
    return hall.client().tournaments.CreateTournament(request).tournament.id


class ScriptedPlay:
    """Moves are random lines of Dots. The bot that is listed later resigns in the end."""

    def __init__(self, hall):
        self._worker = ActingWorker(hall.client(hall.worker_token))
        self._claimed, self._luck = [], Random(1)

    def begin(self, moves=0):
        """Begin the next game of the schedule."""
        self._claimed = self._claimed or wait_for(self._worker.claim, "a game to claim")
        self.game = self._claimed.pop(0)
        self.state, self._count = self._worker.start(self.game), 0
        self.play(moves)

    def play(self, moves):
        for _ in range(moves):
            self.move(self._luck.choice(self.state.view(0)["free"]))

    def move(self, notation, seat=None):
        seat = self.state.to_move if seat is None else seat
        [verdict] = self._worker.send(batch(self.game.match_id, [(seat, notation)], self._count))
        assert not verdict.HasField("refusal"), verdict
        self.state, self._count = self.state.play(seat, notation)[0], self._count + 1

    def end(self):
        loser = list(self.game.entrants).index(max(self.game.entrants))
        while self.state.to_move != loser:
            self.play(1)
        self.move("resign")
        if not self._claimed:
            self._worker.release()

    def play_games(self, count):
        for _ in range(count):
            self.begin()
            self.end()
