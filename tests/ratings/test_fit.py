import math
from statistics import fmean

import pytest
from msgspec import msgpack

from turnhall.ratings import Evidence, fit
from turnhall.ratings.evidence import Duel, TableScore, WinDrawLoss


def width(rating):
    return rating.high - rating.low


def match(*counts, **pairs):
    return Evidence({(0, 1): Duel(*counts, **pairs)})


def test_a_match_gives_the_known_difference_and_error():
    first, second = fit(match(136, 111, 96), 2)
    assert first.rating - second.rating == pytest.approx(40.70, abs=0.1)
    assert width(first) == pytest.approx(30.43, rel=0.02)


def test_pairs_give_the_known_pentanomial_error():
    first, second = fit(Evidence({(0, 1): Duel(214, 244, 122, 34, 54, 63, 64, 75)}), 2)
    assert first.rating - second.rating == pytest.approx(55.58, abs=0.1)
    assert width(first) == pytest.approx(27.65, rel=0.02)


@pytest.mark.parametrize("games", [1, 2, 100, 10_000_000])
@pytest.mark.parametrize("outcome", range(3))
def test_all_wins_draws_or_losses_give_finite_ratings_and_a_real_interval(outcome, games):
    ratings = fit(match(*(games * (outcome == column) for column in range(3))), 2)
    for rating in ratings:
        assert math.isfinite(width(rating))
        assert rating.low + 1 <= rating.rating <= rating.high - 1
    assert ratings[0].rating + ratings[1].rating == pytest.approx(3000)
    assert (ratings[0].rating > 1500) - (ratings[0].rating < 1500) == 1 - outcome


def test_a_few_one_sided_games_prove_little_and_many_prove_much():
    assert fit(match(2), 2)[0].low < 1500 < fit(match(20), 2)[0].low
    # Twenty straight wins happen one time in eight at 90%, which is 382 Elo, or 191 each way.
    assert fit(match(20), 2)[0].low < 1500 + 191
    assert width(fit(match(0, 4), 2)[0]) > 150


def test_a_bot_with_no_games_is_unknown_and_changes_nobody():
    *played, idle = fit(match(30, 0, 10), 3)
    assert played == fit(match(30, 0, 10), 2)
    assert idle == fit(Evidence(), 1)[0]
    assert idle.rating == 1500 and width(idle) > 1500


def test_groups_that_never_met_get_wide_intervals_however_much_they_play():
    evidence = Evidence({(0, 1): Duel(6000, 0, 4000), (2, 3): Duel(5000, 0, 5000)})
    assert evidence.islands() == [[0, 1], [2, 3]]
    assert min(map(width, fit(evidence, 4))) > 1000
    evidence.duels[1, 2] = Duel(5000, 0, 5000)
    assert evidence.islands() == [[0, 1, 2, 3]]
    assert max(map(width, fit(evidence, 4))) < 20


def test_repeated_wins_move_the_estimate_but_prove_no_more_than_the_first_two():
    once = fit(match(2, pairs_4=1), 2)[0]
    often = fit(match(1000, pairs_4=500, repeats=499), 2)[0]
    assert often.low == pytest.approx(once.low, abs=0.5)
    assert once.rating < often.rating < often.high


def test_the_joint_fit_recovers_known_strengths_from_an_uneven_schedule():
    elos = [0, 400, -300, 150, -50, 700]
    schedule = {(0, 1): 4000, (0, 2): 20000, (0, 3): 1000, (0, 4): 500, (1, 5): 3000}
    evidence = Evidence()
    for (first, second), games in schedule.items():
        wins = round(games / (1 + 10 ** ((elos[second] - elos[first]) / 400)))
        evidence.duels[first, second] = Duel(wins, 0, games - wins)
    expected = [1500 + elo - fmean(elos) for elo in elos]
    assert [rating.rating for rating in fit(evidence, 6)] == pytest.approx(expected, abs=2)


def table_of(*games):
    table = TableScore.empty(3)
    table.add_deal([sum(points) for points in zip(*map(table.add_game, games), strict=True)])
    return table


def test_merging_follows_each_part_s_mapping():
    part = Evidence(
        {(0, 1): Duel(3, 1, 0, pairs_3=1, pairs_4=1)},
        {(0, 1, 2): table_of((1, 2, 3), (1, 3, 2), (1, 1, 3))},
    )
    merged = Evidence()
    merged.absorb(part, [2, 0, 1])
    merged.absorb(match(5), {0: 0, 1: 2})
    assert merged == Evidence(
        {(0, 2): Duel(5, 1, 3, pairs_0=1, pairs_1=1)},
        {(0, 1, 2): table_of((2, 3, 1), (3, 2, 1), (1, 3, 1))},
    )
    assert msgpack.decode(msgpack.encode(merged), type=Evidence) == merged
    assert merged.totals(3) == [WinDrawLoss(5, 2, 5), WinDrawLoss(0, 0, 3), WinDrawLoss(5, 2, 5)]
    assert merged.all_rivals(3)[2] == {0: WinDrawLoss(5, 2, 5), 1: WinDrawLoss(3, 0, 0)}
    assert part.duels[0, 1].wins == 3


def test_a_bot_entered_twice_gains_nothing_by_beating_itself():
    part = Evidence({(0, 1): Duel(9)}, {(0, 1, 2): table_of((1, 3, 2), (1, 3, 2), (3, 1, 2))})
    merged = Evidence()
    merged.absorb(part, [0, 0, 1])
    assert merged.all_rivals(3) == [{1: WinDrawLoss(3, 0, 3)}, {0: WinDrawLoss(3, 0, 3)}, {}]
    assert [rating.rating for rating in fit(merged, 2)] == [1500, 1500]
