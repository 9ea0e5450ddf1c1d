"""The protocol's lines against its schema, answers of every shape, and the clock's arithmetic."""

import json
import random

import pytest
from google.protobuf import json_format

from turnhall.bots import messages
from turnhall.gamekit import BadNotation, Deal, Refusal
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import UNLIMITED_MS, Clock
from turnhall.v1.bot_protocol_pb2 import BotMessage, Move

SYLLABLES = [a + b for a in "АЕИОУНТС" for b in "АЕИОУНТСРКЛМ"]
PIECES = 'a1 b1 - 2B B2 ОН он . ? ; redeem exchange pass ² ٣ İ ß \0 { " #'
KEYS = "line resign placement exchange pass accept square down word redeem tiles"
RULES = {
    "dots": ("dots", {"size": "3x3"}),
    "words": (
        "krestoslovitsa",
        {"words": SYLLABLES, "checking": "challenge", "board": ["..."] * 3},
    ),
}


@pytest.fixture(scope="module", params=RULES)
def ruleset(request):
    return load_ruleset(*RULES[request.param], None)


@pytest.fixture(scope="module")
def dots():
    return load_ruleset("dots", {}, None)


def lines_of_a_game(ruleset):
    yield messages.start_line("m1", ruleset, 0, 2, Clock(), lambda name: f"/files/{name}.txt")
    state, rulings = ruleset.start(2, Deal(b"key")), []
    while state.outcome is None:
        yield messages.turn_line(ruleset, state, UNLIMITED_MS, 2**31 - 1, rulings[-2:], 20)
        state, ruling = state.play(state.to_move, next(state.legal_moves()))
        rulings.append(ruling)
    yield messages.end_line(state.outcome, 0, rulings)


def without_nulls(line):
    return json.loads(line, object_hook=lambda it: {k: v for k, v in it.items() if v is not None})


def test_every_line_is_the_schemas_json_with_every_field_present(ruleset):
    kinds = set()
    for line in lines_of_a_game(ruleset):
        assert line.index(b"\n") == len(line) - 1
        message = json_format.Parse(line, BotMessage())
        kinds.add(message.WhichOneof("kind"))
        expected = json_format.MessageToDict(
            message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
        # Only added games list their legal moves.
        assert expected.get("turn", {}).pop("legal", []) == []
        assert without_nulls(line) == expected
    assert kinds == {"start", "turn", "end"}


def test_seeds_are_31_bits_and_differ_by_seat_and_turn():
    seeds = [messages.turn_seed(secret, index) for secret in (b"a", b"b") for index in range(500)]
    assert len(set(seeds)) == 1000
    assert min(seeds) >= 0
    assert 2**30 < max(seeds) < 2**31


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (b"a1-b1", ("a1-b1", "")),
        (b" a1-b1 \r", ("a1-b1", "")),
        (b"\xef\xbb\xbfa1-b1", ("a1-b1", "")),
        (b"a1-b1 # one # two", ("a1-b1", "one # two")),
        (b"a1-b1 #\x1b[2J", ("a1-b1", "\ufffd[2J")),
        (("a1-b1 #" + "я" * 201).encode(), ("a1-b1", "я" * 200)),
        (b'{"notation": "a1-b1"} # so', ("a1-b1", "so")),
        (
            json_format.MessageToJson(Move(dots={"line": "a1-b1"}), indent=None).encode(),
            ("a1-b1", ""),
        ),
    ],
)
def test_an_answer_is_notation_or_json_with_an_optional_remark(dots, line, answer):
    assert messages.parse_answer(line, dots) == answer


@pytest.mark.parametrize(
    "line",
    [
        b"\xff",
        b"{",
        b"{}",
        b'{"notation": 5}',
        b'{"notation": "\\ud800"}',
        b'{"notation": 1e999}',
        b'{"dots": "a1-b1"}',
        b'{"words": {"pass": {}}}',
        b'{"notation": "a1-b1", "dots": {"line": "a1-a2"}}',
        b'{"dots":' * 8000,
    ],
    ids=lambda line: repr(line[:30]),
)
def test_other_json_is_no_move(dots, line):
    with pytest.raises(BadNotation):
        messages.parse_answer(line, dots)


def random_json(chance, depth):
    keys = KEYS.split()
    if depth and chance.random() < 0.7:
        return {
            key: random_json(chance, depth - 1) for key in chance.sample(keys, chance.randint(1, 2))
        }
    return chance.choice([None, True, 7, 1.5, "", "a1-b1", "B2", "ОН", [], ["B2"], [3], {}])


def test_no_line_raises_anything_but_a_refusal(ruleset):
    chance, state = random.Random(3), ruleset.start(2, Deal(b"key"))
    pieces = [
        *PIECES.split(),
        " ",
        "9" * 5000,
    ]
    accepted = 0
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        as_json = json.dumps({ruleset.game: random_json(chance, 2)})
        for line in (text.encode(), as_json.encode(), chance.randbytes(4)):
            try:
                state.play(0, messages.parse_answer(line, ruleset)[0])
                accepted += 1
            except Refusal as refusal:
                assert refusal.message
    assert accepted


@pytest.mark.parametrize(
    ("clock", "bank_left_ms", "allowance_ms"),
    [
        (Clock(1000), 0, 1000),
        (Clock(0, 5000), 700, 700),
        (Clock(1000, 5000), 4000, 1000),
        (Clock(1000, 5000), 0, 0),
        (Clock(), 0, UNLIMITED_MS),
        (Clock(0, UNLIMITED_MS, 5), UNLIMITED_MS + 5, UNLIMITED_MS),
    ],
)
def test_the_smaller_of_move_time_and_bank_binds(clock, bank_left_ms, allowance_ms):
    assert clock.allowance_ms(bank_left_ms) == allowance_ms


def test_a_bank_is_never_negative_and_exists_only_if_set():
    assert Clock(0, 5000, 100).bank_after(700, 200) == 600
    assert Clock(0, 5000, 100).bank_after(700, 740) == 100
    assert Clock(1000, 0, 100).bank_after(0, 200) == 0
