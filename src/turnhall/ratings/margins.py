"""The sequential test on score margins, which say more about a game than who won it.

A lead in Elo is turned into a mean margin by taking a game's margin to be normal, which suits a
word game. Where it is not, `alpha` still holds for bots whose mean margin is level, and `beta` is
approximate.
"""

from collections.abc import Sequence
from math import log, sqrt
from statistics import NormalDist

from msgspec import Struct

from turnhall.ratings.bradley_terry import Z_95
from turnhall.ratings.sprt import Judgement, Sprt

# Bots that seldom differ show too little variance at first, so unrelated pairs are assumed.
# Each pair that is not level takes the place of one, down to the fewest.
_MAX_PRIOR_PAIRS, _PRIOR_PAIRS = 32, 4


class Margins(Struct):
    """Sums over pairs of games, from one bot's side."""

    pairs: int = 0
    uneven_pairs: int = 0
    total: float = 0.0
    """Of each pair's mean margin."""
    squares: float = 0.0
    game_squares: float = 0.0

    def add(self, first: int, second: int) -> None:
        self.pairs += 1
        self.uneven_pairs += first + second != 0
        self.total += (first + second) / 2
        self.squares += ((first + second) / 2) ** 2
        self.game_squares += first**2 + second**2

    @property
    def mean(self) -> float:
        return self.total / max(1, self.pairs)

    def error(self, distinct_pairs: int) -> float:
        """Half the width of the mean's 95% interval."""
        return Z_95 * sqrt(self.pair_variance / max(1, distinct_pairs))

    @property
    def game_deviation(self) -> float:
        """About a margin of 0. It is at least 1, so that it can divide."""
        return max(1.0, sqrt(self.game_squares / max(1, 2 * self.pairs)))

    @property
    def pair_variance(self) -> float:
        seen = max(0.0, self.squares - self.total * self.mean)
        prior = max(_PRIOR_PAIRS, _MAX_PRIOR_PAIRS - self.uneven_pairs)
        return (seen + prior * self.game_deviation**2 / 2) / (self.pairs + prior)


def judge_margins(sprt: Sprt, pairs: Sequence[int], margins: Margins, distinct: int) -> Judgement:
    """The generalized ratio for a normal mean, whose variance is fitted under each hypothesis."""
    null, alternative = (
        margins.game_deviation * NormalDist().inv_cdf(sprt.score_of(elo, pairs, _PRIOR_PAIRS))
        for elo in (sprt.elo0, sprt.elo1)
    )
    variance, mean = margins.pair_variance, margins.mean
    ratio = (variance + (mean - null) ** 2) / (variance + (mean - alternative) ** 2)
    return sprt.judgement(distinct / 2 * log(ratio))
