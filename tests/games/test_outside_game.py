"""A game from another package, with dice and no secrets, and none of the optional hooks."""

import json

import pytest

from tests.support.processes import run_cli

pytestmark = pytest.mark.usefixtures("with_dice")


def turnhall(*arguments, **options):
    # A fork of the fork server would not read PYTHONPATH.
    return run_cli(*arguments, real=True, **options)


def test_it_is_listed_after_the_built_in_games():
    dots, words, dice, *_ = json.loads(turnhall("games", "--json").stdout)["games"]
    assert (dots["name"], dots["package"], dots["has_chance"]) == ("dots", "turnhall", False)
    assert (words["rulesets"], words["has_secrets"]) == (["krestoslovitsa", "classic"], True)
    assert dice == {
        "name": "dice",
        "title": "Keep or Flip",
        "rulesets": ["dice"],
        "has_chance": True,
        "has_secrets": False,
        "package": "turnhall_dice",
    }
    row = turnhall("games").stdout.splitlines()[3]
    assert row.split() == ["dice", "Keep", "or", "Flip", "dice", "yes", "no", "turnhall_dice"]


@pytest.mark.parametrize("name", ["game.json", "game.toml"])
def test_the_house_bots_play_it_and_the_saved_game_verifies(tmp_path, name):
    turnhall("play", "dice", "house:greedy", "house:random", "--out", tmp_path / name)
    verdict = json.loads(turnhall("verify", tmp_path / name, "--json").stdout)
    assert (verdict["reason"], verdict["skipped"]) == ("all_rolled", [])
    greedy = verdict["players"].index("house:greedy")
    assert all(move["points"] >= 4 for move in verdict["moves"] if move["seat"] == greedy)


def test_a_bot_on_the_sdk_passes_its_check(tmp_path):
    (tmp_path / "bot.py").write_text(
        "# turnhall: games = dice\n"
        "from turnhall.sdk import run\n"
        "run(lambda turn: turn.legal_moves()[0])\n"
    )
    assert "dice: passed." in turnhall("bot", "check", tmp_path / "bot.py").stdout
