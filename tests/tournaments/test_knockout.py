from collections import Counter

import pytest

from tests.tournaments.playing import Run, all_drawn, by_luck, one_stage, worse_seed_wins

SINGLE, DOUBLE = one_stage("single-elimination"), one_stage("double-elimination")


def views(run):
    return run.report().stages[0].pairings


def loser(view):
    return sum(view.entrants) - view.winner


@pytest.mark.parametrize(
    ("bots", "expected"),
    [(8, "1-8 4-5 2-7 3-6"), (16, "1-16 8-9 4-13 5-12 2-15 7-10 3-14 6-11")],
)
@pytest.mark.parametrize("plan", [SINGLE, DOUBLE])
def test_the_first_round_of_a_bracket(plan, bots, expected):
    pairings = Run(plan, bots).pairings()
    assert " ".join(f"{p.seats[0] + 1}-{p.seats[1] + 1}" for p in pairings) == expected


@pytest.mark.parametrize("bots", range(2, 34))
def test_single_elimination_takes_one_pairing_for_each_bot_but_the_winner(bots):
    run = Run(SINGLE, bots, by_luck(bots), order=bots).play()
    assert len(run.pairings()) == bots - 1
    beaten = [loser(view) for view in views(run) if not view.bye]
    assert sorted([*beaten, run.report().rows[0].entrant]) == list(range(bots))


@pytest.mark.parametrize("bots", range(2, 34))
def test_double_elimination_strands_nobody_and_drops_losers_to_the_right_slot(bots):
    run = Run(DOUBLE, bots, by_luck(bots), order=bots).play()
    played = [view for view in views(run) if not view.bye]
    was_reset = played[-1].round == 2 and played[-1].bracket == "final"
    assert len(run.pairings()) == len(played) == 2 * bots - 2 + was_reset

    defeats, by_id = Counter(), {view.pairing: view for view in views(run)}
    for view in played:
        expected = {"winners": [0, 0], "losers": [1, 1], "final": [view.round - 1, 1]}
        assert [defeats[bot] for bot in view.entrants] == expected[view.bracket]
        defeats[loser(view)] += 1
        for bot, source in zip(view.entrants, view.sources, strict=True):
            if feeder := by_id.get(source.pairing):
                assert bot == (loser(feeder) if source.loser else feeder.winner)
                if source.loser and view.bracket == "losers":
                    assert view.round == max(1, 2 * feeder.round - 2)
    champion, *others = (row.entrant for row in run.report().rows)
    assert defeats[champion] == was_reset
    assert [defeats[bot] for bot in others] == [2] * (bots - 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_bot_that_drops_meets_someone_new_until_the_losers_final(seed):
    met = set()
    for view in views(Run(DOUBLE, 16, by_luck(seed)).play()):
        if view.bracket == "losers" and view.round in (1, 2, 4):
            assert frozenset(view.entrants) not in met
        met.add(frozenset(view.entrants))


def test_the_final_is_reset_only_when_its_unbeaten_side_loses():
    assert len(Run(DOUBLE, 2).play().pairings()) == 2
    comeback = Run(DOUBLE, 2, lambda game: [bot if game.pairing else -bot for bot in game.seats])
    assert len(comeback.play().pairings()) == 3
    assert comeback.ranks() == {1: 1, 0: 2}


def test_ranks_follow_how_far_each_bot_got():
    rows = Run(SINGLE, 8).play().report().rows
    assert [(row.rank, row.reached) for row in rows] == [
        (1, "winner"),
        (2, "final"),
        *[(3, "semi-final")] * 2,
        *[(5, "quarter-final")] * 4,
    ]
    assert [row.rank for row in Run(DOUBLE, 8).play().report().rows] == [1, 2, 3, 4, 5, 5, 7, 7]


def test_a_match_for_third_parts_the_beaten_semi_finalists():
    plan = one_stage("single-elimination", third_place=True)
    assert Run(plan, 4, worse_seed_wins).play().ranks() == {3: 1, 2: 2, 1: 3, 0: 4}
    assert len(Run(plan, 3).play().pairings()) == 2


def test_a_pairing_opens_as_soon_as_its_feeders_are_decided():
    run = Run(SINGLE, 8).play(4)
    assert [p.seats for p in run.pairings() if p.round == 2] == [(0, 3)]
    assert run.ranks() == {0: 1, 3: 1, 1: 3, 2: 3, 5: 3, 6: 3, 4: 7, 7: 7}


def test_a_tie_plays_further_pairs_until_one_decides():
    run = Run(SINGLE, 2, lambda game: (all_drawn if game.number < 4 else worse_seed_wins)(game))
    (final,) = views(run.play())
    assert (final.games, final.points, final.winner, final.decided_by) == (6, (2, 4), 1, "replays")
    assert [game.seats for game in run.played] == [(0, 1), (1, 0)] * 3


def test_after_max_replays_a_tie_goes_by_spread_and_then_by_seed():
    (final,) = views(Run(SINGLE, 2, lambda game: [1 + game.seats[0], 0]).play())
    assert (final.games, final.winner, final.decided_by) == (8, 1, "spread")
    (final,) = views(Run(one_stage("single-elimination", max_replays=0), 2, all_drawn).play())
    assert (final.games, final.winner, final.decided_by) == (2, 0, "seed")


def test_a_bracket_can_be_drawn_before_any_game():
    bye, semi, final = views(Run(SINGLE, 3))
    assert (bye.bye, bye.entrants, bye.labels, bye.winner) == (True, (0, -1), ("", "bye"), 0)
    assert (semi.bracket, semi.round, semi.slot, semi.entrants) == ("winners", 1, 1, (1, 2))
    assert (final.bracket, final.entrants, final.winner) == ("final", (0, -1), -1)
    assert final.labels == ("", "winner of semi-final, pairing 2")
    assert [source.pairing for source in final.sources] == [bye.pairing, semi.pairing]


def test_a_withdrawn_bot_gives_a_walkover():
    run = Run(SINGLE, 4).play(2)
    run.retired.add(0)
    winner, runner_up = run.play().report().rows[:2]
    assert (winner.entrant, winner.wins) == (1, 4)
    assert (runner_up.withdrawn, runner_up.forfeits) == (True, {})
