import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

SHEETS = Path(__file__).parent / "sheets"
MELOK = (SHEETS / "words-melok.toml").read_text(encoding="utf-8")
DOTS = 'game = "dots"\nplayers = ["A", "B"]\nmoves = ["a1-c1"]\n'


def least(found, expected):
    """What was found, without the keys that the expected JSON doesn't fix."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: least(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list) and len(found) == len(expected):
        return [least(*pair) for pair in zip(found, expected, strict=True)]
    return found


@pytest.mark.parametrize("sheet", sorted(SHEETS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_worked_example(turnhall, sheet):
    expected = json.loads(sheet.with_suffix(".json").read_bytes())
    result = turnhall("verify", sheet, "--json")
    assert least(json.loads(result.stdout), expected) == expected
    assert result.exit_code == (0 if expected["valid"] else 1)
    assert ("INVALID" not in turnhall("verify", sheet).stdout) == expected["valid"]


def test_each_line_of_a_score_names_its_rule(turnhall):
    assert (
        "Move 2, 9K МЕЛОК: 33 = МЕЛОК 8 + ОМ 3 + РЕ 2 (W8) + 10 for five tiles (W12)"
        " + 10 for three words (W13)"
    ) in turnhall("verify", SHEETS / "words-melok.toml").stdout


def test_each_file_gets_a_line_in_order_and_the_worst_status_is_returned(tmp_path):
    files = [SHEETS / "dots-draw.toml", tmp_path / "gone.toml", SHEETS / "dots-taken.toml"]
    command = [sys.executable, "-X", "importtime", "-m", "turnhall", "verify", *files, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["file"] for line in lines] == [str(file) for file in files]
    assert [line["error"] and line["error"]["reason"] for line in lines] == [
        None,
        "UNREADABLE",
        "LINE_TAKEN",
    ]
    assert result.returncode == 2
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"numpy", "grpc", "redis", "celery", "google.protobuf"}


@pytest.mark.parametrize(
    "content",
    [
        MELOK.encode("utf-8-sig"),
        MELOK.encode("utf-16"),
        MELOK.replace("\n", "\r\n").encode("cp1251"),
        unicodedata.normalize("NFD", MELOK),
        MELOK.replace("game", "Game").replace("kresto", "Kresto").replace("plain", "PLAIN"),
        MELOK.replace("ААБЗОПР", "аабзопр").replace("8H", "8h"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("name", ["game.TOML", "game.toml.txt"])
def test_a_sheet_as_people_save_it(verify, name, content):
    status, verdict = verify(name, content)
    assert (status, verdict["scores"]) == (0, [21, 33])


def test_without_draws_the_skipped_checks_are_named(verify):
    status, verdict = verify("game.toml", MELOK.replace("draws =", "# draws ="))
    assert (status, verdict["scores"]) == (0, [21, 33])
    assert verdict["skipped"] == ["the rack checks", "W16a", "W18"]


def test_options_override_the_sheet(verify):
    assert verify("game.toml", DOTS)[0] == 0
    assert verify("game.toml", DOTS, "--rule", "long_lines=refuse")[0] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", 'the key "players" is missing'),
        (DOTS.replace("moves", "move"), 'line 3: unknown key "move". Did you mean "moves"?'),
        (DOTS.replace('"a1-c1"', "\n7"), "line 4: each item of moves must be text"),
        (DOTS.replace('"B"', '"B", "C"'), "line 2: Dots and Boxes is for 2 players, not 3"),
        (DOTS.replace('"B"', f'"{"B" * 65}"'), "line 2: a player's name has 65 characters"),
        (DOTS.replace('"B"', '"\\u001b[2J"'), "line 2: a player's name can't hold"),
        (DOTS.replace("moves", "[rules]\nmoves"), 'line 4: "moves" belongs above'),
        (DOTS + 'draws = "AB"', "line 4: dots has no tiles"),
        (MELOK.replace("ААБЗОПР", "ФФБЗОПР"), 'line 4: tile 2 of "draws"'),
        (f'lexicon_hash = "{"0" * 64}"\n{MELOK}', "line 1: lexicon_hash doesn't match"),
        (DOTS + "#" * 4 * 1024 * 1024, "limit of 4 MB"),
    ],
    ids=range(11),
)
def test_an_unreadable_sheet_says_where_and_why(verify, content, message):
    status, verdict = verify("game.toml", content)
    assert (status, verdict["valid"]) == (2, False)
    assert message in verdict["error"]["message"]


def test_a_tournament_file_is_told_from_a_sheet(verify):
    status, verdict = verify("cup.toml", 'name = "cup"\ngame = "dots"\nbots = ["house:greedy"]')
    assert status == 2 and "turnhall run" in verdict["error"]["message"]


def test_a_move_cannot_redraw_the_terminal(turnhall, tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(DOTS.replace("a1-c1", "\\u001b]0;x\\u0007"))
    printed = turnhall("verify", path).stdout
    assert "BAD_NOTATION" in printed
    assert "\x1b" not in printed


def test_a_pile_of_accents_in_a_move_is_refused_like_any_other_slip():
    from turnhall.gamekit import Deal, Refusal
    from turnhall.games.rulesets import load_ruleset

    state = load_ruleset("krestoslovitsa", {}, None).start(2, Deal())
    with pytest.raises(Refusal):
        state.play(0, "8H А" + "\u0301\u0316" * 500_000)


def test_a_closed_output_is_not_taken_for_an_invalid_game():
    for copies in (1, 50):
        reading, writing = os.pipe()
        os.close(reading)
        command = [sys.executable, "-m", "turnhall", "verify", "--json"]
        command += [SHEETS / "dots-draw.toml"] * copies
        done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
        os.close(writing)
        assert (done.returncode, done.stderr) == (141, b"")
