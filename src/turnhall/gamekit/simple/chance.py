"""Where a `SimpleGame` gets its dice: from the deal's key, or from a sheet's `draws`."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from turnhall.errors import InputError
from turnhall.gamekit.rules import Deal, choose

_FLOAT_STEPS = 2**53


class MissingDraw(Exception):
    """A sheet's `draws` don't fit its game."""


class Chance(NamedTuple):
    key: bytes | None
    given: tuple[int, ...] = ()
    drawn: tuple[int, ...] = ()
    """Each counts from 1, so that a die reads as its face."""

    @classmethod
    def of(cls, deal: Deal) -> "Chance":
        words = (deal.draws or "").replace(",", " ").split()
        if not all(word.isascii() and word.isdigit() and len(word) < 10 for word in words):
            raise InputError('draws must be whole numbers with spaces between, as in "3 1 6".')
        return cls(deal.key, tuple(map(int, words)))

    def draw(self, count: int, weights: Sequence[float] | None) -> "Chance":
        """The same source, with one more of `count` choices drawn."""
        index = len(self.drawn)
        if self.key is None or index < len(self.given):
            if index == len(self.given):
                raise MissingDraw(f"the game needs more than the {index} draws that are given.")
            number = self.given[index]
            if not 1 <= number <= count or (weights and not weights[number - 1]):
                raise MissingDraw(f"draw {index + 1} is {number}, which can't come up there.")
        elif weights is None:
            number = 1 + choose(self.key, "chance", index, count)
        else:
            totals = list(accumulate(weights))
            point = choose(self.key, "chance", index, _FLOAT_STEPS) / _FLOAT_STEPS * totals[-1]
            number = 1 + bisect_right(totals, point, hi=count - 1)
        return Chance(self.key, self.given, (*self.drawn, number))
