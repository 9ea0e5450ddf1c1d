import json
import os
import subprocess
import sys

import pytest

from turnhall.bots import BOT_MARKER
from turnhall.bots.messages import start_line, turn_line
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall.sdk import Refusal, Turn

DOTS = load_ruleset("dots", {"size": "2x3"}, None)


def position(*moves, ruleset=DOTS, deal=None):
    state, rulings = ruleset.start(2, deal or Deal()), []
    for move in moves:
        state, ruling = state.play(state.to_move, move)
        rulings.append(ruling)
    return state, rulings


def start(ruleset=DOTS):
    return start_line("m1", ruleset, 0, 2, Clock(1000), str)


def turn(*moves, told=0, seed=5):
    state, rulings = position(*moves)
    return turn_line(DOTS, state, 1000, seed, rulings[told:], 0)


def run_python(code, lines=(), as_bot=True):
    environment = os.environ | {BOT_MARKER: "1" if as_bot else "", "PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        [sys.executable, "-c", code], input=b"".join(lines), capture_output=True, env=environment
    )
    return done.stdout.decode().splitlines(), done.stderr.decode()


def test_a_turn_scores_moves_and_looks_ahead():
    asked = Turn.from_state(DOTS, position("a1-b1", "a1-a2", "a2-b2")[0])
    assert (asked.seat, asked.scores) == (1, (0, 0))
    assert asked.legal_moves() == ["b1-c1", "b1-b2", "c1-c2", "b2-c2"]
    assert [asked.points(move) for move in asked.legal_moves()] == [0, 1, 0, 0]
    assert asked.after("b1-b2", "b1-c1", "c1-c2", "b2-c2").outcome.scores == (0, 2)
    assert len(asked.legal_moves()) == 4
    assert 0 < asked.time_left_ms() < 1000
    with pytest.raises(Refusal) as refusal:
        asked.points("a1-b1")
    assert refusal.value.reason == "LINE_TAKEN"


def test_a_word_turn_scores_as_the_referee_and_hides_the_other_rack():
    ruleset = load_ruleset("krestoslovitsa", {"words": ["забор", "бор"], "board": "plain"}, None)
    state, _ = position(ruleset=ruleset, deal=Deal(draws="ААБЗОПР ЕМЛКООТ"))
    asked = Turn.from_state(ruleset, state)
    assert asked.points("8H ЗАБОР") == 5 + 1 + 3 + 1 + 1 + 10
    assert {"8H ЗАБОР", "8H БОР", "pass"} <= set(asked.legal_moves())
    assert "К" not in asked.state.holdings()[1]


def test_random_follows_the_seed():
    def draw(seed):
        return Turn.from_state(DOTS, position()[0], seed=seed).random.random()

    assert draw(1) == draw(1) != draw(2)


def test_run_keeps_each_games_moves_and_one_ruleset_and_ignores_the_unknown():
    code = """
from turnhall.sdk import run
turns = []
def choose(turn):
    turns.append(turn)
    return "a1-b1"
run(choose, on_start=lambda match: print("start", match.id, match.clock["move_time_ms"]))
print([[move.move for move in turn.moves] for turn in turns], len({id(t.ruleset) for t in turns}))
"""
    lines = [start(), turn(), b"\n", b'{"news": 1}\n', turn("a1-b1", "b1-c1")]
    lines += [turn("a1-b1", "b1-c1", "a1-a2", "c1-c2", told=2), b'{"end": {}}\n', start(), turn()]
    answers, log = run_python(code, lines)
    assert answers == ["ready", "a1-b1", "a1-b1", "a1-b1", "ready", "a1-b1"]
    games = [[], ["a1-b1", "b1-c1"], ["a1-b1", "b1-c1", "a1-a2", "c1-c2"], []]
    assert log.splitlines() == ["start m1 1000", "start m1 1000", f"{games} 1"]


def test_stray_output_goes_to_the_log_and_no_child_eats_the_input():
    code = """
import ctypes, os, sys
print("before")
from turnhall.sdk import run
print("at import", flush=True)
def choose(turn):
    print("in choose")
    ctypes.CDLL(None).write(1, b"from C\\n", 7)
    os.system("echo from a child; cat")
    return "a1-b1"
run(choose)
"""
    answers, log = run_python(code, [start(), turn(), b" " * 20_000, turn()])
    assert answers == ["ready", "a1-b1", "a1-b1"]
    assert log.splitlines()[:5] == ["before", "at import", "in choose", "from C", "from a child"]


def test_a_program_that_is_no_bot_keeps_its_output():
    assert run_python("import turnhall.sdk; print(input())", [b"mine\n"], False) == (["mine"], "")


def test_a_bots_child_keeps_its_output():
    code = """
import subprocess, sys, turnhall.sdk
print(subprocess.check_output([sys.executable, "-c", "import turnhall.sdk; print(7)"]))
"""
    assert run_python(code) == ([], "b'7\\n'\n")


@pytest.mark.parametrize("returned, message", [("None", "as a str"), ("'a\\nb'", "on one line")])
def test_what_is_no_move_is_never_sent(returned, message):
    code = f"from turnhall.sdk import run; run(lambda turn: {returned})"
    answers, log = run_python(code, [start(), turn()])
    assert answers == ["ready"]
    assert message in log


def test_a_dots_bot_loads_nothing_heavy():
    code = """
import json, sys
from turnhall.house.__main__ import main
main(["greedy"])
print(json.dumps(list(sys.modules)))
"""
    answers, log = run_python(code, [start(), turn("a1-b1", "a1-a2", "a2-b2")])
    assert answers == ["ready", "b1-b2"]
    heavy = {"numpy", "grpc", "redis", "celery", "google.protobuf", "turnhall.games.words"}
    assert heavy.isdisjoint(json.loads(log))
