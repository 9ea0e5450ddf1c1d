import json
import re

import pytest

WORDS = ("krestoslovitsa", "--rule", 'words=["забор", "ом"]')
SMALL = ("--rule", "size=2x2")


def moves_of(done):
    return [move["move"] for move in json.loads(done.stdout)["moves"]]


def test_the_board_is_drawn_after_each_move_and_points_are_itemised(turnhall):
    printed = turnhall("play", "dots", "house:random", "house:random", *SMALL).stdout
    assert printed.count("   a   b\n") == 5
    assert re.search(r"Move 4, .*1 for box a1 \(D3\)  \[house:random \(2\)\]", printed)
    assert "house:random (2) wins (board full, D7)." in printed


def test_a_seed_repeats_a_game(turnhall):
    command = ("play", "dots", "house:random", "house:greedy", "--json", "--openings", 4)
    first = turnhall(*command)
    seed = json.loads(first.stdout)["seed"]
    assert moves_of(turnhall(*command, "--seed", seed)) == moves_of(first)
    assert moves_of(turnhall(*command, "--seed", seed + 1)) != moves_of(first)


def test_a_human_tries_again_after_a_refusal(turnhall):
    typed = "a1-b2\n\n\udcff\nA1 - B1\r\na1-b1\na1-a2\nb1-b2\na2-b2\n"
    done = turnhall("play", "dots", "human", "human", *SMALL, "--json", typed=typed)
    assert moves_of(done) == ["a1-b1", "a1-a2", "b1-b2", "a2-b2"]
    refusals = re.findall(r"Refused \((.*?)\)", done.stderr)
    assert refusals == ["NOT_A_LINE, D1", "BAD_NOTATION, G1", "LINE_TAKEN, D2"]


def test_the_end_of_input_resigns(turnhall):
    result = json.loads(turnhall("play", "dots", "human", "house:random", "--json").stdout)
    assert (result["winners"], result["reason"]) == ([1], "resigned")


def test_a_human_sees_only_their_own_rack(turnhall, tmp_path):
    (tmp_path / "swap.py").write_text(
        "from turnhall.sdk import run\nrun(lambda turn: 'exchange ' + turn.view['rack'])"
    )
    command = ("play", *WORDS, "swap.py", "human", "--out", "game.toml")
    printed = turnhall(*command, typed="pass\npass\n").stdout
    assert "Move 1, exchange 7: exchanged (W6)  [swap]" in printed
    (rack,) = set(re.findall(r"Rack: (.*)", printed))
    draws = re.search(r'draws = "(.*)"', (tmp_path / "game.toml").read_text())[1].replace(" ", "")
    assert sorted(tile[0] for tile in rack.split()) == sorted(draws[7:14])


def test_a_forfeit_is_explained_and_the_protocol_shown(turnhall, tmp_path):
    (tmp_path / "mine.py").write_text("import time\nprint('ready', flush=True)\ntime.sleep(99)")
    command = ("play", "dots", "mine.py", "house:random", "--move-time-ms", 50, "--protocol")
    printed = turnhall(*command).stdout
    assert "mine forfeits at move 1 (timeout): no answer in 50 ms." in printed
    assert re.search(r'mine > \{"start".*\nmine < ready\n', printed)


@pytest.mark.parametrize("file", ["game.toml", "game.json"])
def test_a_saved_game_verifies_to_the_same_result(turnhall, tmp_path, file):
    bots = ["house:greedy", "house:random", "house:greedy"]
    command = ("play", *WORDS, *bots, "--rule", "order=draw", "--json", "--out", file)
    played = json.loads(turnhall(*command).stdout)
    verified = json.loads(turnhall("verify", file, "--json").stdout)
    assert verified["finished"]
    assert (verified["scores"], verified["winners"]) == (played["scores"], played["winners"])
    assert len(verified["moves"]) == len(played["moves"])


def test_a_draw_is_replayed_with_the_seats_swapped(turnhall):
    drawn = "a1-b1\na1-a2\na2-b2\nb1-c1\nb1-b2\nc1-c2\nb2-c2\n"
    rules = ("--rule", "size=2x3", "--rule", "tie=replay")
    done = turnhall("play", "dots", "human", "human", *rules, "--json", typed=drawn)
    assert "human (1) and human (2) draw" in done.stderr
    assert json.loads(done.stdout)["players"] == ["human (2)", "human (1)"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["dots", "human"], "for 2 players"),
        (["dots", "human", "gone.py"], "gone.py: no such file"),
        (["dots", "human", "wordy.py"], "doesn't play dots"),
        (["dots", "human", "human", "--out", "game.txt"], ".toml for a sheet"),
        (["dots", "human", "human", "--out", "game.gcg"], "two-player classic"),
        (["dots", "human", "human", "--out", "no/game.toml"], "there is no folder"),
        (["dots", "human", "human", "--increment-ms", "5"], "--bank-ms"),
    ],
)
def test_bad_use_is_refused_before_the_game(turnhall, tmp_path, arguments, message):
    (tmp_path / "wordy.py").write_text("# turnhall: games = classic")
    done = turnhall("play", *arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_classic_game_is_saved_as_gcg(turnhall):
    command = ("play", "classic", "house:greedy", "house:greedy", "--json", "--out", "game.gcg")
    played = json.loads(turnhall(*command).stdout)
    assert json.loads(turnhall("verify", "game.gcg", "--json").stdout)["scores"] == played["scores"]
