"""`turnhall bot rerun`, and the checks that leave it a game."""

import json
import shlex
import subprocess
import sys
import zipfile

import pytest

from tests.organizers.files import FIRST_FREE, ask, cup, write
from tests.support.processes import run_cli
from tests.workbench.bots import CLOCK, SMALL, folder_bot
from turnhall.v1 import bots_pb2

DOTS_ONLY = 'games = ["dots"]\n'


def rerun(*arguments, status=0):
    return json.loads(run_cli("bot", "rerun", *arguments, "--json", status=status).stdout)


def without_paths(lines):
    """The word list is elsewhere in a sandbox. A log may miss the `end`, which isn't answered."""
    messages = [json.loads(line) for line in lines.splitlines() if not line.startswith('{"end"')]
    messages[0]["start"].get("words", {}).pop("lexicon_path", None)
    return messages


@pytest.mark.parametrize(
    "keys",
    [
        {"rules": {"size": "4x4"}, "openings": 3},
        {"game": "krestoslovitsa", "rules": {"draw_from": "opposite-ends"}},
    ],
    ids=["dots", "words"],
)
def test_the_lines_are_exactly_those_that_the_hall_gave(hall, tmp_path, keys):
    mine = folder_bot(tmp_path, keys="placements = 3\nredemptions = true\n")
    clock = {"move_time_ms": 0, "bank_ms": 90_000, "increment_ms": 7}
    file = cup(tmp_path, bots=["./mine,depth=5", "./mine"], seed=1, **keys | clock)
    match = f"{ask(hall, 'run', file)['id']}-1"
    record, lines = tmp_path / "game.json", tmp_path / "lines.jsonl"
    hall.cli("bot", "record", match, "--out", record)
    # The record, and not the bot as it is now, says what it was told.
    (mine / "bot.toml").write_text("[params]\ndepth = 1\n")
    for log in hall.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=match)).logs:
        result = rerun(record, mine, "--seat", log.seat, "--lines", lines)
        given = without_paths(log.log[log.log.index('{"start"') :])
        assert without_paths(lines.read_text("utf-8")) == without_paths(result["log"]) == given
        assert (result["same"], result["answers"], result["assumed"]) == (True, len(given) - 1, [])
        others = (m for each in given[1:] for m in each["turn"]["moves"] if m["seat"] != log.seat)
        assert {m["move"] for m in others if "exchange" in m["move"]} <= {"exchange 7"}
    alone = subprocess.run(
        [sys.executable, mine / "bot.py"], input=lines.read_bytes(), capture_output=True
    )
    assert len(alone.stdout.splitlines()) == len(given) and "end" in json.loads(
        lines.read_text().splitlines()[-1]
    )


def test_a_failed_check_saves_its_game_and_a_rerun_meets_the_same_crash(tmp_path):
    mine = folder_bot(tmp_path, keys=DOTS_ONLY)
    bot = f"{mine},crashEvery=211"
    run_cli("bot", "check", bot, *CLOCK)
    failed = run_cli("bot", "check", bot, *CLOCK, "--games", 200, status=1)
    seed = failed.stdout.partition("unlucky seed ")[2].split()[0]
    again = run_cli(*shlex.split(failed.stderr.partition("again: turnhall ")[2]), status=1)
    assert f"unlucky seed {seed}" in again.stdout and "(crash), as it did then" in again.stdout
    out = tmp_path / "failed.json"
    report = run_cli("bot", "check", bot, *CLOCK, "--games=200", "--out", out, "--json", status=1)
    assert json.loads(report.stdout)["record"] == str(out)
    run_cli("verify", out)
    mended = rerun(out, f"{mine},crashEvery=0")
    assert mended["same"] and mended["recorded"] == "crash" and mended["answer"]


def test_it_stops_at_the_first_other_answer_with_the_log(tmp_path):
    mine, record = folder_bot(tmp_path), tmp_path / "game.json"
    run_cli("play", "dots", "house:random", mine, *SMALL, "--seed", 1, "--out", record)
    done = run_cli("bot", "rerun", record, f"{mine},depth=4", "--seat", 1, status=1)
    assert '"depth":4' in done.stdout and "At move 2 it plays" in done.stdout
    assert rerun(record, "house:random")["seat"] == 0
    asked = run_cli("bot", "rerun", record, mine, "--seat", 2, status=2)
    assert "0 for house:random, 1 for mine" in asked.stderr
    talker = write(
        tmp_path / "talker.py", FIRST_FREE.replace('message["turn"]["dots"]["free"][0]', '"hm"')
    )
    assert rerun(record, talker, "--seat", 1, status=1)["forfeit"] == "bad_output"


def test_with_no_seat_it_takes_the_one_in_which_the_bot_failed(tmp_path):
    mine, record = folder_bot(tmp_path), tmp_path / "game.json"
    run_cli("play", "dots", mine, f"{mine},crashEvery=1", *SMALL, "--out", record)
    assert rerun(record, mine, status=1)["seat"] == 1
    assert (
        "would replace" in run_cli("bot", "rerun", record, mine, "--lines", record, status=2).stderr
    )


@pytest.mark.parametrize("suffix", [".json", ".toml"])
def test_an_older_record_or_a_sheet_says_what_was_assumed(tmp_path, suffix):
    first, saved = write(tmp_path / "first.py", FIRST_FREE), tmp_path / f"game{suffix}"
    run_cli(
        "play", "dots", first, "house:random", *SMALL, "--openings", 2, "--seed=3", "--out", saved
    )
    if suffix == ".json":
        record = json.loads(saved.read_text())
        moves = [{key: move[key] for key in ("seat", "move", "points")} for move in record["moves"]]
        del record["seats"], record["name"]
        saved.write_text(json.dumps(record | {"moves": moves}))
    assumed = " ".join(rerun(saved, first, *CLOCK, status=1)["assumed"])
    assert "seed 0" in assumed and "no opening moves" in assumed and "20 placements" in assumed
    result = rerun(saved, first, "--openings", 2, "--seat", 0)
    assert result["same"] and "1,000 ms a move" in " ".join(result["assumed"])


def test_a_record_without_its_key_gives_no_rack_away(tmp_path):
    mine, saved = folder_bot(tmp_path), tmp_path / "game.json"
    run_cli("play", "krestoslovitsa", mine, "house:greedy", *CLOCK, "--out", saved)
    saved.write_text(json.dumps(json.loads(saved.read_text("utf-8")) | {"key": ""}))
    done = run_cli("bot", "rerun", saved, mine, "--lines", tmp_path / "lines", status=2)
    assert "which tiles were drawn" in done.stderr and not (tmp_path / "lines").exists()


def check_text(tmp_path, head, status, **files):
    mine = folder_bot(tmp_path, head + FIRST_FREE, "", keys=DOTS_ONLY)
    for name, text in files.items():
        write(mine / name, text)
    return run_cli("bot", "check", mine, *SMALL, status=status).stdout


@pytest.mark.parametrize(
    ("head", "files", "place"),
    [
        ("import jinja2\n", {}, "bot.py, line 1"),
        ("def later():\n    from jinja2 import Template\n", {}, "bot.py, line 2"),
        (
            "from lib import a\n",
            {"lib/a.py": "from . import b", "lib/b.py": "import jinja2"},
            "lib/b.py, line 1",
        ),
    ],
)
def test_a_check_fails_on_a_package_that_only_this_machine_has(tmp_path, head, files, place):
    text = check_text(tmp_path, head, 1, **files)
    assert f"{place} imports jinja2, which a hall won't have" in text and "pip download" in text


def test_imports_that_a_hall_never_runs_or_can_meet_pass(tmp_path):
    (tmp_path / "mine/wheels").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "mine/wheels/Some_Thing-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("thing/__init__.py", "")
    head = "import thing, helper, typing\ntry:\n    import jinja2\nexcept ImportError:\n    pass\n"
    head += "if typing.TYPE_CHECKING:\n    import rich\ndef train():\n    import not_anywhere\n"
    head += "if __import__('sys').platform == 'win32':\n    import win32api\n"
    files = {"helper.py": "if __name__ == '__main__':\n    import rich", "plot.py": "import rich"}
    files["requirements.txt"] = (
        "\ufeff# ours\r\nnumpy>=2\r\nsome-thing==1.0\r\n-e .\r\nsortedcontainers\r\n"
    )
    text = check_text(tmp_path, head, 0, **files)
    assert "Note: bot.py, line 9 imports not_anywhere" in text and "rich" not in text
    assert (
        "so the bot lacks sortedcontainers. " in text and "pip download -r requirements.txt" in text
    )


def test_a_submission_is_told_of_its_requirements_too(hall, tmp_path):
    write(folder_bot(tmp_path, keys=DOTS_ONLY) / "requirements.txt", "torch\n")
    assert "lacks torch" in hall.cli("bot", "submit", tmp_path / "mine", "--name=needy").stdout
