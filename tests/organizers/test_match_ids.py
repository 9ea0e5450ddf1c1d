"""The ids of matches, as commands take them."""

from tests.organizers.files import ask, cup
from tests.support.processes import run_cli


def test_a_match_that_the_jury_had_played_again_is_known_by_its_id(hall, tmp_path):
    first = ask(hall, "run", cup(tmp_path, bots=["house:greedy", "house:random"]))
    ask(hall, "tournament", "replay", first["id"], "--game", 0)
    retaken = f"{first['id']}-0c1"
    assert ask(hall, "bot", "logs", retaken)["match"] == retaken
    assert f"turnhall bot record {retaken}" in run_cli("analyse", retaken, status=2).stderr
