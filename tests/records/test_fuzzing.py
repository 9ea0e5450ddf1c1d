"""Damaged files get a verdict or an `InputError`, and never any other exception."""

from pathlib import Path
from random import Random

import pytest

from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.record import record_json
from turnhall.matches.verdict import move_lines, summary, verdict_json
from turnhall.records.exports import files_beside
from turnhall.records.game_files import NO_OVERRIDES, replay_file

SHEETS = Path(__file__).parent / "sheets"
ROUNDS = 500
GCG = """#player1 a Ann
#player2 b Bo
>a: ACEHNOT 8G CAT +10 10
>b: ?DEIRSZ H7 Z(A)p +11 11
>b: ?DEIRSZ -- -11 0
>a: EHNO -4 +0 10
>b: S 8J S +6 6
>b: (challenge) +5 11
>a: E (time) -10 0
>b: (EH) +10 21
"""
SPLINTERS = [
    *(text.encode() for text in "\"'[]{}()=,.:#>?_-+ \n\\0ЁßİŉZ"),
    *(b"\xff", b"\0", b"-1", b"9" * 30, b"true", b"null", b"1.5", b"[]", b"{}", b'""', b"\\ud800"),
]


def damaged(content, random):
    for _ in range(random.randint(1, 2)):
        at, source = random.randrange(len(content)), random.randrange(len(content))
        inserted = random.choice([random.choice(SPLINTERS), content[source : source + 8], b""])
        content = content[:at] + inserted + content[at + random.choice([0, 1, 1, 4]) :]
    return content


def fuzz(path, content):
    random, endings = Random(path.name), set()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, random))
        try:
            verdict = replay_file(path, NO_OVERRIDES, with_positions=False).verdict
        except InputError as error:
            assert path.name in str(error)
            endings.add("unreadable")
        else:
            assert len(list(move_lines(verdict))) >= len(verdict_json(verdict)["moves"])
            endings.add("invalid" if summary(verdict).startswith("INVALID") else "valid")
    return endings


@pytest.mark.parametrize("name", ["dots-worked-game", "words-redeem", "words-going-out"])
def test_sheets(tmp_path, name):
    content = (SHEETS / f"{name}.toml").read_bytes()
    assert fuzz(tmp_path / f"{name}.toml", content) == {"valid", "invalid", "unreadable"}


def test_gcg(tmp_path):
    assert fuzz(tmp_path / "game.gcg", GCG.encode()) == {"valid", "invalid", "unreadable"}


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("dots", {"size": "3x3"}),
        ("classic", {"words": ["at"], "tiles": "A1x4 T1x4", "rack_size": 2}),
    ],
)
def test_records(tmp_path, play_record, game, rules):
    ruleset = load_ruleset(game, rules, None)
    for name, path in files_beside(ruleset).items():
        (tmp_path / name).write_bytes(path.read_bytes())
    record = play_record(ruleset, lambda state, random: next(state.legal_moves()))
    assert fuzz(tmp_path / "game.json", record_json(record)) == {"valid", "invalid", "unreadable"}
