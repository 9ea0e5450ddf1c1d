"""A match as the runner sees it, and what it asks of whoever sits at it."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from time import monotonic
from typing import Protocol

from msgspec import Struct

from turnhall.bots.params import Values
from turnhall.errors import Unreachable
from turnhall.gamekit import Deal, Outcome, Refusal, Ruleset, Ruling, State
from turnhall.matches.clock import Clock

# `tick` is promised every 50 ms; the rest is left for waking up and for a move's own work.
TICK_SECONDS = 0.04
_LONG_WAIT_SECONDS = 0.25

LineHook = Callable[[int, bool, bytes], None]
"""Is given a seat, whether the line goes to the bot, and the line without its line break."""


class RunnerStalled(Unreachable):
    """The worker may be at fault, so nobody forfeits and the match is retried."""


class Overloaded(RunnerStalled):
    """Other programs have kept a bot from its core for many times its limit."""


class Forfeit(Exception):
    """The seat is out. `cause` is one of `FORFEIT_CAUSES`; `detail` is for the bot's owner."""

    def __init__(self, cause: str, detail: str, time_ms: int = 0) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail
        self.time_ms = time_ms


class Killed(Forfeit):
    """A crash by SIGKILL, which may have come from outside, as from the out-of-memory killer."""


class TimedMove(Struct, array_like=True, gc=False):
    """A move in canonical notation. A forfeit is `resign`, with its cause and a detail.

    The detail can quote the bot's log or its secrets, so it is as private as the log.
    """

    seat: int
    move: str
    time_ms: int
    remark: str = ""
    forfeit: str = ""
    detail: str = ""
    cpu_ms: int = 0
    """0 for a move too quick to measure, and for a seat that is no process of ours."""


class MatchSetup(Struct, frozen=True):
    name: str
    ruleset: Ruleset
    deal: Deal
    clock: Clock
    seeds: tuple[bytes, ...]
    """Each seat's secret, from which its turns' seeds come."""
    opening: Sequence[str] = ()
    """The match's first moves. The runner plays those that `history` doesn't yet hold."""
    history: Sequence[TimedMove] = ()
    """The moves of a resumed match."""
    pace_ms: int = 0
    own_clocks: Sequence[Clock | None] = ()
    params: Sequence[Values] = ()
    """For each seat, in place of its program's."""

    def clocks(self) -> list[Clock]:
        """By seat."""
        return [own or self.clock for own in self.own_clocks or [None] * len(self.seeds)]


class MatchEnd(Struct, frozen=True):
    state: State
    """It has no outcome if play stopped at an external seat's turn, or gave way."""
    logs: tuple[bytes, ...]
    was_overloaded: bool = False
    """The bots waited long for a core, which was not counted against them."""


class GiveWay(Enum):
    """When an unfinished match is to stop. It never stops before one new move."""

    AFTER_PACE = auto()
    AFTER_MOVE = auto()


class MatchContext:
    """What the seats of one match share: the caller's `tick`, and a way to suspend each other."""

    def __init__(
        self,
        tick: Callable[[], None],
        seats: Sequence["Seat | None"] = (),
        give_way: Callable[[], GiveWay | None] = lambda: None,
    ) -> None:
        self._tick = tick
        self._seats = seats
        self._give_way = give_way
        self.tick_due = monotonic() + TICK_SECONDS
        self.give_way: GiveWay | None = None
        """As of the last tick."""
        self.charged_seconds = self.waited_seconds = 0.0
        """Of the moves that were measured: the bots' own time, and their waits for a core."""

    @property
    def was_overloaded(self) -> bool:
        return self.waited_seconds > max(_LONG_WAIT_SECONDS, self.charged_seconds / 2)

    def close(self) -> None:
        """A seat keeps its last context. That cycle would hold a whole run until a collection."""
        self._seats = ()
        self._tick = self._give_way = lambda: None

    def tick(self) -> None:
        """Whoever waits calls this once `tick_due` has passed, and charges nobody for it."""
        self._tick()
        self.give_way = self._give_way()
        self.tick_due = monotonic() + TICK_SECONDS

    def suspend_others(self, thinking: "Seat | None") -> None:
        for seat in self._seats:
            if seat is not None and seat is not thinking:
                seat.suspend()


class Seat(Protocol):
    """A player. Subclass this and write `ask`: the other defaults suit a person."""

    cpu_ms: int = 0
    """The processor time of its last answer or forfeit."""

    def begin(
        self, setup: MatchSetup, number: int, context: MatchContext, on_line: LineHook | None
    ) -> None:
        """Get ready to play. A `Forfeit` takes effect when the seat is first asked (G3)."""
        return

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        """Return a move's notation, a remark and the milliseconds used, or raise `Forfeit`.

        `rulings` are all of the match's so far. A seat that takes long calls the context's
        `suspend_others`, and its `tick` when that is due.
        """
        raise NotImplementedError

    def refused(self, refusal: Refusal) -> None:
        """The move was refused. Return to be asked again, or raise `Forfeit` (G2)."""
        return

    def suspend(self) -> None:
        """Compute nothing until next asked."""
        return

    def leave(self, outcome: Outcome | None, rulings: Sequence[Ruling]) -> bytes:
        """The match is over or parked. Return the seat's log of it."""
        return b""

    def interrupt(self) -> bytes:
        """The match may go on later, or elsewhere. Return the seat's log of it so far."""
        return b""


class ForfeitedSeat(Seat):
    """A seat known to be out, such as a bot that didn't build. It forfeits when first asked."""

    def __init__(self, cause: str, detail: str) -> None:
        self.cause = cause
        self.detail = detail

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        raise Forfeit(self.cause, self.detail)
