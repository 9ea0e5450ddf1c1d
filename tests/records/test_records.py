import json
import tomllib

import pytest
from google.protobuf import json_format

from turnhall.games.rulesets import load_ruleset
from turnhall.matches.audit import referee_record
from turnhall.matches.record import RecordedMove, parse_record, record_json
from turnhall.records.analysis import analyse_replayed
from turnhall.records.exports import files_beside, sheet_text
from turnhall.v1 import records_pb2


def first_move(state, random):
    return next(state.legal_moves())


@pytest.fixture
def dots(play_record):
    return play_record(load_ruleset("dots", {"size": "2x4"}, None), first_move)


@pytest.fixture(scope="module")
def own_words():
    rules = {"words": ["at", "ta", "tat"], "tiles": "A1x6 T2x6", "rack_size": 3}
    return load_ruleset("classic", rules, None)


@pytest.fixture
def words(play_record, own_words, tmp_path):
    for name, path in files_beside(own_words).items():
        (tmp_path / name).write_bytes(path.read_bytes())
    return play_record(own_words, first_move)


def changed(record, change):
    data = json.loads(record_json(record))
    change(data)
    return json.dumps(data)


def test_the_file_is_the_json_of_the_record_message(dots):
    message = json_format.Parse(record_json(dots), records_pb2.Record())
    for with_empty_fields in (True, False):
        text = json_format.MessageToJson(
            message,
            preserving_proto_field_name=True,
            always_print_fields_with_no_presence=with_empty_fields,
        )
        assert parse_record(text, "record") == dots


@pytest.mark.parametrize(
    ("change", "move", "reason"),
    [
        (lambda r: r["moves"][1].update(points=99), 2, "WRONG_SCORE"),
        (lambda r: r["moves"][1].update(seat=0), 2, "NOT_YOUR_TURN"),
        (lambda r: r["moves"][0].update(forfeit="crash"), 1, "WRONG_RESULT"),
        (lambda r: r["moves"][0].update(move="x"), 1, "BAD_NOTATION"),
        (lambda r: r.update(scores=[99, 0]), None, "WRONG_SCORE"),
        (lambda r: r.update(winners=[]), None, "WRONG_RESULT"),
        (lambda r: r.update(reason="resigned"), None, "WRONG_RESULT"),
        (lambda r: r.update(moves=[], scores=[0, 0]), None, "WRONG_RESULT"),
        (lambda r: r.update(key="ab" * 32), None, "WRONG_KEY"),
    ],
)
def test_tampering_is_found(verify, dots, words, change, move, reason):
    for record in (dots, words):
        assert verify("game.json", record_json(record))[0] == 0
        status, verdict = verify("game.json", changed(record, change))
        assert (status, verdict["error"]["move"], verdict["error"]["reason"]) == (1, move, reason)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(format=2, moves="new shape"), "format 2, and this Turnhall reads"),
        (lambda r: r.pop("format"), "not an exported record"),
        (lambda r: r.update(key="xyz"), "not hex"),
        (lambda r: r.update(players=["alone"]), "not 1"),
        (lambda r: r["ruleset"].update(game="chess"), 'unknown game "chess"'),
        (lambda r: r["ruleset"].update(options_json="[]"), "not a JSON object"),
        (lambda r: r["ruleset"].update(options_json='{"size": 1}'), "size"),
    ],
)
def test_an_unreadable_record(verify, dots, change, message):
    status, verdict = verify("game.json", changed(dots, change))
    assert status == 2
    assert "game.json" in verdict["error"]["message"]
    assert message in verdict["error"]["message"]


def test_endless_nesting_is_refused(verify):
    assert verify("game.json", '{"format": 1, "x": ' + "[" * 1_000_000)[0] == 2


def test_a_withheld_key_leaves_the_result_unchecked_and_says_so(verify, words):
    status, verdict = verify("game.json", changed(words, lambda r: r.update(key="")))
    assert status == 0
    assert "the final scores and winners" in verdict["skipped"]


def test_a_lexicon_is_found_beside_the_record_or_by_option(verify, words, tmp_path):
    [beside] = tmp_path.glob("lexicon-*.txt")
    beside.write_bytes(beside.read_bytes().replace(b"\n", b"\r\n"))
    assert verify("game.json", record_json(words))[0] == 0
    moved = beside.rename(tmp_path / "moved.txt")
    status, verdict = verify("game.json", record_json(words))
    assert status == 2
    assert f"{beside.name} is missing" in verdict["error"]["message"]
    assert verify("game.json", record_json(words), "--lexicon", moved)[0] == 0
    beside.write_text("AT\n")
    assert verify("game.json", record_json(words))[0] == 2


@pytest.mark.parametrize(
    ("game", "lexicon"), [("classic", "en-clean"), ("krestoslovitsa", "ru-nouns-clean")]
)
def test_a_built_in_lexicon_is_named_and_not_copied(verify, play_record, game, lexicon):
    ruleset = load_ruleset(game, {}, None)
    record = play_record(ruleset, lambda state, random: "pass")
    text = sheet_text(record, ruleset.files().__getitem__)
    sheet = tomllib.loads(text)
    assert (sheet["rules"]["lexicon"], sheet["lexicon_hash"]) == (lexicon, ruleset.lexicon.hash)
    assert files_beside(ruleset) == {}
    for name, content in (("game.toml", text), ("game.json", record_json(record))):
        status, verdict = verify(name, content)
        assert (status, verdict["game"], verdict["scores"]) == (0, game, record.scores)


def test_a_forfeit_is_resign_with_its_cause_in_a_comment(dots):
    dots.match = 'm\ngame = "x"'
    dots.moves[1:] = [RecordedMove(1, "resign", forfeit="timeout")]
    text = sheet_text(dots, {}.__getitem__)
    assert '"resign",  # forfeit: timeout\n' in text
    assert tomllib.loads(text)["moves"] == ["a1-b1", "resign"]


def test_a_record_is_analysed_alike_by_the_library_and_the_command(turnhall, dots, tmp_path):
    (tmp_path / "game.json").write_bytes(record_json(dots))
    printed = json.loads(turnhall("analyse", tmp_path / "game.json", "--json").stdout)
    replayed = referee_record(dots, {}.__getitem__)
    losses = [analysis.loss for analysis in analyse_replayed(replayed)]
    assert [move["loss"] for move in printed["moves"]] == losses
    assert any(losses)
