from collections import Counter
from itertools import combinations, groupby

import pytest

from tests.tournaments.playing import Run, one_stage, preview
from turnhall.tournaments.blocks import encode_block
from turnhall.tournaments.results import Tally
from turnhall.tournaments.schedule import next_blocks


def berger_table(bots):
    games = [game for game in preview(one_stage("round-robin"), bots) if game.leg == 0]
    return " | ".join(
        " ".join(f"{game.seats[0] + 1}-{game.seats[1] + 1}" for game in in_round)
        for _, in_round in groupby(games, key=lambda game: game.round)
    )


def test_the_berger_table_for_six():
    assert berger_table(6) == "1-6 2-5 3-4 | 6-4 5-3 1-2 | 2-6 3-1 4-5 | 6-5 1-4 2-3 | 3-6 4-2 5-1"


def test_with_five_number_six_is_the_bye():
    assert berger_table(5) == "2-5 3-4 | 5-3 1-2 | 3-1 4-5 | 1-4 2-3 | 4-2 5-1"


@pytest.mark.parametrize("bots", range(2, 34))
def test_everyone_meets_everyone_once_and_nobody_twice_in_a_round(bots):
    pairings = Run(one_stage("round-robin"), bots).pairings()
    assert sorted(tuple(sorted(p.seats)) for p in pairings) == list(combinations(range(bots), 2))
    assert max(Counter((p.round, bot) for p in pairings for bot in p.seats).values()) == 1


@pytest.mark.parametrize("seats", range(2, 7))
def test_every_table_plays_each_deal_once_in_each_rotation(seats):
    games = preview(one_stage("round-robin", seats=seats, games=2 * seats), 8)
    tables = Counter(tuple(sorted(game.seats)) for game in games)
    assert tables == dict.fromkeys(combinations(range(8), seats), 2 * seats)
    for deal, legs in groupby(games, key=lambda game: game.deal):
        legs = list(legs)
        assert [(leg.number - deal, leg.leg) for leg in legs] == [(n, n) for n in range(seats)]
        for seat in range(seats):
            assert sorted(leg.seats[seat] for leg in legs) == sorted(legs[0].seats)


def test_who_follows_whom_changes_from_deal_to_deal():
    games = preview(one_stage("round-robin", seats=3, games=6), 3)
    assert len({game.seats for game in games}) == 6


def test_groups_are_snake_seeded_and_keep_to_themselves():
    run = Run(one_stage("round-robin", groups=3), 8)
    groups = ((0, 5, 6), (1, 4, 7), (2, 3))
    assert run.blocks[0].groups == groups
    assert {tuple(sorted(p.seats)) for p in run.pairings()} == {
        pair for group in groups for pair in combinations(group, 2)
    }


def test_a_million_games_are_one_small_block():
    (block,) = next_blocks(one_stage("round-robin"), 1024, [], Tally(), set())
    assert block.count == 1024 * 1023
    assert len(encode_block(block)) < 4096
    assert block.game(block.count - 1).round == 1023
    with pytest.raises(IndexError):
        block.game(block.count)


def test_a_gauntlet_sets_the_first_bot_against_each_other():
    assert [p.seats for p in Run(one_stage("gauntlet"), 4).pairings()] == [(0, 1), (0, 2), (0, 3)]
