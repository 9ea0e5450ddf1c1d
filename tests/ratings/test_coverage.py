"""By seeded simulation, the 95% intervals hold known strengths 93 to 97% of the time."""

from itertools import combinations

import numpy as np
import pytest

from turnhall.ratings import Evidence, fit
from turnhall.ratings.evidence import Duel, TableScore

LOGITS_PER_ELO = np.log(10) / 400
INTERVALS = 3000


def independent(luck, chance, pairs):
    return 2 * (luck.random((pairs, 2)) < chance)


def alike(luck, chance, pairs):
    """Most deals suit one bot, which then has the same result from either seat."""
    games = independent(luck, chance, pairs)
    return np.where(luck.random((pairs, 1)) < 0.8, games[:, :1], games)


def opposed(luck, chance, pairs):
    """Most deals suit one seat, so that swapping cancels the luck."""
    draws = luck.random((pairs, 2))
    draws[:, 1] = np.where(luck.random(pairs) < 0.8, 1 - draws[:, 0], draws[:, 1])
    return 2 * (draws < chance)


def drawish(luck, chance, pairs):
    draws, band = luck.random((pairs, 2)), 0.7 * min(chance, 1 - chance)
    return (draws < chance - band).astype(int) + (draws < chance + band)


def duels(schedule, pairs, play, repeated=1):
    def simulate(luck, strengths):
        evidence = Evidence()
        for first, second in schedule:
            duel = evidence.duels[first, second] = Duel(repeats=pairs * (repeated - 1))
            chance = 1 / (1 + np.exp(strengths[second] - strengths[first]))
            for one, other in play(luck, chance, pairs).tolist() * repeated:
                duel.add_game(one)
                duel.add_game(other)
                duel.add_pair(one + other)
        return evidence

    return simulate


def tables(seats, deals, shared_luck):
    """Gumbel luck makes every two players' order follow Bradley-Terry."""

    def simulate(luck, strengths):
        evidence = Evidence()
        for players in combinations(range(len(strengths)), seats):
            table = evidence.tables[players] = TableScore.empty(seats)
            noise = luck.gumbel(size=(deals, seats, seats))
            noise = np.where(luck.random((deals, 1, 1)) < shared_luck, noise[:, :1], noise)
            for deal in (-strengths[list(players)] - noise).argsort().argsort().tolist():
                games = [table.add_game(ranks) for ranks in deal]
                table.add_deal(list(map(sum, zip(*games, strict=True))))
        return evidence

    return simulate


def everyone(bots):
    return list(combinations(range(bots), 2))


SPARSE = [
    tuple(sorted((bot, (bot + step) % 60))) for bot in range(60) for step in (1, 3, 7, 12, 20)
]

CASES = {
    "a match": (2, duels(everyone(2), 50, independent)),
    "a round-robin": (8, duels(everyone(8), 10, independent)),
    "a short round-robin": (10, duels(everyone(10), 2, independent)),
    "pairs that go the same way": (8, duels(everyone(8), 15, alike)),
    "pairs that cancel luck": (8, duels(everyone(8), 15, opposed)),
    "many draws": (8, duels(everyone(8), 15, drawish)),
    "a gauntlet": (8, duels([(0, rival) for rival in range(1, 8)], 30, independent)),
    "few opponents each": (60, duels(SPARSE, 2, independent)),
    "every pair played three times over": (8, duels(everyone(8), 10, independent, repeated=3)),
    "tables of three": (6, tables(3, 4, 0)),
    "tables of four whose deals go the same way": (6, tables(4, 4, 0.8)),
    "tables of six": (7, tables(6, 5, 0.3)),
}


def coverage(bots, simulate):
    luck, held = np.random.default_rng(2026), []
    while len(held) < INTERVALS:
        elos = luck.normal(0, 130, bots)
        elos -= elos.mean()
        ratings = fit(simulate(luck, elos * LOGITS_PER_ELO), bots)
        held += [r.low <= 1500 + elo <= r.high for r, elo in zip(ratings, elos, strict=True)]
    return np.mean(held)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_intervals_hold_the_truth_95_times_in_100(case):
    assert 0.93 <= coverage(*CASES[case]) <= 0.97
