"""Every format, for 2 to 33 bots, ends the same in whatever order its results come."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tournaments.playing import Run, by_luck, one_stage, preview
from turnhall.tournaments.plan import Plan, Stage, plan_size

# Each plan, with the fewest bots that can play it.
PLANS = {
    "round-robin": (one_stage("round-robin"), 2),
    "gauntlet": (one_stage("gauntlet", games=4), 2),
    "swiss": (one_stage("swiss"), 2),
    "single elimination": (one_stage("single-elimination", third_place=True), 2),
    "double elimination": (one_stage("double-elimination", max_replays=1), 2),
    "groups, then a knockout": (
        Plan((Stage("round-robin", groups=3, advance=2), Stage("single-elimination"))),
        6,
    ),
    "swiss, then a knockout": (Plan((Stage("swiss", advance=3), Stage("double-elimination"))), 3),
    "groups of every format": (
        Plan(
            (
                Stage("swiss", groups=2, advance=4),
                Stage("double-elimination", groups=2, advance=3),
                Stage("gauntlet", groups=2, advance=2),
                Stage("round-robin"),
            )
        ),
        8,
    ),
    "tables of three": (
        Plan((Stage("round-robin", 3, groups=4, advance=1), Stage("round-robin", 3)), seats=3),
        12,
    ),
}


def check_schedule(run):
    numbers = [game.number for game in run.played]
    assert len(numbers) == len(set(numbers)) == sum(block.count for block in run.blocks)
    assert max(numbers, default=0) < plan_size(run.plan, run.entrants)[1]
    tables = {(game.pairing, game.stage, frozenset(game.seats)) for game in run.played}
    assert len(tables) == len({game.pairing for game in run.played})
    played = Counter(bot for game in run.played for bot in game.seats)
    assert {row.entrant: row.played for row in run.report().rows} == {
        bot: played[bot] for bot in range(run.entrants)
    }


@pytest.mark.parametrize("name", PLANS)
def test_a_disturbed_run_equals_an_undisturbed_one(name):
    plan, fewest = PLANS[name]
    for bots in range(fewest, 34):
        calm = Run(plan, bots, by_luck(bots))
        assert preview(plan, bots) == calm.waiting
        calm.play()
        disturbed = Run(plan, bots, by_luck(bots), order=bots).play()
        assert set(disturbed.played) == set(calm.played)
        assert disturbed.report() == calm.report()
        assert len(calm.played) >= plan_size(plan, bots)[0]
        check_schedule(disturbed)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(name=st.sampled_from(list(PLANS)), luck=st.randoms(use_true_random=True))
def test_a_tournament_ends_and_can_be_shown_whoever_withdraws_and_whenever(name, luck):
    plan, fewest = PLANS[name]
    bots = fewest + luck.randrange(6)
    run = Run(plan, bots, by_luck(luck.random()), order=luck.random())
    while run.waiting:
        run.retired.update(luck.sample(range(bots), luck.choice([0, 0, 1, 2, fewest])))
        opened = len(run.blocks)
        run.play(luck.randrange(1, 25))
        for block in run.blocks[opened:]:
            assert run.retired.isdisjoint(bot for group in block.groups for bot in group)
        ranks = [row.rank for row in run.report().rows]
        assert ranks == sorted(ranks) and ranks[0] == 1
    check_schedule(run)
