"""Tournaments between deterministic bots, and what an undisturbed run of them gives."""

from functools import cached_property

from turnhall.client.transfers import submit_bot
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Clock

# Its move depends on the turn alone. The pause makes games last, so that faults land inside them.
BOT = """
import json, sys, time

for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        turn = message["turn"]
        time.sleep({pause_s})
        if "dots" in turn:
            moves = turn["dots"]["free"]
        else:
            moves = [placement["move"] for placement in turn["words"]["placements"]] or ["pass"]
        print(moves[turn["seed"] % len(moves)], flush=True)
        {afterwards}
"""
PAUSE_S = 0.0015
# No two logs are alike, so every game writes to the file store.
LOGS = "print(time.time(), file=sys.stderr, flush=True)"


class Event:
    def __init__(self, hall, bots, game="dots", afterwards="", **stage):
        self._hall, self._bots, self._game = hall, bots, game
        self._afterwards, self._stage = afterwards, stage

    def create(self, pause_s=PAUSE_S):
        client, path = self._hall.client(), self._hall.folder / "seeded.py"
        path.write_text(BOT.format(pause_s=pause_s, afterwards=self._afterwards))
        bot = submit_bot(client, path, path.name, unchecked=True).reference
        request = pb.CreateTournamentRequest(
            settings=pb.TournamentSettings(
                name="chaos",
                ruleset=records_pb2.Ruleset(name=self._game),
                stages=[pb.Stage(**self._stage)],
                clock=Clock(move_time_ms=3000),
            ),
            entries=[pb.Entry(bot=bot, name=f"bot {n}") for n in range(self._bots)],
            seed="7",
            start=True,
        )
        return client.tournaments.CreateTournament(request).tournament.id

    def assert_undisturbed(self, tournament_id):
        """Wait for its end, and compare it with a calm run. Return how many games."""
        games, standings = self._outcome(tournament_id)
        assert not any(row.forfeits for row in standings.rows)
        expected_games, expected_standings = self._calm_outcome
        assert len(games) == len(expected_games) == standings.games
        for game, expected in zip(games, expected_games, strict=True):
            assert game == expected
        assert standings == expected_standings
        return len(games)

    @cached_property
    def _calm_outcome(self):
        return self._outcome(self.create(pause_s=0))

    def _outcome(self, tournament_id):
        standings = self._hall.finish(tournament_id, seconds=900).standings
        tables = [table for stage in standings.stages for table in stage.tables]
        for row in (row for table in (standings, *tables) for row in table.rows):
            row.player.bot, row.player.version = "", 0
        games = [
            (
                match.summary.number,
                list(match.record.players),
                match.record.key,
                [(move.seat, move.move, move.points) for move in match.record.moves],
                list(match.summary.scores),
            )
            for match in self._hall.exported(tournament_id)
        ]
        return games, standings
