"""Plays the games of one claimed run."""

import contextlib
import json
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from turnhall.bots.messages import NO_START
from turnhall.client import HallClient
from turnhall.client.protos import clock_from_message, opening_from_message
from turnhall.gamekit import Ruleset
from turnhall.matches.deals import is_guarded
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import work_pb2
from turnhall_workers.builds import BuildFailed
from turnhall_workers.built_bots import BuiltBots
from turnhall_workers.lease import Lease
from turnhall_workers.play import (
    BotPool,
    ForfeitedSeat,
    GiveWay,
    MatchSetup,
    Overloaded,
    PipedSeat,
    Seat,
    TimedMove,
    play_match,
)
from turnhall_workers.play.stand_in import StandIn
from turnhall_workers.reporter import Reporter
from turnhall_workers.sandbox import Limits, Program

_Seating = tuple[int, int, str]
"""The entrant, its seat where that matters, and the game's process group."""


class _ProcessKey(NamedTuple):
    tournament_id: str
    edition: int
    """After a correction, a deal that a process has played may come again."""
    entrant: int
    seat: int
    group: str


class RunPlayer:
    """`check` is called often, and raises `CalledOff` to stop. `built` outlasts the run."""

    def __init__(
        self,
        client: HallClient,
        pool: BotPool,
        built: BuiltBots,
        lease: Lease,
        run: work_pb2.Run,
        ruleset: Ruleset,
        check: Callable[[], None],
        worker: str,
    ) -> None:
        self.game_ms = 0.0
        """The mean of the games played so far."""
        self.overloaded_games = 0
        self.match_id = ""
        self._client = client
        self._pool = pool
        self._built = built
        self._lease = lease
        self._run = run
        self._ruleset = ruleset
        self._check = check
        self._clock = clock_from_message(run.clock)
        self._limits = limits_of(run)
        self._reporter = Reporter(client, lease.token, is_paced=run.pace_ms > 0, worker=worker)
        self._seats: dict[_Seating, Seat | None] = {}
        self._last_seats: set[Seat | None] = set()
        self._programs: dict[str, Program] = {}
        self._own_clocks = {
            entrant: clock_from_message(bot.clock)
            for entrant, bot in run.bots.items()
            if bot.HasField("clock")
        }

    def play(self, is_draining: Callable[[], bool]) -> None:
        started = monotonic()
        with contextlib.closing(self._reporter):
            try:
                with self._pool.between_games():
                    for count, game in enumerate(self._lease.games(self._run.games), 1):
                        has_given_way = not self._play(game)
                        self.game_ms = 1000 * (monotonic() - started) / count
                        if has_given_way or is_draining():
                            break
            except Overloaded:
                self.overloaded_games += 1
                raise
            finally:
                self._reporter.flush()

    def _play(self, game: work_pb2.GameToPlay) -> bool:
        """Return False if it gave way."""
        run, ruleset, reporter = self._run, self._ruleset, self._reporter
        self.match_id = game.match_id
        still_in = [entrant for entrant in game.entrants if not run.bots[entrant].withdrawn]
        is_walkover = len(still_in) < len(game.entrants)
        seats = [
            # A remote bot has no reference here, and nobody may move for it.
            StandIn()
            if still_in == [entrant] and run.bots[entrant].reference
            else self._seat(entrant, number, game.process_group)
            for number, entrant in enumerate(game.entrants)
        ]
        if set(seats) != self._last_seats or game.history:
            self._pool.suspend_idle()
            self._last_seats = set(seats)
        position = opening_from_message(game.opening)
        setup = MatchSetup(
            game.name,
            ruleset,
            position.deal(game.key),
            self._clock,
            tuple(game.seeds),
            ruleset.opening(run.openings, game.key, len(seats)) if run.openings else position.moves,
            [TimedMove(move.seat, move.move, move.time_ms) for move in game.history],
            0 if is_walkover else run.pace_ms,
            [self._own_clocks.get(entrant) for entrant in game.entrants],
            [json.loads(text) for text in game.params_json],
        )
        reporter.begin(game.match_id, len(setup.history))
        end = play_match(
            setup,
            seats,
            reporter.moves,
            self._tick,
            give_way=self._give_way,
            on_abandon=reporter.abandon,
        )
        self.overloaded_games += end.was_overloaded
        reporter.end(end)
        return end.state.outcome is not None or seats[end.state.to_move] is None

    def _tick(self) -> None:
        self._reporter.tick()
        self._check()

    def _give_way(self) -> GiveWay | None:
        if self._lease.must_give_way:
            return GiveWay.AFTER_MOVE
        # A paced game mostly sleeps, so it doesn't wait to be over its share.
        return GiveWay.AFTER_PACE if self._run.pace_ms and self._lease.others_wait else None

    def _seat(self, entrant: int, number: int, group: str) -> Seat | None:
        # A process that had played a deal from one seat would know its secrets in the other.
        seating = (entrant, number if is_guarded(self._ruleset) else 0, group)
        if seating not in self._seats:
            self._seats[seating] = self._new_seat(self._run.bots[entrant], seating)
        return self._seats[seating]

    def _new_seat(self, bot: work_pb2.BotToRun, seating: _Seating) -> Seat | None:
        if bot.withdrawn:
            return ForfeitedSeat(WALKOVER, "it was withdrawn.")
        if not bot.reference:
            return None
        try:
            program = self._programs.get(bot.reference) or self._built.program(
                bot, self._ruleset.game, self._check
            )
        except BuildFailed as failure:
            return ForfeitedSeat(NO_START, f"it does not build.\n{failure.output}")
        self._programs[bot.reference] = program
        key = _ProcessKey(self._run.tournament_id, self._run.edition, *seating)
        return PipedSeat(self._pool, key, program, self._limits, self._ruleset)


def warm_bots(pool: BotPool) -> list[work_pb2.WarmBots]:
    """For a claim. The tournament that was played last is first."""
    shares: dict[str, dict[int, float]] = {}
    for key, share in reversed(list(pool.idle_sizes())):
        if isinstance(key, _ProcessKey):
            of_entrants = shares.setdefault(key.tournament_id, {})
            of_entrants[key.entrant] = of_entrants.get(key.entrant, 0) + share
    return [
        work_pb2.WarmBots(
            tournament_id=tournament_id,
            entrants=of_entrants,
            room=max(1, int(len(of_entrants) / sum(of_entrants.values()))),
        )
        for tournament_id, of_entrants in shares.items()
    ]


def limits_of(run: work_pb2.Run) -> Limits:
    default = Limits()
    return Limits(
        memory_mb=run.memory_mb or default.memory_mb,
        start_time_ms=run.start_time_ms or default.start_time_ms,
    )
