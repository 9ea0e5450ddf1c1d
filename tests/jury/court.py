"""A hall with no server, whose games end as the test says."""

import hashlib
import zlib

from msgspec.structs import replace

from tests.ageing.roles import Roles
from tests.support.acting_worker import batch
from turnhall.v1 import jury_pb2, leaderboards_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.jobs.service import WorkService
from turnhall_services.coordinator.jobs.to_proto import run_to_proto
from turnhall_services.coordinator.jury.service import JuryService
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.store.documents import Role, User, Version
from turnhall_services.store.files import Shelf
from turnhall_services.store.ids import MatchId

SEED = "the same deals for all"
BUNDLE_HASH = hashlib.sha256(b"").hexdigest()


def by_alphabet(names, number):
    return min(names)


def by_luck(salt):
    return lambda names, number: min(
        names, key=lambda n: zlib.crc32(f"{salt}{n}{number}".encode()) % 97
    )


def overturning(numbers, usual=by_alphabet):
    """These games go the other way."""

    def winner(names, number):
        won = usual(names, number)
        return next(name for name in names if name != won) if number in numbers else won

    return winner


class Court(Roles):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        parts = (self.store, self.schedules, self.tallies, self.boards, self.director)
        self.jury = JuryService(*parts)
        self.work = WorkService(self.store, self.schedules, self.director)

    def bot(self, name, **fields):
        """A new version of it."""
        if not self.store.accounts.get("ann"):
            self.store.accounts.add([User("ann", Role.AUTHOR, 1)])
            self.store.files.write(Shelf.BUNDLES, BUNDLE_HASH, b"")
        created_ms = zlib.crc32(name.encode())
        version = Version(owner="ann", name=name, content_hash=BUNDLE_HASH, created_ms=created_ms)
        return self.store.bots.put("ann", version.bot, lambda _: replace(version, **fields))

    def hold(
        self, names, *stages, name="cup", game="dots", options="", start=True, seed=SEED, **settings
    ):
        """`names` has a letter for each bot. A stage is a format, or all its keys."""
        for each in names:
            if not self.store.bots.versions(f"ann/{each}"):
                self.bot(each)
        stages = [{"format": s} if isinstance(s, str) else s for s in stages or ["round-robin"]]
        ruleset = {"name": game, "options_json": options}
        request = pb.CreateTournamentRequest(
            settings=settings | {"name": name, "ruleset": ruleset, "stages": stages},
            entries=[{"bot": f"ann/{each}"} for each in names],
            seed=seed,
            start=start,
        )
        return self.tournaments.CreateTournament(request, None).tournament.id

    def played(self, names, *stages, winner=by_alphabet, **settings):
        cup = self.hold(names, *stages, **settings)
        self.play_out(winner)
        assert self.state(cup) == "finished"
        return cup

    def claim(self):
        """A lease, and its run as a worker is given it."""
        lease = self.store.leases.claim("test")
        return lease, lease and run_to_proto(self.store, self.schedules, lease)

    def play_out(self, winner=by_alphabet, games=10**9, timeouts=()):
        """Play what waits, and return the matches' ids. The losers resign, or run out of time."""
        played = []
        while len(played) < games:
            lease, run = self.claim()
            if not lease:
                for _ in range(2):
                    for cup in self.store.tournaments.running():
                        self.director.advance(cup)
                lease, run = self.claim()
                if not lease:
                    break
            ids = [game.match_id for game in run.games][: games - len(played)]
            self.send(lease, [self.moves(each, winner, timeouts) for each in ids])
            self.store.leases.end(lease.token, "released", game_ms=1)
            played += ids
        return played

    def fixture(self, match_id):
        parsed = MatchId.parse(match_id)
        return Fixture(self.schedules.get(parsed.tournament), parsed)

    def moves(self, match_id, winner=by_alphabet, timeouts=()):
        fixture = self.fixture(match_id)
        names = [fixture.player(seat).entry_name for seat in range(len(fixture.entrants))]
        won, state, moves = winner(names, fixture.id.number), fixture.start(), []
        while state.outcome is None:
            move = state.idle_move() if names[state.to_move] == won else "resign"
            moves.append((state.to_move, move))
            state = state.play(*moves[-1])[0]
        forfeit = [{"index": len(moves) - 1, "forfeit": "timeout"}]
        return batch(match_id, moves, notes=forfeit if fixture.id.number in timeouts else [])

    def correct(self, cup, **fields):
        request = jury_pb2.CorrectTournamentRequest(tournament_id=cup, **fields)
        return self.jury.CorrectTournament(request, None)

    def edit(self, cup, dry_run=False, entries=(), **changes):
        settings = self.report(cup).tournament.settings
        for key in changes:
            settings.ClearField(key)
        settings.MergeFrom(pb.TournamentSettings(**changes))
        return self.correct(cup, edit={"settings": settings, "entries": entries}, dry_run=dry_run)

    def report(self, cup):
        return self.tournaments.GetTournament(pb.GetTournamentRequest(tournament_id=cup), None)

    def state(self, cup):
        return self.store.tournaments.event(cup).state

    def ranks(self, cup):
        return {row.player.name: row.rank for row in self.standings(cup).rows}

    def audit(self, cup=""):
        return [(e.user, e.action, e.detail) for e in self.store.audit.read(cup, 0, 1000)]

    def contents(self):
        """All of Redis but what can be worked out again."""
        kept = (key for key in self.redis.keys("th:*") if not _is_cache(key.decode()))
        return {key: self._content(key) for key in kept}

    def _content(self, key):
        whole = {b"hash": self.redis.hgetall, b"set": self.redis.smembers}
        return whole.get(self.redis.type(key), self.redis.dump)(key)

    def results(self, cup):
        """All that is shown of it, with no ids or seeding numbers, and no disqualified row."""
        report = self.report(cup)
        names = [player.name for player in report.entrants]
        cells = self.tournaments.GetCrosstable(pb.GetCrosstableRequest(tournament_id=cup), None)

        def game(match):
            return [p.name for p in match.players], [*match.ranks], [*match.forfeits]

        return {
            "games": (report.tournament.games, report.standings.distinct_games),
            "notices": list(report.standings.notices),
            "rows": [_row(row) for row in report.standings.rows if not row.disqualified],
            "cells": {
                (names[c.first], names[c.second]): (c.wins, c.losses, [*c.pairs], c.distinct_pairs)
                for c in cells.matchups
            },
            "listed": sorted(map(game, self.listed(tournament_id=cup, page_size=7))),
            "exported": sorted(
                (game(match.summary), [move.move for move in match.record.moves])
                for match in self.exported(cup)
            ),
        }

    def ratings(self, key="dots"):
        """The leaderboard, and each bot's own page."""
        board, pages = self.leaderboard(key), {}
        for row in board.rows:
            request = leaderboards_pb2.GetBotResultsRequest(bot=row.player.bot)
            [results] = self.leaderboards.GetBotResults(request, None).results
            rivals = sorted((r.rival.bot, r.wins, r.losses) for r in results.rivals)
            pages[row.player.bot] = _row(row), rivals, len(self.listed(bot=row.player.bot))
        return board.games, pages


def _is_cache(key):
    return key.startswith("th:view:") or key.endswith(":totals") or ":history:" in key


def _row(row):
    rating = [round(each, 3) for each in (row.rating.rating, row.rating.low, row.rating.high)]
    record = (row.wins, row.draws, row.losses, row.points, dict(row.forfeits), row.byes)
    tie_breaks = (row.head_to_head, row.sonneborn_berger, row.buchholz, row.spread, row.decided_by)
    return row.player.name, row.rank, row.reached, *record, *tie_breaks, *rating
