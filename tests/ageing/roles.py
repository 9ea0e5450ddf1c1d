"""A coordinator and a referee with no server and no jobs, so that the caller sets every step."""

import contextlib
import random
from collections import Counter
from unittest import mock

from tests.support.acting_worker import batch
from turnhall.v1 import bots_pb2, leaderboards_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.bots.service import BotService
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.results.service import LeaderboardService
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.tournaments.archiving import Archiver
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.coordinator.tournaments.service import TournamentService
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.service import RefereeService
from turnhall_services.rpc.access import CALLER, Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Role, User
from turnhall_services.store.ids import MatchId
from turnhall_services.store.timings import Timings, now_ms

HOUSE = ("house:random", "house:greedy", "house:strong")
ADMIN = Caller("admin", Role.ADMIN)


class Clock:
    """It stands still until it is moved."""

    def __init__(self):
        self.ms = now_ms()

    def __call__(self):
        return self.ms


class Roles:
    def __init__(self, redis_url, folder, clock=None):
        self.redis_url, self.folder, self.clock = redis_url, folder, clock or Clock()
        self.store = store = Store(redis_url, str(folder), self.clock, Timings(lease_ms=60_000))
        store.connection.await_ready(60)
        store.files.check()
        self.redis = store.connection.redis
        self.schedules = schedules = Schedules(store)
        self.tallies = tallies = Tallies(store, schedules)
        self.boards = boards = Leaderboards(store, schedules, tallies)
        # A tournament's end would start a thread, whose reads no test could count on.
        boards.refresh_later = lambda _: None
        self.director = Director(store, schedules, tallies, boards)
        self.archiver = Archiver(store, schedules, tallies)
        self.tournaments = TournamentService(
            store, schedules, Standings(store, tallies), self.director, self.archiver
        )
        self.leaderboards = LeaderboardService(store, boards)
        self.bots = BotService(store, schedules)
        self.referee = RefereeService(store, schedules)
        CALLER.set(ADMIN)

    def another(self):
        """Of the same hall, with nothing in memory: a second one, or this one after a restart."""
        return type(self)(self.redis_url, self.folder, self.clock)

    def create(self, format="ladder", bots=HOUSE, games=2, options="", seed="", **settings):
        settings |= {"name": "cup", "ruleset": {"name": "dots", "options_json": options}}
        request = pb.CreateTournamentRequest(
            settings=settings | {"stages": [{"format": format, "games": games}]},
            entries=[{"bot": bot} for bot in bots],
            seed=seed,
            start=True,
        )
        return self.tournaments.CreateTournament(request, None).tournament.id

    def change(self, cup, change):
        request = pb.ChangeTournamentRequest(tournament_id=cup, change=f"CHANGE_{change.upper()}")
        return self.tournaments.ChangeTournament(request, None).tournament

    def play(self, games=10**9, *, forfeits=(), advance=True, shuffle=None, game_ms=1):
        """Play up to that many of the games that wait, and return their numbers.

        Each is resigned just after its opening. `shuffle` seeds the order within each run.
        """
        played = []
        while len(played) < games and (lease := self.store.leases.claim("test")):
            schedule, numbers = self.schedules.of_event(lease.tournament_id), list(lease.numbers)
            if shuffle is not None:
                random.Random(shuffle).shuffle(numbers)
            del numbers[games - len(played) :]
            fixtures = [Fixture(schedule, MatchId(lease.tournament_id, n)) for n in numbers]
            self.send(lease, [resigned(each, each.id.number in forfeits) for each in fixtures])
            self.store.leases.end(lease.token, "released", game_ms=game_ms)
            if advance and not self.store.leases.has_unclaimed_games(lease.tournament_id):
                self.director.advance(lease.tournament_id)
            played += numbers
        return played

    def send(self, lease, batches):
        request = referee_pb2.SubmitMovesRequest(lease=lease.token, batches=batches)
        reply = self.referee._rule_on_batches(request, Caller("worker", Role.WORKER))
        assert not any(verdict.HasField("refusal") for verdict in reply.verdicts), reply

    def friendly(self, bots=HOUSE[:2], **fields):
        seats = [{"bot": bot} for bot in bots]
        request = referee_pb2.CreateMatchRequest(ruleset={"name": "dots"}, seats=seats, **fields)
        return self.referee.CreateMatch(request, None).match_id

    def remote_bot(self, name):
        """Return the request with which it waits for a turn."""
        self.store.accounts.add([User(ADMIN.name, ADMIN.role, 1)])
        request = bots_pb2.RegisterRemoteBotRequest(name=name, fingerprint=name)
        made = self.bots.RegisterRemoteBot(request, None)
        return referee_pb2.TakeTurnsRequest(
            bot=made.version.reference, connection=made.connection, room=1, wait_ms=20_000
        )

    def page(self, **fields):
        return self.tournaments.ListMatches(pb.ListMatchesRequest(**fields), None)

    def listed(self, **fields):
        """Every page's matches."""
        page = self.page(**fields)
        found = list(page.matches)
        while page.next_page_token:
            page = self.page(**fields | {"page_token": page.next_page_token})
            found += page.matches
        return found

    def match(self, match_id):
        return self.referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id), None).match

    def standings(self, cup):
        request = pb.GetTournamentRequest(tournament_id=cup)
        return self.tournaments.GetTournament(request, None).standings

    def leaderboard(self, key="dots"):
        request = leaderboards_pb2.GetLeaderboardRequest(key=key, fresh=True, all_versions=True)
        board = self.leaderboards.GetLeaderboard(request, None).leaderboard
        board.ClearField("update_time")
        return board

    def exported(self, cup):
        request = pb.ExportMatchesRequest(tournament_id=cup, with_records=True)
        return [m for reply in self.tournaments.ExportMatches(request, None) for m in reply.matches]

    def everything(self, cup):
        """All that can be asked about a tournament's games."""
        exported = self.exported(cup)
        some = [each.summary.id for each in exported[::17]]
        narrowed = ({}, {"entrants": [1]}, {"entrants": [1, 0]}, {"bot": HOUSE[0]})
        return {
            "export": exported,
            "lists": [
                self.listed(tournament_id=cup, page_size=13, forfeits_only=only, **fields)
                for fields in narrowed
                for only in (False, True)
            ],
            "replays": [self.match(each) for each in some],
            "records": [
                self.referee.GetRecord(referee_pb2.GetRecordRequest(match_id=each), None)
                for each in some
            ],
            "logs": [self.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=i), None) for i in some],
            "standings": self.standings(cup),
            "crosstable": self.tournaments.GetCrosstable(
                pb.GetCrosstableRequest(tournament_id=cup), None
            ),
        }

    def recomputing(self):
        """Another, once all that is only kept to save work has been deleted."""
        for pattern in ("th:view:*", "th:t:*:tally", "th:ruleset:*:totals"):
            for key in self.redis.keys(pattern):
                self.redis.delete(key)
        return self.another()

    def redis_bytes(self):
        return sum(self.redis.memory_usage(key, samples=0) for key in self.redis.scan_iter("th:*"))

    @contextlib.contextmanager
    def counting(self):
        """Count the `replies` and `bytes` that it gets from Redis, and the `files` it reads."""
        cost, pool, read = Counter(), self.redis.connection_pool, self.store.files.read
        read_response = pool.connection_class.read_response

        def counted_response(connection, *arguments, **options):
            reply = read_response(connection, *arguments, **options)
            if connection in pool._in_use_connections:
                cost.update(replies=1, bytes=_size(reply))
            return reply

        def counted_read(*arguments):
            cost["files"] += 1
            return read(*arguments)

        with (
            mock.patch.object(pool.connection_class, "read_response", counted_response),
            mock.patch.object(self.store.files, "read", counted_read),
        ):
            yield cost


def _size(reply):
    if isinstance(reply, list):
        return sum(map(_size, reply))
    return len(reply) if isinstance(reply, bytes) else 1


def resigned(fixture, is_forfeit):
    state, moves = fixture.start(), []
    for move in (*fixture.opening, "resign"):
        moves.append((state.to_move, move))
        state = state.play(*moves[-1])[0]
    if not is_forfeit:
        return batch(str(fixture.id), moves)
    notes, logs = [{"index": len(moves) - 1, "forfeit": "crash"}], [{"seat": 0, "text": b"oh"}]
    return batch(str(fixture.id), moves, notes=notes, logs=logs)
