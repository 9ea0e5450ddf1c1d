"""`run --dry-run` while entry is open."""

import json

import pytest

from tests.organizers.files import cup
from tests.support.processes import run_cli

STAGES = [{"format": "round-robin", "groups": 2, "advance": 2}, {"format": "single-elimination"}]


@pytest.mark.parametrize("listed", [0, 1, 3])
def test_too_few_bots_so_far_get_the_plan_for_the_smallest_field(tmp_path, listed):
    bots = ["house:random", "house:greedy", "house:strong"][:listed]
    file = cup(tmp_path, entry="open", bots=bots, stages=STAGES)
    plan = json.loads(run_cli("run", file, "--dry-run", "--json").stdout)
    assert (plan["bots_needed"], plan["least_games"], plan["pairings"]) == (4 - listed, 10, [])
    text = run_cli("run", file, "--dry-run").stdout
    assert "4 bots, 10 to 28 games" in text and "the fewest that can start" in text
