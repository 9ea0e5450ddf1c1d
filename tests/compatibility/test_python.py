"""Python that was written for an earlier release still runs."""

import json
import runpy
import shutil
import sys

import pytest

from tests.compatibility.frozen import FIXTURES, assert_kept
from tests.compatibility.probes.python_names import python_facts
from tests.support.added_games import declare, games_from
from tests.support.processes import run_cli
from turnhall.authoring import check_game

PROGRAMS = FIXTURES / "release-1/programs"


def test_public_names_keep_their_members_and_parameters():
    assert_kept("python", python_facts())


@pytest.mark.parametrize(
    ("release", "game"),
    [
        (1, "dots starter-dots sdk-lookahead.py --rule size=3x3"),
        (1, "dots authors-improved.py authors-hasty.py"),
        (1, "krestoslovitsa starter-words starter-words --rule checking=challenge"),
        (2, "dots starter-dots starter-dots --rule size=3x3"),
        (2, "krestoslovitsa starter-words starter-words"),
    ],
)
def test_saved_bots_still_play(release, game):
    folder = FIXTURES / f"release-{release}/programs"
    options = ("--seed", 1, "--move-time-ms", 60_000, "--json")
    result = json.loads(run_cli("play", *game.split(), *options, cwd=folder).stdout)
    assert result["finished"]
    assert not any(move["forfeit"] for move in result["moves"])
    assert any(move["points"] for move in result["moves"])


@pytest.mark.parametrize(
    ("name", "printed"),
    [("sdk-self-play", ""), ("training", ""), ("sprt", "55.6 ± 27.7 stronger\n")],
)
def test_the_manuals_scripts_still_run(name, printed, monkeypatch, capsys):
    monkeypatch.syspath_prepend(PROGRAMS)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    try:
        runpy.run_path(str(PROGRAMS / f"{name}.py"))
    finally:
        sys.modules.pop("mine", None)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("game", "target"),
    [
        ("connect4", "turnhall_connect4:ConnectFour"),
        ("liars-dice", "turnhall_liars_dice:LiarsDice"),
    ],
)
def test_saved_games_still_keep_the_contract(game, target, tmp_path):
    source = f"{target.partition(':')[0]}.py"
    # Under another name, since this process may have imported today's example already.
    shutil.copy(FIXTURES / "release-2/programs" / source, tmp_path / f"saved_{source}")
    with games_from(declare(tmp_path, {game: f"saved_{target}"})):
        report = check_game(game, games=5)
    assert report.passed, report.text
