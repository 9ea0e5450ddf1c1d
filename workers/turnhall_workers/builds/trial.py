"""One short match between a bot under test and house:random."""

import hashlib
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct

from turnhall.bots import messages
from turnhall.gamekit import RESIGN, Deal, Refusal, Ruleset, Ruling, State
from turnhall.games.registry import game_named
from turnhall.house import HOUSE_PREFIX
from turnhall.house.strategies import strategy
from turnhall.matches.clock import Clock
from turnhall.matches.record import Record
from turnhall.sdk import Match, Turn
from turnhall_workers.builds.errors import MachineFault
from turnhall_workers.play import BotPool, MatchSetup, PipedSeat, Seat, TimedMove, play_match
from turnhall_workers.play.faults import Diagnosis
from turnhall_workers.play.recording import record_match
from turnhall_workers.play.seats import LineHook, MatchContext
from turnhall_workers.sandbox import Limits, Program

# Once the bot has thought for this long its opponent resigns, which keeps a check short.
_THOUGHT_MS = 4000


class Trial(Struct):
    """What the bot did."""

    moves: list[TimedMove] = []
    withdrawn: int = 0
    is_new_process: bool = False
    forfeit: TimedMove | None = None
    forfeit_number: int = 0
    diagnosis: Diagnosis | None = None
    log: str = ""
    record: Record | None = None
    """Of a match in which it forfeited."""


class _Opponent(Seat):
    """house:random, played in this process: starting a sandbox for it would double a check."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def begin(
        self, setup: MatchSetup, number: int, context: MatchContext, on_line: LineHook | None
    ) -> None:
        ruleset, game = setup.ruleset, game_named(setup.ruleset.game)
        clock = msgspec.structs.asdict(setup.clock)
        self._match = Match(
            setup.name, number, len(setup.seeds), ruleset, ruleset.setup(str), clock
        )
        self._seed, self._context = setup.seeds[number], context
        self._choose = strategy("random", ruleset.game)
        self._hints = game.hints_for("random")

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        if sum(move.time_ms for move in self._trial.moves) > _THOUGHT_MS:
            return RESIGN, "", 0
        self._context.suspend_others(self)
        ruleset, seed = self._match.ruleset, messages.turn_seed(self._seed, len(rulings))
        line = messages.turn_line(ruleset, state, time_ms, seed, rulings, self._hints)
        message = msgspec.json.decode(line)["turn"]
        answer = self._choose(Turn(self._match, message, message["moves"]))
        return *messages.parse_answer(answer.encode(), ruleset), 0

    def refused(self, refusal: Refusal) -> None:
        raise MachineFault(f"house:random can't play on this machine: {refusal.message}")


def play_trial(
    program: Program,
    ruleset: Ruleset,
    number: int,
    clock: Clock,
    limits: Limits,
    pool: BotPool,
    tick: Callable[[], None],
) -> Trial:
    """The match's `number`, from 0, fixes its deal and seeds, so a failure can be seen again."""
    trial, seat = Trial(), number % 2
    moves: list[TimedMove] = []

    def on_ruling(_: State, ruling: Ruling, played: TimedMove) -> None:
        if played.seat != seat:
            return
        if played.forfeit:
            trial.forfeit, trial.forfeit_number = played, len(moves)
        else:
            trial.moves.append(played)
            trial.withdrawn += ruling.outcome == "withdrawn"

    seats: list[Seat] = [_Opponent(trial) for _ in range(ruleset.seat_counts[0] - 1)]
    seats.insert(seat, tested := PipedSeat(pool, "checked", program, limits, ruleset))
    key = hashlib.sha256(b"check %d" % number).digest()
    seeds = tuple(key + b"%d" % each for each in range(len(seats)))
    setup = MatchSetup(f"check-{number + 1}", ruleset, Deal(key), clock, seeds)
    spawned = pool.spawned
    end = play_match(setup, seats, moves, tick, on_ruling=on_ruling)
    trial.is_new_process = pool.spawned > spawned
    trial.log = end.logs[seat].decode(errors="replace")
    if trial.forfeit:
        trial.diagnosis = tested.diagnosis
        programs = [program if each == seat else None for each in range(len(seats))]
        names = [each.name if each else f"{HOUSE_PREFIX}random" for each in programs]
        trial.record = record_match(setup, names, programs, moves)
    return trial
