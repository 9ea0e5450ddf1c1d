import math
from functools import cache
from random import Random

import pytest

from turnhall.errors import OptionError
from turnhall.ratings.sprt import Sprt, difference


@pytest.mark.parametrize(
    ("counts", "elo", "error", "superiority"),
    [
        ((89, 123, 76), -15.69, 30.46, 15.53),
        ((96, 111, 136), 40.70, 30.43, 99.60),
        ((34, 54, 63, 64, 75), 55.58, 27.65, 100.00),
        ((332, 433, 498, 333, 334), -8.64, 10.33, 5.05),
    ],
)
def test_the_known_differences(counts, elo, error, superiority):
    found = difference(counts)
    figures = found.elo, found.error, 100 * found.likelihood_of_superiority
    assert figures == pytest.approx((elo, error, superiority), abs=0.006)


@pytest.mark.parametrize(
    ("model", "pairs", "elo0", "elo1", "llr", "verdict"),
    [
        ("normalized", (365, 16618, 36229, 16974, 390), 0, 2, 2.25, "undecided"),
        ("normalized", (127, 4883, 10712, 5150, 104), -1.75, 0.25, 3.01, "stronger"),
        ("normalized", (0, 0, 0, 0, 5550), 0, 5, 111.8, "stronger"),
        ("logistic", (223, 9863, 21279, 10037, 246), 0.5, 2.5, -3.07, "not_stronger"),
        ("logistic", (871, 26175, 55983, 26678, 821), 0, 2, -4.98, "not_stronger"),
    ],
)
def test_the_known_likelihood_ratios(model, pairs, elo0, elo1, llr, verdict):
    judgement = Sprt(elo0, elo1, model=model).judge(pairs)
    assert judgement.llr == pytest.approx(llr, rel=0.01)
    assert (judgement.lower, judgement.upper) == pytest.approx((-2.944, 2.944), abs=0.001)
    assert judgement.verdict == verdict


@pytest.mark.parametrize("count", [0, 1, 500, 5_000_000])
@pytest.mark.parametrize("score", range(5))
def test_pairs_that_are_all_alike_give_finite_figures(score, count):
    pairs = [count * (column == score) for column in range(5)]
    found = difference(pairs)
    assert math.isfinite(found.elo) and 0 < found.error < math.inf
    for test in (Sprt(), Sprt(-200, 200), Sprt(0, 20, model="logistic")):
        assert math.isfinite(test.llr(pairs))
    expected = "undecided" if count < 2 else "stronger" if score > 2 else "not_stronger"
    assert Sprt().judge(pairs).verdict == expected


def test_repeats_decide_nothing():
    assert Sprt().judge((0, 0, 0, 0, 500), distinct_pairs=1).verdict == "undecided"
    assert difference((0, 0, 0, 0, 500), distinct=1) == difference((0, 0, 0, 0, 1))


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"elo0": 5, "elo1": 5}, "elo1"),
        ({"elo1": 900}, "elo1"),
        ({"elo0": math.nan}, "elo0"),
        ({"alpha": 0}, "alpha"),
        ({"beta": 0.5}, "beta"),
    ],
)
def test_a_test_that_could_never_end_is_refused(options, key):
    with pytest.raises(OptionError) as refusal:
        Sprt(**options)
    assert refusal.value.key == key


def pair_chances(model, elo):
    """Two independent games without draws, whose lead in that model is exactly `elo`."""
    t = elo * math.log(10) / 800
    win = 1 / (1 + 10 ** (-elo / 400)) if model == "logistic" else (1 + t / math.hypot(1, t)) / 2
    return (1 - win) ** 2, 0, 2 * win * (1 - win), 0, win**2


@pytest.mark.slow
@pytest.mark.parametrize("model", ["normalized", "logistic"])
def test_the_test_errs_no_more_than_alpha_and_beta_allow(model):
    test, luck, runs = Sprt(0, 100, alpha=0.05, beta=0.1, model=model), Random(2026), 4000
    judge = cache(test.judge)

    def verdict(chances):
        pairs = [0] * 5
        while (found := judge(tuple(pairs)).verdict) == "undecided":
            pairs[luck.choices(range(5), chances)[0]] += 1
        return found

    for elo, wrong, allowed in ((0, "stronger", test.alpha), (100, "not_stronger", test.beta)):
        chances = pair_chances(model, elo)
        errors = sum(verdict(chances) == wrong for _ in range(runs)) / runs
        # The true rate is just under what is allowed, so a sample may be over by its own error.
        sampling_error = math.sqrt(allowed * (1 - allowed) / runs)
        assert allowed / 2 < errors <= allowed + 2 * sampling_error
