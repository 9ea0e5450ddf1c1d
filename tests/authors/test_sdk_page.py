"""The examples of docs/sdk.md, run as a reader would."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import turnhall.sdk

PAGE = (Path(__file__).parents[2] / "docs/sdk.md").read_text("utf-8")
FIRST_BOT, LOOK_AHEAD, SELF_PLAY = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_first_bot_plays_both_games(turnhall, tmp_path):
    (tmp_path / "mine.py").write_text(FIRST_BOT)
    check, play = (line.split() for line in re.findall(r"^turnhall (.*)", PAGE, re.MULTILINE))
    assert turnhall(*check, "--move-time-ms", 20_000).stdout.count(": passed.") == 2
    assert "(board full, D7)" in turnhall(*play).stdout


@pytest.mark.parametrize("bot", [FIRST_BOT, LOOK_AHEAD], ids=["first", "look-ahead"])
def test_self_play_finishes_a_game(tmp_path, bot):
    (tmp_path / "mine.py").write_text(bot)
    command = [sys.executable, "-c", f"{SELF_PLAY}print(state.outcome.reason)"]
    assert subprocess.check_output(command, cwd=tmp_path) == b"board_full\n"


def test_every_public_name_is_on_the_page():
    assert [name for name in turnhall.sdk.__all__ if f"`{name}`" not in PAGE] == []
