"""A game's own file formats, beside the sheets and records that every game has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from turnhall.gamekit.reports import Replayed
from turnhall.gamekit.rules import Json, Ruleset, Ruling, State


class GameFile(Struct, frozen=True):
    """A saved game, with the ruleset and options that the command line gives for it."""

    path: Path
    game: str | None
    rules: Json
    load: Callable[[str, Json], Ruleset]
    """Builds a ruleset from a built-in name or a ruleset file, and options over it."""


class FileFormat(ABC):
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
