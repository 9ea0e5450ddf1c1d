"""Is one bot stronger than another? A sequential test on pairs of games, and the Elo between them.

The test is the generalized SPRT in its maximum-likelihood form, after Michel Van den Bergh. It
assumes that pairs are independent, and its error rates are approximate over the first few dozen.
"""

from collections.abc import Sequence
from math import erf, log, log10, sqrt
from typing import Literal

from msgspec import Struct

from turnhall.errors import OptionError
from turnhall.ratings.bradley_terry import Z_95

Model = Literal["normalized", "logistic"]
SprtVerdict = Literal["undecided", "stronger", "not_stronger"]

EMPTY_COUNT = 0.001
_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
# A pair's lead over an even score, in standard deviations, for each point of normalized Elo.
_T_PER_NORMALIZED_ELO = sqrt(2) * log(10) / 800
# Past about 230 normalized Elo the iteration below has no starting point.
_MAX_ELO = {"normalized": 200, "logistic": 800}
_MAX_STEPS = 100
_SETTLED = 1e-12
_MAX_DISAGREEMENT = 0.002


class Difference(Struct, frozen=True):
    elo: float
    error: float
    """Half the width of the 95% interval."""
    likelihood_of_superiority: float


class Judgement(Struct, frozen=True):
    llr: float
    lower: float
    upper: float
    verdict: SprtVerdict
    """`stronger`: by `elo1` rather than `elo0`. `not_stronger`: the other way about."""


class Sprt(Struct, frozen=True):
    """Tests a lead of `elo1` against one of `elo0`."""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    """The chance of `stronger` when the lead is `elo0`."""
    beta: float = 0.05
    """The chance of `not_stronger` when the lead is `elo1`."""
    model: Model = "normalized"

    def __post_init__(self) -> None:
        most = _MAX_ELO[self.model]
        for key, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if not -most <= elo <= most:
                raise OptionError(key, f"{key} is {elo:g}. It must be from -{most} to {most}.")
        if self.elo0 >= self.elo1:
            raise OptionError("elo1", f"elo1 ({self.elo1:g}) must be above elo0 ({self.elo0:g}).")
        for key, chance in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < chance < 0.5:
                raise OptionError(key, f"{key} is {chance:g}. It must be above 0 and below 0.5.")

    @property
    def bounds(self) -> tuple[float, float]:
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sequence[float]) -> float:
        """The log-likelihood ratio, from how many pairs scored 0, ½, 1, 1½ and 2."""
        if not any(pairs):
            return 0.0
        counts = [count or EMPTY_COUNT for count in pairs]
        seen = _shares(counts)
        null, alternative = self._likeliest(seen, self.elo0), self._likeliest(seen, self.elo1)
        return sum(n * log(p1 / p0) for n, p0, p1 in zip(counts, null, alternative, strict=True))

    def judge(self, pairs: Sequence[int], distinct_pairs: int | None = None) -> Judgement:
        """Repeated pairs are no new evidence, so the counts shrink to `distinct_pairs` in all."""
        return self.judgement(self.llr(_shrunk(pairs, distinct_pairs)))

    def judgement(self, llr: float) -> Judgement:
        lower, upper = self.bounds
        verdict: SprtVerdict = (
            "stronger" if llr >= upper else "not_stronger" if llr <= lower else "undecided"
        )
        return Judgement(llr, lower, upper, verdict)

    def score_of(self, elo: float, pairs: Sequence[int], prior_pairs: int) -> float:
        """The mean score that a lead stands for, with `prior_pairs` of coin tosses added."""
        if self.model == "logistic":
            return 1 / (1 + 10 ** (-elo / 400))
        prior = (prior_pairs / 4, 0, prior_pairs / 2, 0, prior_pairs / 4)
        _, variance = _moments(_shares([a + b for a, b in zip(pairs, prior, strict=True)]))
        return 0.5 + elo * _T_PER_NORMALIZED_ELO * sqrt(variance)

    def _likeliest(self, seen: list[float], elo: float) -> list[float]:
        """Of all distributions of a pair's score with this lead, the best fit to those `seen`."""
        if self.model == "logistic":
            mean = self.score_of(elo, (), 0)
            return _tilt(seen, [score - mean for score in _PAIR_SCORES])
        # The constraint (mean - ½) / deviation = t is linearized about the last answer.
        t, found = elo * _T_PER_NORMALIZED_ELO, _shares([1] * len(seen))
        for _ in range(_MAX_STEPS):
            mean, variance = _moments(found)
            slope = t / (2 * sqrt(variance))
            gaps = [s - 0.5 - slope * (variance + (s - mean) ** 2) for s in _PAIR_SCORES]
            earlier, found = found, _tilt(seen, gaps)
            if max(abs(a - b) for a, b in zip(earlier, found, strict=True)) < 1e-9:
                break
        return found


def difference(counts: Sequence[int], distinct: int | None = None) -> Difference:
    """The lead in Elo, from counts of games (lost, drawn, won) or of pairs (scoring 0 to 2).

    `distinct` is how many of them were no repeats.
    """
    weights = _shrunk(counts, distinct)
    if sum(map(bool, weights)) < 2:
        # All alike, or none: half a loss and half a win keep the answer finite and uncertain.
        weights[0] += 0.5
        weights[-1] += 0.5
    total = sum(weights)
    mean, variance = _moments(_shares(weights))
    error = sqrt(variance / total)
    margin = min(mean, 1 - mean, 1 / total) / 10

    def elo(score: float) -> float:
        return 400 * log10(1 / (1 / min(max(score, margin), 1 - margin) - 1))

    lead, half_width = elo(mean), (elo(mean + Z_95 * error) - elo(mean - Z_95 * error)) / 2
    by_score, by_elo = _normal((mean - 0.5) / error), _normal(Z_95 * lead / half_width)
    # The usual figure is the first. With few or lopsided games it claims more than the interval.
    is_same_call = (abs(by_score - 0.5) > 0.475) == (abs(lead) > half_width)
    do_agree = is_same_call and abs(by_score - by_elo) < _MAX_DISAGREEMENT
    return Difference(lead, half_width, by_score if do_agree else by_elo)


def _normal(deviations: float) -> float:
    return (1 + erf(deviations / sqrt(2))) / 2


def _shrunk(counts: Sequence[int], distinct: int | None) -> list[float]:
    share = 1.0 if distinct is None else min(1.0, distinct / max(1, sum(counts)))
    return [count * share for count in counts]


def _shares(counts: Sequence[float]) -> list[float]:
    total = sum(counts)
    return [count / total for count in counts]


def _moments(shares: Sequence[float]) -> tuple[float, float]:
    """The mean and variance of scores that run evenly from 0 to 1."""
    top = len(shares) - 1
    mean = sum(share * step / top for step, share in enumerate(shares))
    return mean, sum(share * (step / top - mean) ** 2 for step, share in enumerate(shares))


def _tilt(seen: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """The likeliest distribution under which `gaps` average 0.

    It is seen / (1 + x * gap), for the one x that works: Newton's method, kept inside a bracket.
    """
    terms = list(zip(seen, gaps, strict=True))
    low, high, x = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(_MAX_STEPS):
        value = slope = 0.0
        for share, gap in terms:
            ratio = gap / (1 + x * gap)
            value += share * ratio
            slope += share * ratio * ratio
        low, high = (x, high) if value > 0 else (low, x)
        step = value / slope
        if abs(step) < _SETTLED:
            break
        x = x + step if low < x + step < high else (low + high) / 2
    return [share / (1 + x * gap) for share, gap in terms]
