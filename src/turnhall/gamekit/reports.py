"""What a game reports: on a saved game, and on the machine that it runs on."""

from collections.abc import Sequence

from msgspec import Struct

from turnhall.gamekit.rules import Ruleset, Ruling, ScoreLine, State


class Fault(Struct, frozen=True):
    """The first thing wrong in a file."""

    move: int | None
    """Counted from 1; None where no one move is at fault."""
    reason: str
    rule: str
    message: str


class Verdict(Struct, kw_only=True):
    game: str
    """The ruleset's name."""
    players: Sequence[str]
    rulings: list[Ruling]
    """For the moves before the first fault."""
    scores: Sequence[int]
    error: Fault | None = None
    winners: Sequence[int] = ()
    reason: str = ""
    """Why the game ended; "" while it goes on."""
    rule: str = ""
    end_lines: Sequence[ScoreLine] = ()
    skipped: Sequence[str] = ()
    notices: Sequence[str] = ()


class Replayed(Struct, frozen=True):
    """A verdict with the positions behind it: `states[i]` is the one before `rulings[i]`."""

    verdict: Verdict
    ruleset: Ruleset
    states: Sequence[State | None]
    """None where the file tells too little to rebuild the position."""


class Check(Struct, frozen=True):
    """One line of `turnhall doctor`."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
