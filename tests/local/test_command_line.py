"""The help, options before the command, and a terminal with no UTF-8."""

import json
import re

import pytest

from tests.support.processes import run_cli
from turnhall.cli.arguments import command_first
from turnhall.cli.main import COMMANDS


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("run cup.toml --data d", "run cup.toml --data d"),
        ("--data d run cup.toml", "run --data d cup.toml"),
        ("--data=d --json --workers 2 run x", "run --data=d --json --workers 2 x"),
        ("--data bot bot list", "bot list --data bot"),
        ("--json tournament --server h:1 list", "tournament list --json --server h:1"),
        ("--data d --json verify a.toml", "verify --json a.toml"),
        ("--data d doctor", "doctor"),
        ("--data d verfy a.toml", "verfy a.toml"),
        ("--data d bot -h", "bot -h"),
        ("--version run", "--version run"),
        ("--nonsense", "--nonsense"),
    ],
)
def test_options_may_come_first(typed, meant):
    assert command_first(typed.split(), COMMANDS) == meant.split()


def test_the_help_lists_each_command_once_under_those_who_use_it():
    sections = run_cli("--help").stdout.partition("\nFor everyone:\n")[2]
    listed = re.findall(r"^  (\S+)  ", sections, re.MULTILINE)
    assert sorted(listed) == sorted({name.split()[0] for name in COMMANDS})
    assert "For operators:\n  serve " in sections


def test_cyrillic_paths_in_the_c_locale(tmp_path):
    options = {"env": {"LC_ALL": "C", "PYTHONUTF8": "0"}, "cwd": tmp_path, "real": True}
    run_cli("bot", "new", "бот", "--game", "dots", **options)
    cup = 'game = "dots"\ngames = 2\nbots = ["бот", "house:random"]\nrules.size = "2x2"\n'
    (tmp_path / "кубок.toml").write_text(cup, "utf-8")
    run_cli("--data", "зал", "--workers", 1, "run", "кубок.toml", "--out", "итоги", **options)
    sheet = next((tmp_path / "итоги/sheets").iterdir())
    verdict = json.loads(run_cli("verify", sheet, "--json", **options).stdout)
    assert (verdict["file"], verdict["reason"]) == (str(sheet), "board_full")
    assert "бот" in verdict["players"]
