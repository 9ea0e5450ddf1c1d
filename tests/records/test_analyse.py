import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from turnhall.errors import CheckFailed, InputError
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.record import record_json
from turnhall.records.exports import sheet_text

SHEETS = Path(__file__).parent / "sheets"


def test_the_losers_last_decisive_mistake_is_named(turnhall):
    sheet = SHEETS / "dots-worked-game.toml"
    analysis = json.loads(turnhall("analyse", sheet, "--json").stdout)
    assert [move["number"] for move in analysis["moves"] if move["decisive"]] == [5, 6, 8, 9]
    assert analysis["decisive_move"] == 9
    assert turnhall("analyse", sheet).stdout.startswith("B threw the game away at move 9, a3-b3.\n")


@pytest.mark.parametrize("suffix", ["json", "toml"])
def test_neither_an_opening_nor_a_forfeit_is_a_bots_choice(turnhall, play_record, tmp_path, suffix):
    moves = iter(["a1-b1", "a1-a2", "a2-b2", "resign"])
    record = play_record(load_ruleset("dots", {"size": "3x3"}, None), lambda *_: next(moves))
    record.moves[:2] = [replace(move, opening=True) for move in record.moves[:2]]
    record.moves[3] = replace(record.moves[3], forfeit="crash")
    path = tmp_path / f"game.{suffix}"
    saved = record_json(record).decode() if suffix == "json" else sheet_text(record, {}.get)
    path.write_text(saved, newline="\r\n")
    lines = turnhall("analyse", path).stdout.splitlines()
    assert lines[0] == "Борис lost by forfeit at move 4: crash."
    assert lines[2] == "Move 2, a1-a2: the referee's opening"
    assert lines[4] == "Move 4, forfeit: crash  [Борис]"
    assert not [line for line in lines if "resign" in line.replace(str(path), "")]
    judged = json.loads(turnhall("analyse", path, "--json").stdout)["moves"]
    assert [move["loss"] is None for move in judged] == [True, True, False, True]


@pytest.mark.parametrize("length", ["2", "-1", "true", '"one"'])
def test_an_opening_must_be_a_count_of_the_sheets_moves(turnhall, tmp_path, length):
    sheet = tmp_path / "game.toml"
    sheet.write_text(f'game = "dots"\nplayers = ["a", "b"]\nopening = {length}\nmoves = ["a1-b1"]')
    with pytest.raises(InputError, match=r"line 3.*from 0 to 1"):
        turnhall("analyse", sheet)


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
