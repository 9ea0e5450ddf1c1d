"""Python that was written for release 1 still runs."""

import json
import runpy
import sys

import pytest

from tests.compatibility.frozen import RELEASE, assert_kept
from tests.compatibility.probes.python_names import python_facts
from tests.support.processes import run_cli

PROGRAMS = RELEASE / "programs"


def test_public_names_keep_their_members_and_parameters():
    assert_kept("python", python_facts())


@pytest.mark.parametrize(
    "game",
    [
        "dots starter-dots sdk-lookahead.py --rule size=3x3",
        "dots authors-improved.py authors-hasty.py",
        "krestoslovitsa starter-words starter-words --rule checking=challenge",
    ],
)
def test_saved_bots_still_play(game):
    options = ("--seed", 1, "--move-time-ms", 60_000, "--json")
    result = json.loads(run_cli("play", *game.split(), *options, cwd=PROGRAMS).stdout)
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
