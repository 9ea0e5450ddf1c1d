"""The packages in examples/games, installed, through all that a game gets."""

import ast
import json
from random import Random

import pytest
from pettingzoo.test import api_test, seed_test

from tests.added_games.bots import CLOCK, FIRST_LEGAL, connected
from tests.support.added_games import EXAMPLES
from tests.support.hall import running_hall
from tests.support.processes import run_cli, wait_for
from turnhall.authoring import check_game, play_moves
from turnhall.envs.any_game import env
from turnhall.v1 import records_pb2, referee_pb2

pytestmark = pytest.mark.usefixtures("examples")


@pytest.fixture(scope="module")
def hall(examples, tmp_path_factory):
    with running_hall(tmp_path_factory.mktemp("hall"), workers=1) as hall:
        yield hall


def test_connect_four_is_one_short_file_on_the_kit_alone():
    [source] = [path.read_text() for path in EXAMPLES[0].glob("*.py")]
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    assert [node.module for node in imports] == ["turnhall.gamekit"]
    assert len(source.splitlines()) <= 80


@pytest.mark.parametrize(
    ("moves", "winners"),
    [
        ("1212121", (0,)),
        ("71727364", (1,)),
        ("12234334544", (0,)),
        ("76654554344", (0,)),
        ("11223371", None),
    ],
)
def test_connect_fours_lines(moves, winners):
    outcome = play_moves("connect4", moves).outcome
    assert (outcome and outcome.winners) == winners


@pytest.mark.parametrize(("bid", "scores"), [("2x5", (1, 0)), ("2x6", (0, 1))])
def test_in_liars_dice_whoever_is_wrong_loses_a_die(bid, scores):
    outcome = play_moves("liars-dice", [bid, "call"], {"dice": 1}, draws="5 5").outcome
    assert outcome.scores == scores


@pytest.mark.parametrize("game", ["connect4", "liars-dice"])
def test_they_pass_the_check(game):
    report = check_game(game, games=25)
    assert report.passed and not report.notices, report.text


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("game", "seats"), [("connect4", 0), ("liars-dice", 3)])
def test_pettingzoos_own_checks(game, seats, capsys):
    api_test(env(game, seats), num_cycles=200)
    seed_test(lambda: env(game, seats), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


def test_an_action_is_a_column_and_the_winner_is_rewarded():
    game = env("connect4", width=5)
    game.reset()
    assert game.unwrapped.encoding.moves == list("12345")
    seen = set()
    for action in (0, 1, 0, 1, 0, 1, 0):
        seen.add(game.observe("player_0")["observation"].tobytes())
        game.step(action)
    assert (len(seen), game.rewards) == (7, {"player_0": 1, "player_1": -1})


@pytest.mark.parametrize("format", ["swiss", "double-elimination", "gauntlet"])
def test_connect_four_is_played_in_any_format_and_rated(hall, format):
    cup = hall.create(["house:random"] * 4, "connect4", format=format, clock=CLOCK, openings=2)
    rows = hall.finish(cup).standings.rows
    assert all(row.played and not row.forfeits for row in rows)
    assert "connect4" in hall.cli("leaderboard", "connect4").stdout


def test_six_play_liars_dice_with_a_sandboxed_bot_and_a_dropout_and_it_verifies(hall, tmp_path):
    (tmp_path / "first.py").write_text(FIRST_LEGAL)
    (tmp_path / "bad.py").write_text(FIRST_LEGAL.replace('message["turn"]["legal"][0]', '"0x0"'))
    house = ", ".join(f'{{name = "{name}", bot = "house:random"}}' for name in "abcd")
    (tmp_path / "cup.toml").write_text(
        f'game = "liars-dice"\nseats = 6\nmove_time_ms = 20000\n'
        f'bots = ["first.py", "bad.py", {house}]\n'
    )
    out = tmp_path / "out"
    result = json.loads(hall.cli("run", tmp_path / "cup.toml", "--json", "--out", out).stdout)
    forfeits = {row["name"]: sum(row["forfeits"].values()) for row in result["standings"]}
    assert forfeits.pop("bad") > 0 and not any(forfeits.values())
    hall.cli("tournament", "export", result["id"], "--format", "sheets", "--out", out)
    sheets = list(out.rglob("0*.toml"))
    assert len(sheets) == 6
    run_cli("verify", *sheets)


def test_a_remote_bot_and_a_comparison(hall, tmp_path):
    with connected(hall, tmp_path, "connect4") as reference:
        rows = hall.finish(hall.create([reference, "house:random"], "connect4", clock=CLOCK))
    assert [(row.played, dict(row.forfeits)) for row in rows.standings.rows] == 2 * [(2, {})]
    compared = hall.cli("compare", "connect4", "house:greedy", "house:random", "--max-games", 4)
    assert "in 4 games" in compared.stdout


def test_a_person_plays_in_the_terminal_on_a_hall_and_sees_only_their_dice(hall, tmp_path):
    (bot := tmp_path / "caller.py").write_text("# turnhall: games = liars-dice" + FIRST_LEGAL)
    hall.cli("bot", "submit", bot)
    rules = ("--rule", "dice=1", "--move-time-ms", 20_000)
    shown = hall.cli(
        "play", "liars-dice", "human", "admin/caller", *rules, input="9x9\n1x1\n"
    ).stdout
    before, after = shown.split("Refused (ILLEGAL_MOVE, G5)")
    assert "Legal moves: 1x1, 1x2" in before and "seat 1:   ?" in before
    assert "Move 2, call" in after and "out of dice" in after


def test_the_referee_shows_each_caller_only_their_own_dice_until_the_end(hall):
    referee = hall.client().referee
    ruleset = records_pb2.Ruleset(name="liars-dice", options_json='{"dice": 1}')
    created = referee.CreateMatch(referee_pb2.CreateMatchRequest(ruleset=ruleset, seats=[{}, {}]))

    def asked(seat, **more):
        token = "" if seat is None else created.seat_tokens[seat]
        return {"match_id": created.match_id, "seat_token": token, **more}

    def seen_by(seat):
        return referee.GetMatch(referee_pb2.GetMatchRequest(**asked(seat))).match

    def faces(seat):
        marks = {mark.place: mark.value for mark in seen_by(seat).first_marks}
        return [bool(json.loads(marks[f"2,{row}"])[2]) for row in (0, 1)]

    assert [faces(seat) for seat in (0, 1, None)] == [[True, False], [False, True], [False, False]]
    assert [len(seen_by(seat).legal) for seat in (0, 1, None)] == [12, 0, 0]
    referee.SubmitMove(referee_pb2.SubmitMoveRequest(**asked(0, move={"notation": "1x6"})))
    call = asked(1, move={"notation": "call"})
    preview = referee.PreviewMove(referee_pb2.PreviewMoveRequest(**call))
    legal = records_pb2.Ruling(number=2, seat=1, move="call", outcome="legal")
    assert preview == referee_pb2.PreviewMoveResponse(ruling=legal)
    referee.SubmitMove(referee_pb2.SubmitMoveRequest(**call))
    wait_for(lambda: faces(None) == [True, True], "the dice to be shown")


def test_connect_four_agrees_with_openspiels():
    random = Random(0)
    for _ in range(200):
        ours, theirs = play_moves("connect4", ""), play_moves("openspiel:connect_four", "")
        while theirs.outcome is None:
            move = random.choice(list(theirs.legal_moves()))
            theirs = theirs.play(theirs.to_move, move)[0]
            ours = ours.play(ours.to_move, str(int(move[1]) + 1))[0]
        assert ours.outcome.winners == theirs.outcome.winners
