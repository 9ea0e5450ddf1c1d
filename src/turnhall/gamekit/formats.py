"""Saved games: what refereeing one finds, and a game's own file formats."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from turnhall.gamekit.rules import Json, Ruleset, Ruling, ScoreLine, State


class Fault(Struct, frozen=True):
    """The first thing wrong in a file."""

    move: int | None
    """Counted from 1; None where no one move is at fault."""
    reason: str
    rule: str
    message: str


class Verdict(Struct, kw_only=True):
    """What refereeing a saved game found."""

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
    opening: int = 0
    """How many of the first moves the referee made."""
    forfeits: dict[int, str] = {}
    """The cause, by the index of each `resign` that its player never chose."""


class Replayed(Struct, frozen=True):
    """A verdict with the positions behind it: `states[i]` is the one before `rulings[i]`."""

    verdict: Verdict
    ruleset: Ruleset
    states: Sequence[State | None]
    """None where the file tells too little to rebuild the position."""


class GameFile(Struct, frozen=True):
    """A saved game, with the ruleset and options that the command line gives for it."""

    path: Path
    game: str | None
    rules: Json
    load: Callable[[str, Json], Ruleset]
    """Builds a ruleset from a built-in name or a ruleset file, and options over it."""


class FileFormat(ABC):
    """A game's own way to save a match, such as GCG. `Game.formats` lists them."""

    @abstractmethod
    def read(self, file: GameFile, data: bytes, with_positions: bool) -> Replayed | None:
        """Referee the file, or return None if it is in another format."""

    @abstractmethod
    def check_fits(self, ruleset: Ruleset, seats: int) -> None:
        """Raise `InputError` if the format can't hold such a game."""

    @abstractmethod
    def write(
        self, players: Sequence[str], states: Sequence[State], rulings: Sequence[Ruling]
    ) -> str:
        """`states[i]` is the position before `rulings[i]`, and the last is the final one."""
