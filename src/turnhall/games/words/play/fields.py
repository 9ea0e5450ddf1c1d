"""The parts of a position that are more than a number or a text."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from turnhall.gamekit import InputError
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.search.generator import Generator


class Rulebook:
    """What a position needs of its ruleset. With no lexicon, every word passes."""

    rules: Rules
    lexicon: Lexicon | None

    @cached_property
    def generator(self) -> Generator:
        if self.lexicon is None:
            raise InputError("placements can't be found without a lexicon. Name one.")
        return Generator(self.rules, self.lexicon)

    def missing(self, words: Iterable[str]) -> list[str]:
        """Those of these upper-case words that the lexicon doesn't hold."""
        return [] if self.lexicon is None else self.lexicon.missing(words)


class Pending(Struct, frozen=True, gc=False):
    """A placement that doesn't stand yet, with all that is needed to withdraw it."""

    seat: int
    move: str
    words: tuple[str, ...]
    points: int
    squares: tuple[int, ...]
    redeemed: tuple[int, ...]
    board_before: str
    rack_before: str
    blank_owners_before: Mapping[int, int]
