"""A withdrawn bot wins nothing more."""

from itertools import permutations

import pytest
from msgspec.structs import replace

from tests.tournaments.playing import Run, one_stage, result_of
from turnhall.tournaments.results import Tally, as_walkover
from turnhall.tournaments.standings import standings


def first_game(seats=2):
    return Run(one_stage("round-robin", seats=seats, games=seats), seats).waiting[0]


def test_a_rival_that_forfeits_first_still_wins():
    crashed = replace(result_of(first_game(), (0, 9)), forfeits=("crash", ""))
    result = as_walkover(crashed, [False, True])
    assert (result.ranks, result.spreads, result.forfeits) == ((1, 2), (0, 0), ("", "withdrawn"))


def test_the_others_at_a_larger_table_keep_their_order_and_their_faults():
    played = replace(result_of(first_game(4), (9, 1, 5, 7)), forfeits=("", "crash", "", ""))
    result = as_walkover(played, [True, False, False, True])
    assert (result.ranks, result.forfeits) == (
        (3, 2, 1, 3),
        ("withdrawn", "crash", "", "withdrawn"),
    )


@pytest.mark.parametrize("seats", [2, 3])
def test_if_all_are_withdrawn_all_lose(seats):
    run = Run(one_stage("round-robin", seats=seats, games=seats), seats)
    run.retired.update(range(seats))
    rows = run.play().report().rows
    assert {(row.played, row.losses, row.points) for row in rows} == {(seats, seats, 0)}
    assert not any(row.head_to_head for row in rows)


@pytest.mark.parametrize(("played", "points"), [(2, (2, 2)), (3, (3, 1))])
def test_a_bot_that_is_withdrawn_while_ahead_goes_out_in_any_order_of_results(played, points):
    run = Run(one_stage("single-elimination", games=4), 2).play(played)
    run.retired.add(0)
    report = run.play().report()
    [final] = report.stages[0].pairings
    assert (final.games, final.points, final.winner, final.decided_by) == (4, points, 1, "walkover")
    results = [result_of(g, run.scores(g), {0} if g.number >= played else ()) for g in run.played]
    for order in permutations(results):
        tally = Tally()
        for result in order:
            tally.add(result)
        assert standings(run.plan, 2, run.blocks, tally, {0}) == report


@pytest.mark.parametrize("stage_format", ["single-elimination", "double-elimination"])
def test_the_last_bot_still_in_wins_a_knockout_with_no_replays(stage_format):
    run = Run(one_stage(stage_format), 4)
    run.retired.update((0, 1, 2))
    report = run.play().report()
    assert [(row.entrant, row.reached) for row in report.rows if row.points] == [(3, "winner")]
    assert {view.games for view in report.stages[0].pairings} == {2}


@pytest.mark.parametrize(
    ("withdrawn", "spreads"), [([True] * 2, (0, 0)), ([True, True, False], (-3, -3, 11))]
)
def test_how_far_a_game_had_got_does_not_part_the_withdrawn(withdrawn, spreads):
    seats = len(withdrawn)
    begun = result_of(first_game(seats), (0,) * seats)
    begun = replace(begun, spreads=(8, -8) if seats == 2 else (-3, -8, 11))
    assert as_walkover(begun, withdrawn).spreads == spreads
