"""Reading a contest's file."""

import datetime
from pathlib import Path

import pytest

from turnhall.contests.file import read_contest_file
from turnhall.errors import InputError

EXAMPLE = Path(__file__).parents[2] / "examples" / "contest" / "contest.toml"
START = 'game = "dots"\ndeadline = 2031-02-21T23:59:00+02:00\n'


def read(tmp_path, text):
    (tmp_path / "course.toml").write_text(text, encoding="utf-8")
    return read_contest_file(tmp_path / "course.toml")


def test_a_game_and_a_deadline_are_enough(tmp_path):
    settings = read(tmp_path, START).settings
    deadline = datetime.datetime(2031, 2, 21, 21, 59, tzinfo=datetime.UTC)
    assert (settings.name, settings.join, settings.team_size) == ("course", "roster", 1)
    assert (settings.deadline_ms, settings.utc_offset_minutes) == (deadline.timestamp() * 1000, 120)
    assert (settings.final.allow_remote, settings.final.starts_ms) == (False, 0)
    assert [stage.format for stage in settings.final.plan.stages] == ["round-robin"]
    assert settings.final.openings == 4


def test_the_example_is_read_whole():
    file = read_contest_file(EXAMPLE)
    assert [baseline.name for baseline in file.settings.baselines] == ["easy", "hard"]
    assert file.bots[1].path == EXAMPLE.with_name("secret")
    assert file.settings.pages[""].startswith("Write a bot")


def test_a_page_has_languages_and_may_be_saved_by_notepad(tmp_path):
    (tmp_path / "page.md").write_bytes("Hello\r\n".encode("utf-8-sig"))
    (tmp_path / "uk.md").write_bytes("Привіт\r\nусім".encode("utf-16"))
    file = read(tmp_path, START + 'page = { en = "page.md", UK = "uk.md" }')
    assert file.settings.pages == {"en": "Hello", "uk": "Привіт\nусім"}


def test_a_final_has_stages_with_their_own_pace(tmp_path):
    stages = """[final]
        starts = 2031-02-24T18:00:00+02:00
        stages = [
            { format = "swiss", advance = 4 },
            { format = "single-elimination", pace_ms = 500, hold = true },
        ]"""
    final = read(tmp_path, START + stages).settings.final
    assert [(stage.pace_ms, stage.hold) for stage in final.plan.stages][1] == (500, True)
    assert final.starts_ms


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("team_sise = 2", 'line 3: unknown key "team_sise". Did you mean "team_size"?'),
        ('join = "everyone"', "line 3: join must be one of"),
        ('page = "lost.md"', "line 3: .*lost.md"),
        ('page = { "a b" = "course.toml" }', "line 3: .* is no language"),
        ("opens = 2032-01-01", "line 3: the contest must open before its deadline"),
        ("baseline_games = 5", "line 3: .*even number.*try 6"),
        ("team_size = 0", "line 3: a team has one member or more"),
        ('baselines = ["house:gredy"]', 'line 3: .*Did you mean "greedy"'),
        ('code = "secret-word"', "line 3: a code is for a contest that is joined by a code"),
        ('name = "a/b"', "line 3: a contest's name can't hold '/'"),
        ('name = "House"', "line 3: .*keeps for itself"),
        ("increment_ms = 5", "line 3: .*tops up a bank"),
        ("games = 4", r"line 3: .*Move it under \[final\]"),
        ("[final]\nteam_size = 2", "line 4: .*Move it above the first"),
        ("[final]\ngames = 3", "line 4: .*even number"),
        ('[final]\nformat = "ladder"', "line 4: a ladder never ends"),
        ("[final]\nstarts = 2031-02-01", "line 4: the final can't start before the deadline"),
        ("[final]\nround = 3", 'line 4: .*Did you mean "rounds"'),
    ],
)
def test_a_fault_is_named_at_its_line(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, START + text)


def test_a_deadline_is_required(tmp_path):
    with pytest.raises(InputError, match='"deadline" is missing'):
        read(tmp_path, 'game = "dots"')
