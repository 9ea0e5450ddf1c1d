import subprocess
import sys

import pytest

from tests.tournaments.playing import one_stage
from turnhall.errors import OptionError
from turnhall.tournaments.plan import Plan, Stage, check_plan, plan_size

GROUPS = Stage("round-robin", groups=2, advance=2)
FINAL = Stage("single-elimination")


@pytest.mark.parametrize(
    ("plan", "entrants", "key", "words"),
    [
        (one_stage("swis"), 4, "format", 'Did you mean "swiss"?'),
        (one_stage("swiss", games=3), 4, "games", "even number"),
        (one_stage("swiss", games=0), None, "games", "try 2"),
        (one_stage("round-robin", seats=3, games=4), 4, "games", "multiple of 3"),
        (one_stage("swiss", seats=3, games=3), 6, "seats", "round-robin or ladder"),
        (one_stage("round-robin", seats=7, games=7), 8, "seats", "2 to 6"),
        (one_stage("round-robin", seats=4, games=4), 3, "bots", "needs 4 bots"),
        (one_stage("round-robin"), 1, "bots", "needs 2 bots"),
        (one_stage("round-robin", rounds=3), 4, "rounds", "belongs to swiss"),
        (one_stage("swiss", third_place=True), 4, "third_place", "single-elimination"),
        (one_stage("round-robin", groups=3), 5, "groups", "fewer groups"),
        (one_stage("round-robin", groups=10**9), None, "groups", "1 to 512"),
        (one_stage("ladder", groups=2), None, "groups", "no groups"),
        (one_stage("round-robin", advance=2), 4, "advance", "no stage follows"),
        (one_stage("swiss"), 1025, "bots", "limit is 1,024"),
        (one_stage("round-robin", games=20), 1024, "games", "limit is 10,000,000"),
        (one_stage("swiss", rounds=10**9), None, "games", "limit is 10,000,000"),
        (one_stage("round-robin", seats=6, games=6), 1024, "games", "limit is 10,000,000"),
        (Plan(()), 4, "stages", "0 stages"),
        (Plan((Stage("swiss"), FINAL)), 8, "stages.0.advance", "another stage follows"),
        (Plan((Stage("swiss", advance=1), FINAL)), None, "stages.0.advance", "only 1 would"),
        (Plan((Stage("swiss", advance=9), FINAL)), 8, "stages.0.advance", "only 8 bots"),
        (Plan((GROUPS, Stage("swiss", groups=3))), 8, "stages.1.groups", "4 bots can't fill"),
        (Plan((GROUPS, Stage("ladder"))), 8, "stages.1.format", "never ends"),
    ],
)
def test_a_plan_that_cannot_be_played_is_refused_by_key(plan, entrants, key, words):
    with pytest.raises(OptionError) as refusal:
        check_plan(plan, entrants)
    assert refusal.value.key == key
    assert words in str(refusal.value)


def test_no_limit_lets_game_numbers_outgrow_the_store(monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_TOURNAMENT_GAMES", str(10**12))
    check_plan(one_stage("round-robin", games=2**25), 2)
    with pytest.raises(OptionError, match="33,554,432"):
        check_plan(one_stage("round-robin", games=2**24), 3)


@pytest.mark.parametrize(
    ("plan", "entrants", "size"),
    [
        (one_stage("round-robin", games=10), 5, (100, 100)),
        (one_stage("round-robin", seats=3, games=3), 5, (30, 30)),
        (one_stage("gauntlet", games=4), 5, (16, 16)),
        (one_stage("swiss"), 9, (32, 32)),
        (one_stage("single-elimination", third_place=True), 8, (16, 64)),
        (one_stage("double-elimination", max_replays=0), 8, (28, 30)),
        (Plan((GROUPS, FINAL)), 7, (24, 42)),
        (one_stage("ladder"), 5, (0, 0)),
    ],
)
def test_the_size_of_a_plan(plan, entrants, size):
    assert plan_size(plan, entrants) == size


def test_scheduling_a_round_robin_imports_no_heavy_library():
    code = (
        "import sys; from turnhall.tournaments import plan, results, schedule, standings;"
        "league = plan.Plan((plan.Stage('round-robin'),));"
        "[block] = schedule.next_blocks(league, 4, (), results.Tally(), set());"
        "list(block.all_games());"
        "print({'numpy', 'rustworkx'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
