from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tournaments.playing import Run, by_luck, one_stage, preview, result_of
from turnhall.tournaments.results import Tally
from turnhall.tournaments.standings import Matchup, matchups


def tally_of(results):
    tally = Tally()
    for result in results:
        tally.add(result)
    return tally


@settings(derandomize=True, max_examples=40, deadline=None)
@given(seats=st.integers(2, 4), luck=st.randoms(use_true_random=True))
def test_any_results_give_the_same_tally_in_any_order_and_across_a_restart(seats, luck):
    results = [
        result_of(
            game,
            by_luck(0)(game),
            withdrawn={0} if luck.random() < 0.2 else (),
            repeat_game=luck.random() < 0.2,
            repeat_deal=luck.random() < 0.2,
            repeat_anywhere=luck.random() < 0.2,
        )
        for game in preview(one_stage("round-robin", seats=seats, games=2 * seats), 5)
        if luck.random() < 0.9
    ]
    expected = tally_of(results)
    luck.shuffle(results)
    restarted = Tally.decode(tally_of(results[:7]).encode())
    for result in results[7:]:
        restarted.add(result)
    assert restarted == expected
    assert restarted.encode() == expected.encode()
    assert expected.distinct_games == sum(not result.repeat_game for result in results)


def test_half_of_a_pair_is_left_out_of_pair_statistics():
    games = preview(one_stage("round-robin", games=4), 2)
    tally = tally_of(result_of(game, (3, 1)) for game in games[:3])
    assert matchups(tally) == [Matchup(0, 1, 2, 0, 1, 2, (0, 0, 1, 0, 0), 1)]
    tally.add(result_of(games[3], (2, 2)))
    assert matchups(tally) == [Matchup(0, 1, 2, 1, 1, 2, (0, 0, 1, 1, 0), 2)]


def test_a_walkover_is_no_evidence_and_spoils_its_pair():
    first, second = preview(one_stage("round-robin"), 2)
    tally = tally_of([result_of(first, (0, 1)), result_of(second, (0, 0), withdrawn={1})])
    duel = tally.evidence(anywhere=False).duels[0, 1]
    assert (duel.wins, duel.losses, sum(duel.pairs)) == (0, 1, 0)
    assert matchups(tally)[0].wins == 1


def test_repeats_from_other_tournaments_count_only_for_the_leaderboard():
    games = preview(one_stage("round-robin", games=6), 2)
    flags = {3: {"repeat_deal": True}, 5: {"repeat_anywhere": True}}
    tally = tally_of(result_of(game, (1, 0), **flags.get(game.number, {})) for game in games)
    assert tally.evidence(anywhere=False).duels[0, 1].repeats == 1
    assert tally.evidence(anywhere=True).duels[0, 1].repeats == 2
    assert matchups(tally)[0].distinct_pairs == 2


def test_a_tally_does_not_grow_with_the_games():
    def size(games):
        return len(Run(one_stage("round-robin", games=games), 3, by_luck(1)).play().tally.encode())

    assert size(2000) < size(20) + 100
