"""Players with few opponents are fitted without a dense matrix, and to the same ratings."""

from random import Random

import pytest
from msgspec.structs import astuple

from turnhall.ratings import fit, laplacians
from turnhall.ratings.evidence import Duel, Evidence

PLAYERS = 120
OPPONENTS = {
    "chain": lambda player, luck: [player - 1],
    "band": lambda player, luck: range(max(0, player - 4), player),
    "gauntlet": lambda player, luck: range(min(player, 3)),
    "knockout": lambda player, luck: [luck.randrange(player)],
    "league with guests": lambda player, luck: (
        range(player) if player < 30 else luck.sample(range(30), 2)
    ),
}


@pytest.mark.parametrize("shape", OPPONENTS)
@pytest.mark.parametrize("most_games", [3, 100_000])
def test_both_ways_give_the_same_ratings_and_intervals(shape, most_games, monkeypatch):
    luck = Random(shape)
    evidence = Evidence(
        {
            (other, player): Duel(1 + luck.randrange(most_games), 1, luck.randrange(most_games))
            for player in range(1, PLAYERS)
            for other in OPPONENTS[shape](player, luck)
        }
    )
    dense = fit(evidence, PLAYERS)
    monkeypatch.setattr(laplacians, "MIN_SPARSE_SIZE", 2)
    monkeypatch.delattr(laplacians, "_Dense")
    for sparse, expected in zip(fit(evidence, PLAYERS), dense, strict=True):
        assert astuple(sparse) == pytest.approx(astuple(expected), abs=0.011)
