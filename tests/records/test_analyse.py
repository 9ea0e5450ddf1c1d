import json
from pathlib import Path

import pytest

from turnhall.errors import CheckFailed, InputError

SHEETS = Path(__file__).parent / "sheets"


def test_the_losers_last_decisive_mistake_is_named(turnhall):
    sheet = SHEETS / "dots-worked-game.toml"
    analysis = json.loads(turnhall("analyse", sheet, "--json").stdout)
    assert [move["number"] for move in analysis["moves"] if move["decisive"]] == [5, 6, 8, 9]
    assert analysis["decisive_move"] == 9
    assert "B threw the game away at move 9, a3-b3." in turnhall("analyse", sheet).stdout


def test_an_estimate_is_labelled(turnhall):
    printed = turnhall("analyse", SHEETS / "dots-draw.toml", "--rule", "size=6x6").stdout
    moves = [line for line in printed.splitlines() if line.startswith("Move")]
    assert len(moves) == 7
    assert all("(estimate)" in line for line in moves)


def test_a_missed_placement_is_shown(turnhall):
    result = turnhall("analyse", SHEETS / "words-challenge-lost.toml", "--json")
    last = json.loads(result.stdout)["moves"][-1]
    assert last["best"][0]["value"] - last["points"] == last["loss"] > 0


def test_a_gcg_turn_is_analysed_where_its_rack_is_whole(turnhall, tmp_path):
    (tmp_path / "list.txt").write_text("cat\ncats\n")
    (tmp_path / "game.gcg").write_text(">a: ACSTVVW 8G CAT +10 10\n>b: S 8G ...S +6 6\n")
    result = turnhall(
        "analyse", tmp_path / "game.gcg", "--json", "--lexicon", tmp_path / "list.txt"
    )
    assert [move["loss"] for move in json.loads(result.stdout)["moves"]] == [2, None]


def test_a_placement_that_is_challenged_off_loses_all_that_was_available(turnhall, tmp_path):
    result = turnhall("analyse", SHEETS / "words-challenge-won.toml", "--json")
    first = json.loads(result.stdout)["moves"][0]
    assert (first["value"], first["loss"]) == (0, 21)
    assert first["comment"] == "challenged off; not in the lexicon: БАЗОР"
    (tmp_path / "list.txt").write_text("cat\n")
    (tmp_path / "game.gcg").write_text(">a: ACSTVVW 8G VAST +14 14\n>a: ACSTVVW -- -14 0\n")
    result = turnhall(
        "analyse", tmp_path / "game.gcg", "--json", "--lexicon", tmp_path / "list.txt"
    )
    assert [move["loss"] for move in json.loads(result.stdout)["moves"]] == [10, None]


@pytest.mark.parametrize(("last_rack", "loss"), [("T", None), ("ST", 1)])
def test_a_partial_gcg_rack_is_not_taken_for_the_last_tiles(turnhall, tmp_path, last_rack, loss):
    (tmp_path / "list.txt").write_text("at\nats\naa\n")
    moves = f">a: AAS 8H AA +4 4\n>b: - +0 0\n>a: {last_rack} I8 .T +3 7\n"
    (tmp_path / "game.gcg").write_text(moves)
    rules = ["--rule", "rack_size=3", "--rule", "tiles=A1x2 S1x1 T1x4"]
    result = turnhall(
        "analyse", tmp_path / "game.gcg", "--json", "--lexicon", tmp_path / "list.txt", *rules
    )
    assert json.loads(result.stdout)["moves"][-1]["loss"] == loss


def test_a_game_that_breaks_the_rules_is_not_analysed(turnhall):
    with pytest.raises(CheckFailed, match="move 2: LINE_TAKEN"):
        turnhall("analyse", SHEETS / "dots-taken.toml")


def test_a_match_in_place_of_a_file_gets_the_command_that_fetches_it(turnhall):
    with pytest.raises(InputError, match="turnhall bot record 46d8c5c4c9-7 --out"):
        turnhall("analyse", "46d8c5c4c9-7")
