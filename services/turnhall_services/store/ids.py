"""The ids of tournaments and matches. A match's id is its place in a schedule."""

import re
import secrets
from typing import NamedTuple, Self

TOURNAMENT_ID = re.compile("[0-9a-f]{10}")
_MATCH_ID = re.compile(f"({TOURNAMENT_ID.pattern})-(0|[1-9][0-9]{{0,8}})(?:r([1-9][0-9]{{0,3}}))?")


def new_tournament_id() -> str:
    return secrets.token_hex(5)


def new_secret() -> str:
    return secrets.token_hex(32)


class MatchId(NamedTuple):
    tournament: str
    number: int
    rematch: int = 0
    """How many drawn games came before, under `tie = "replay"`."""

    @property
    def game(self) -> str:
        return f"{self.number}r{self.rematch}" if self.rematch else str(self.number)

    def __str__(self) -> str:
        return f"{self.tournament}-{self.game}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = _MATCH_ID.fullmatch(text)
        return cls(found[1], int(found[2]), int(found[3] or 0)) if found else None
