"""The ids of tournaments and matches. A match's id is its place in a schedule."""

import re
import secrets
from typing import NamedTuple, Self

TOURNAMENT_ID = re.compile("[0-9a-f]{10}")
_COUNT = "([1-9][0-9]{0,3})"
_NUMBER = "(0|[1-9][0-9]{0,8})"
_MATCH_ID = re.compile(f"({TOURNAMENT_ID.pattern})-{_NUMBER}(?:c{_COUNT})?(?:r{_COUNT})?")


def new_tournament_id() -> str:
    return secrets.token_hex(5)


def new_secret() -> str:
    return secrets.token_hex(32)


class MatchId(NamedTuple):
    tournament: str
    number: int
    rematch: int = 0
    """How many drawn games came before, under `tie = "replay"`."""
    take: int = 0
    """The number of the jury's correction that had it played again."""

    @property
    def game(self) -> str:
        """Such as "17", "17r1" or "17c2r1". lua/queues.lua builds it too."""
        if not self.take:
            return self.place
        return f"{self.number}c{self.take}" + (f"r{self.rematch}" if self.rematch else "")

    @property
    def place(self) -> str:
        """The same in every take."""
        return f"{self.number}r{self.rematch}" if self.rematch else str(self.number)

    def __str__(self) -> str:
        return f"{self.tournament}-{self.game}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = _MATCH_ID.fullmatch(text)
        return (
            cls(found[1], int(found[2]), int(found[4] or 0), int(found[3] or 0)) if found else None
        )
