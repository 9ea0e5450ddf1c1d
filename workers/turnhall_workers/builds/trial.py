"""One short match between a bot under test and house:random."""

import hashlib
from collections.abc import Callable, Sequence

from msgspec import Struct

from turnhall.bots.clock import Clock
from turnhall.gamekit import RESIGN, Deal, Ruleset, Ruling, State
from turnhall_workers.builds.errors import MachineFault
from turnhall_workers.builds.house import house_program
from turnhall_workers.play import BotPool, MatchSetup, PipedSeat, Seat, TimedMove, play_match
from turnhall_workers.sandbox import Limits, Program

# Once the bot has thought for this long its opponent resigns, which keeps a check short.
_THOUGHT_MS = 4000


class Trial(Struct):
    """What the bot did."""

    moves: list[TimedMove] = []
    withdrawn: int = 0
    starts: int = 0
    """More than one means that the process left by its last match could not be used again."""
    forfeit: TimedMove | None = None
    forfeit_number: int = 0
    log: str = ""


class _Opponent(PipedSeat):
    trial: Trial

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        if sum(move.time_ms for move in self.trial.moves) > _THOUGHT_MS:
            return RESIGN, "", 0
        return super().ask(state, rulings, time_ms)


def play_trial(
    program: Program,
    ruleset: Ruleset,
    seat: int,
    clock: Clock,
    pool: BotPool,
    tick: Callable[[], None],
) -> Trial:
    """The deal and the seeds are fixed, so that a failure can be seen again."""
    trial = Trial()
    moves: list[TimedMove] = []

    def on_line(number: int, to_bot: bool, line: bytes) -> None:
        trial.starts += number == seat and to_bot and line.startswith(b'{"start"')

    def on_ruling(_: State, ruling: Ruling, played: TimedMove) -> None:
        if played.seat != seat:
            if played.forfeit:
                raise MachineFault(f"house:random can't play on this machine: {played.detail}")
        elif played.forfeit:
            trial.forfeit, trial.forfeit_number = played, len(moves)
        else:
            trial.moves.append(played)
            trial.withdrawn += ruling.outcome == "withdrawn"

    opponent = _Opponent(pool, "opponent", house_program("random", ruleset.game), Limits(), ruleset)
    opponent.trial = trial
    seats: list[Seat] = [opponent]
    seats.insert(seat, PipedSeat(pool, "checked", program, Limits(), ruleset))
    key = hashlib.sha256(b"check %d" % seat).digest()
    setup = MatchSetup(f"check-{seat + 1}", ruleset, Deal(key), clock, (key + b"0", key + b"1"))
    end = play_match(setup, seats, moves, tick, on_ruling=on_ruling, on_line=on_line)
    trial.log = end.logs[seat].decode(errors="replace")
    return trial
