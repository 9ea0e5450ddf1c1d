"""Saved games as people really send them."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.support.processes import run_cli
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.record import record_json
from turnhall.records.positions import read_book

CASES = Path(__file__).with_name("cases")
PLAYERS = "#player1 a A\n#player2 b B\n"
SHEET = 'game = "krestoslovitsa"\nplayers = ["A", "B"]\nmoves = ["8H ЗАБОР"]\n'


def first_move(state, _):
    return next(iter(state.legal_moves()))


@pytest.fixture(scope="module")
def line(play_record):
    return record_json(play_record(load_ruleset("dots", {"size": "2x2"}, None), first_move))


def test_a_koi8_list(turnhall):
    case = CASES / "koi8"
    done = turnhall("verify", case / "sheet.toml", "--lexicon", case / "words.txt", "--json")
    assert json.loads(done.stdout)["scores"] == [32, 0]


def test_a_hunspell_dictionary(verify):
    sheet = (CASES / "hunspell/sheet.toml").read_text()
    options = ("--lexicon", CASES / "hunspell/list.dic")
    assert verify("a.toml", sheet, *options)[1]["moves"][0]["outcome"] == "played"
    london = sheet.replace('"8H HOUSES", ', "")
    assert verify("a.toml", london, *options)[1]["moves"][0]["outcome"] == "withdrawn"


def test_a_sheet_of_release_1_verifies_with_the_dictionary_that_it_was_played_with(verify):
    stated = hashlib.sha256(b"CAT\nHOUSE\nLONDON\nTREE\n").hexdigest()
    sheet = (CASES / "hunspell/sheet.toml").read_text() + f'lexicon_hash = "{stated}"\n'
    status, verdict = verify("a.toml", sheet, "--lexicon", CASES / "hunspell/list.dic")
    assert (status, [move["outcome"] for move in verdict["moves"]]) == (0, ["withdrawn", "played"])


def test_turkish_sheets(turnhall):
    done = turnhall("verify", CASES / "turkish/a.toml", CASES / "turkish/b.toml", "--json")
    assert [json.loads(line)["scores"] for line in done.stdout.splitlines()] == [[6, 0], [14, 0]]


def test_a_record_reads_its_list_by_its_own_tiles(verify, play_record):
    ruleset = load_ruleset("turkish.toml", {}, CASES / "turkish")
    record = record_json(play_record(ruleset, first_move))
    assert verify("a.json", record, "--lexicon", CASES / "turkish/words.txt")[0] == 0


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "cp866", "mac-cyrillic", "iso8859-5"])
def test_the_moves_tell_a_games_encoding(verify, encoding):
    assert verify("a.toml", SHEET.encode(encoding))[1]["scores"] == [32, 0]
    gcg = f"{PLAYERS}>a: ЗАБОР 8H ЗАБОР +32 32\n".encode(encoding)
    assert verify("a.gcg", gcg, "--game", "krestoslovitsa")[0] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "cp1254"])
def test_a_gcg_rack_is_read_in_the_games_alphabet(verify, encoding):
    gcg = f"{PLAYERS}>a: iikkaae 8H İKİ +6 6\n>b: ıışaaee -ış +0 0\n".encode(encoding)
    status, verdict = verify("a.gcg", gcg, "--game", CASES / "turkish/turkish.toml")
    assert (status, verdict["notices"], verdict["moves"][1]["move"]) == (0, [], "exchange IŞ")


def test_a_filler_rack_on_a_withdrawn_play_is_only_noted(verify):
    game = (CASES / "gcg-withdrawn-rack/game.gcg").read_text()
    status, verdict = verify("a.gcg", game)
    assert (status, verdict["scores"], verdict["skipped"]) == (0, [31, 0], ["the dictionary"])
    assert "The move is withdrawn" in verdict["notices"][0]
    wrong = verify("a.gcg", game.replace("AEIOUXZ", "AEIOUYZ"))[1]["error"]
    assert (wrong["move"], wrong["reason"]) == (4, "NOT_ON_RACK")


@pytest.mark.parametrize(
    ("moves", "hint"),
    [
        (">a: ÄCHSTUR 8G CHUT +22 22\n", "letters that the tiles lack: Ä."),
        (">a: ЗАБОР 8H ЗАБОР +32 32\n", "letters that the tiles lack: А Б З О Р."),
        ("#lexicon FRA20\n>a: KIW 8G KIWI +44 44\n", '"#lexicon FRA20"'),
        (">a: KIW 8G KIWI +44 44\n>b: OK G7 O. +11 11\n", "2 of its 2 placements differ"),
        ("#lexicon CSW21\n>a: KIW 8G KIWI +44 44\n>b: OK G7 O. +7 7\n", ""),
    ],
)
def test_a_game_with_other_tiles_gets_a_hint(verify, moves, hint):
    message = verify("a.gcg", PLAYERS + moves)[1]["error"]["message"]
    assert hint in message
    assert ("--game" in message) == bool(hint)


def test_a_gcg_files_notices_are_bounded(verify):
    notices = verify("a.gcg", PLAYERS + ">a: - +0 0\n" * 5000)[1]["notices"]
    assert notices[50:] == ["and 4,949 more notices."]


@pytest.mark.parametrize("command", ["verify", "analyse"])
def test_a_file_of_no_records_is_given_up(turnhall, tmp_path, command):
    (tmp_path / "a.jsonl").write_text("{}\n" * 5_000_000)
    done = turnhall(command, tmp_path / "a.jsonl")
    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 21)
    assert "after line 1000, was not tried" in done.stderr


def test_the_records_among_many_bad_lines_are_all_verified(turnhall, tmp_path, line):
    (tmp_path / "a.jsonl").write_bytes((b"{}\n" * 600 + line + b"\n") * 3)
    done = turnhall("verify", tmp_path / "a.jsonl")
    assert (done.exit_code, done.stdout.count("valid")) == (2, 3)
    assert done.stderr.endswith("1,800 lines can't be read. The first 20 are shown.\n")


def test_a_line_that_is_cut_short_spoils_no_other(turnhall, tmp_path, line):
    (tmp_path / "a.jsonl").write_bytes(line + b"\n" + line[: line.index("Б".encode()) + 1])
    done = turnhall("verify", tmp_path / "a.jsonl")
    assert "line 1: valid" in done.stdout
    assert "line 2 is not text, or is damaged" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1251"])
def test_records_as_powershell_saves_them(turnhall, tmp_path, line, encoding):
    (tmp_path / "a.jsonl").write_bytes((f"{line.decode()}\r\n" * 2).encode(encoding))
    done = turnhall("verify", tmp_path / "a.jsonl")
    assert (done.exit_code, done.stdout.count(", Борис ")) == (0, 2)


def test_a_book_holds_sheets_as_notepad_saves_them(tmp_path):
    for name, move in (("a.toml", "a1-b1"), ("b.toml.txt", "a1-a2")):
        sheet = f'game = "dots"\r\nplayers = ["А", "Б"]\r\nmoves = ["{move}"]\r\n'
        (tmp_path / name).write_bytes(sheet.encode("utf-16"))
    (tmp_path / "notes.txt").write_text("not a game")
    assert len(read_book(tmp_path, None, load_ruleset("dots", {}, None), 2)) == 2


def test_a_command_gives_a_lists_notice_once():
    sheet = CASES / "hunspell/sheet.toml"
    done = run_cli("verify", sheet, sheet, "--lexicon", sheet.with_name("list.dic"), status=1)
    assert done.stderr.count("London") == 1


@pytest.mark.parametrize("apostrophe", "'’ʼ")
def test_any_apostrophe_is_the_tile_in_gcg(verify, tmp_path, apostrophe):
    rules = 'extends = "classic"\ntiles = "М2x4 С2x4 Я4x2 О1x10 \'10x1"\nwords = ["м’ясо"]\n'
    (tmp_path / "uk.toml").write_text(rules, "utf-8")
    gcg = f"{PLAYERS}>a: {apostrophe}мясооо 8H М{apostrophe}ЯСО +40 40\n"
    status, verdict = verify("a.gcg", gcg, "--game", tmp_path / "uk.toml")
    assert (status, verdict["notices"]) == (0, [])
