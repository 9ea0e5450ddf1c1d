from itertools import permutations

import pytest

from tests.tournaments.playing import Run, all_drawn, by_luck, one_stage, result_of
from turnhall.tournaments.plan import Plan, Stage
from turnhall.tournaments.results import Tally
from turnhall.tournaments.schedule import next_blocks
from turnhall.tournaments.standings import matchups, standings


def table(names, margins, stage_format="round-robin", **options):
    """`margins["AB"]` is what A beats B by in each game. All other games are drawn."""

    def scores(game):
        first, second = (names[entrant] for entrant in game.seats)
        return [margins.get(first + second, 0), margins.get(second + first, 0)]

    rows = Run(one_stage(stage_format, **options), len(names), scores).play().report().rows
    return {names[row.entrant]: (row.rank, row.decided_by) for row in rows}


@pytest.mark.parametrize("names", list(permutations("ABC")))
def test_a_three_way_tie_goes_by_spread_whatever_the_order_of_entry(names):
    assert table(names, {"AB": 1, "BC": 5, "CA": 2}) == {
        "B": (1, "spread"),
        "A": (2, "spread"),
        "C": (3, "spread"),
    }


@pytest.mark.parametrize("stage_format", ["round-robin", "swiss"])
def test_those_equal_in_everything_share_a_rank(stage_format):
    assert set(table("ABCD", {}, stage_format).values()) == {(1, "")}


def test_head_to_head_comes_before_spread():
    assert table("DCBA", {"AB": 1, "AC": 1, "DA": 1, "BC": 9, "BD": 9, "CD": 1}) == {
        "A": (1, "head_to_head"),
        "B": (2, "head_to_head"),
        "C": (3, "head_to_head"),
        "D": (4, "head_to_head"),
    }


def test_sonneborn_berger_prefers_points_taken_from_the_strong():
    ranks = table("ABCD", {"AC": 1, "DA": 1, "BD": 9, "CB": 1, "CD": 1})
    assert (ranks["A"], ranks["B"]) == ((2, "sonneborn_berger"), (3, "sonneborn_berger"))


def test_a_swiss_tie_between_bots_that_never_met_goes_by_buchholz():
    rows = Run(one_stage("swiss", rounds=3), 8, by_luck(3)).play().report().rows
    level = [(a, b) for a, b in permutations(rows, 2) if a.points == b.points and a.rank < b.rank]
    parted = [(a, b) for a, b in level if a.decided_by == b.decided_by == "buchholz"]
    assert parted
    assert all(a.buchholz > b.buchholz and a.head_to_head == b.head_to_head for a, b in parted)


@pytest.mark.parametrize("bots", range(3, 12))
def test_reversing_the_order_of_entry_changes_no_rank(bots):
    names = "ABCDEFGHIJK"[:bots]
    margins = {a + b: (ord(a) * ord(b) + ord(a)) % 3 for a, b in permutations(names, 2)}
    assert table(names, margins) == table(names[::-1], margins)


def test_at_a_larger_table_only_first_place_scores_but_every_place_is_rated():
    run = Run(one_stage("round-robin", seats=4, games=4), 4, lambda g: [min(e, 2) for e in g.seats])
    rows = run.play().report().rows
    assert [(r.entrant, r.rank, r.wins, r.draws, r.losses, r.points) for r in rows] == [
        (2, 1, 0, 4, 0, 2),
        (3, 1, 0, 4, 0, 2),
        (1, 3, 0, 0, 4, 0),
        (0, 4, 0, 0, 4, 0),
    ]
    assert rows[1].rating > rows[2].rating > rows[3].rating
    cell = matchups(run.tally)[0]
    assert (cell.first, cell.second, cell.losses, cell.spread) == (0, 1, 4, -4)


def test_repeats_do_not_narrow_the_interval_and_a_notice_suggests_openings():
    def report(games):
        plan, tally = one_stage("round-robin", games=games), Tally()
        blocks = next_blocks(plan, 2, [], tally, set())
        for game in blocks[0].all_games():
            again = game.number >= 2
            tally.add(
                result_of(game, (1, 0), repeat_game=again, repeat_deal=again and game.leg > 0)
            )
        return standings(plan, 2, blocks, tally, set())

    once, often = report(2), report(1000)
    assert often.rows[0].rating_low == once.rows[0].rating_low < 1400
    assert once.notices == []
    assert "2 of 1,000 games" in often.notices[0] and "openings" in often.notices[0]


def test_groups_that_never_met_get_a_notice():
    report = Run(one_stage("round-robin", groups=2), 6).play().report()
    assert [[row.entrant for row in rows] for rows in report.stages[0].tables] == [
        [0, 3, 4],
        [1, 2, 5],
    ]
    assert "2 groups that never met" in report.notices[0]


def groups_then_knockout(groups, advance=2):
    return Plan((Stage("round-robin", groups=groups, advance=advance), Stage("single-elimination")))


def test_the_overall_table_adds_up_the_stages_and_ranks_by_the_last_reached():
    report = Run(groups_then_knockout(2), 6).play().report()
    assert [(row.entrant, row.played, row.points, row.reached) for row in report.rows] == [
        (0, 8, 8, "winner"),
        (1, 8, 6, "final"),
        (2, 6, 2, "semi-final"),
        (3, 6, 2, "semi-final"),
        (4, 4, 0, ""),
        (5, 4, 0, ""),
    ]
    assert [row.rank for row in report.rows] == [1, 2, 3, 3, 5, 6]


@pytest.mark.parametrize("groups", range(2, 10))
def test_group_mates_do_not_meet_in_the_first_knockout_round(groups):
    run = Run(groups_then_knockout(groups), 3 * groups).play()
    mates = {frozenset(pairing.seats) for pairing in run.pairings(0)}
    assert mates.isdisjoint(frozenset(p.seats) for p in run.pairings(1) if p.round == 1)


def test_the_next_bot_moves_up_when_a_qualifier_withdraws():
    run = Run(groups_then_knockout(1), 4).play(11)
    run.retired.add(0)
    assert [pairing.seats for pairing in run.play().pairings(1)] == [(1, 2)]


def test_a_dead_heat_for_the_last_place_is_announced():
    notices = Run(groups_then_knockout(1), 3, all_drawn).play().report().notices
    assert notices == ["In stage 1, nothing parted the bots ranked 1, so the better seed went on."]


def test_a_stage_to_come_shows_its_bracket_by_seed():
    stage = Run(groups_then_knockout(2), 8).report().stages[1]
    assert stage.tables == []
    assert [view.labels for view in stage.pairings[:2]] == [
        ("seed 1", "seed 4"),
        ("seed 2", "seed 3"),
    ]


def test_standings_exist_before_the_start_and_with_nobody_entered():
    for stage_format in ("round-robin", "swiss", "double-elimination", "ladder"):
        for bots in (0, 1, 3):
            rows = standings(one_stage(stage_format), bots, [], Tally(), set()).rows
            assert [(row.played, row.rating) for row in rows] == [(0, 1500)] * bots


def test_bots_yet_to_play_in_their_group_come_last_overall():
    run = Run(groups_then_knockout(2), 6).play(2)
    winner, loser = sorted(run.played[0].seats)
    assert run.ranks() == dict.fromkeys(range(6), 3) | {winner: 1, loser: 2}


@pytest.mark.parametrize("plan", [one_stage("round-robin", groups=2), groups_then_knockout(1)])
def test_the_overall_table_names_no_tie_break_of_another_table(plan):
    report = Run(plan, 6, lambda game: [1 + game.seats[0] ** 2, 0]).play().report()
    assert {row.decided_by for rows in report.stages[0].tables for row in rows} == {"spread"}
    assert {row.decided_by for row in report.rows} == {""}


def test_byes_after_groups_go_to_the_best_group_winners():
    # Each group is won 2-0, the first by the least spread.
    run = Run(groups_then_knockout(3, 1), 6, lambda g: [(1 + e) * (e < 3) for e in g.seats]).play()
    assert [view.winner for view in run.report().stages[1].pairings if view.bye] == [2]


@pytest.mark.parametrize("advance", [2, 3, 4])
@pytest.mark.parametrize("groups", range(2, 8))
def test_seeding_by_merit_keeps_group_mates_apart_and_the_byes_with_the_best(groups, advance):
    for luck in range(5):
        run = Run(groups_then_knockout(groups, advance), 4 * groups, by_luck(luck)).play()
        mates = {frozenset(pairing.seats) for pairing in run.pairings(0)}
        opening = [pairing.seats for pairing in run.pairings(1) if pairing.round == 1]
        assert mates.isdisjoint(map(frozenset, opening))
        first, second = run.report().stages
        merit = {
            row.entrant: (-place, *row.per_game())
            for table in first.tables
            for place, row in enumerate(table)
        }
        best_playing = max(merit[bot] for seats in opening for bot in seats)
        assert all(merit[view.winner] >= best_playing for view in second.pairings if view.bye)
