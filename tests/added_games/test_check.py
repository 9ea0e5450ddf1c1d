"""Each check of `turnhall game check`, proved by a game that is broken in that way."""

import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.support.added_games import OUTSIDE_GAME, games_from, install
from tests.support.processes import run_cli
from turnhall.authoring import check_game
from turnhall.authoring.promises import Promise


@pytest.mark.parametrize(
    ("game", "promise", "detail"),
    [
        ("shared", Promise.UNCHANGED, "a list in the class"),
        ("own-dice", Promise.REPLAY, "not from `random`"),
        ("set-order", Promise.REPLAY, "in another process"),
        ("fussy", Promise.LEGAL, "is a legal move, and was refused: not now."),
        ("unsendable", Promise.LEGAL, "no bot could send the move 'up #1'"),
        ("endless", Promise.ENDS, "had not ended by their own rules after 30 moves"),
        ("stuck", Promise.RUNS, "has no moves"),
        ("raises", Promise.RUNS, "in play: self.total //= 0"),
        ("undeclared-dice", Promise.RUNS, "has_chance = True"),
        ("shadows", Promise.RUNS, "self.moves"),
        ("fractions", Promise.RUNS, "a whole number for each seat"),
        ("off-the-board", Promise.RUNS, "is off the board"),
        ("wins-list", Promise.RUNS, "win takes seats from 0 to 1"),
        ("ends-seat", Promise.RUNS, "call win(seat)"),
        ("no-moves", Promise.RUNS, "Return a list from moves()"),
        ("no-text", Promise.RUNS, "text() must return a str"),
        ("no-board", Promise.RUNS, "picture() must return a Board"),
        ("by-number", Promise.RUNS, "self.bids would reach a bot as something else"),
        ("an-object", Promise.RUNS, "self.bids holds an object"),
        ("by-dict", Promise.RUNS, "an item for each seat"),
        ("bad-house-bot", Promise.BOTS, "house:strong would forfeit"),
        ("says-the-next-card", Promise.SECRETS, "shows the hidden deck[-1]"),
        ("sets", Promise.BOTS, "Sets, tuples"),
        ("peeks", Promise.BOTS, "rest on a secret"),
        ("copies-a-card", Promise.SECRETS, "the view's last shows the last mover's secret"),
        ("names-the-card", Promise.SECRETS, 'word 2 of the public move "Bury ..."'),
        ("says-the-card", Promise.SECRETS, 'word 2 of the public note "kept ..."'),
        ("hides-nothing", Promise.SECRETS, "the view's hands"),
    ],
)
def test_a_mistake_is_found(samples, game, promise, detail):
    report = check_game(game, games=40)
    assert (report.passed, report.promise) == (False, promise), report.text
    assert detail in report.detail and report.example


@pytest.mark.parametrize("game", ["count", "cards", "fingers", "means-to-copy"])
def test_a_sound_game_passes(samples, game):
    report = check_game(game, games=60)
    assert (report.passed, report.games) == (True, 60), report.text
    assert "Everyone sees" not in report.text


def test_a_deck_that_nobody_has_hidden_is_noted(samples):
    assert "Note: Everyone sees deck" in check_game("open-deck", games=10).text


@pytest.mark.parametrize(("game", "detail"), [("comma", "['hands']"), ("init", "start(self)")])
def test_a_slip_in_the_class_is_named(samples, game, detail):
    report = check_game(game)
    assert report.promise == Promise.LOADS and detail in report.detail


def test_the_starter_outlives_a_guess_that_the_rules_reject(samples, tmp_path):
    run_cli("bot", "new", tmp_path / "mine", "--game", "no-twins")
    run_cli("bot", "check", tmp_path / "mine", "--move-time-ms", 20_000)


@pytest.mark.parametrize("game", ["spins", "sleeps"])
def test_a_call_that_hangs_is_stopped_and_shown(samples, game):
    env = {"TURNHALL_LIMIT_GAME_CALL_SECONDS": "1"}
    report = json.loads(run_cli("game", "check", game, "--json", status=1, env=env).stdout)
    assert report["promise"] == Promise.ENDS and "sample_games.py, line" in report["detail"]


def test_the_game_that_it_prints_is_a_sheet_that_fails_alike(samples, tmp_path):
    printed = run_cli("game", "check", "raises", status=1).stdout
    (sheet := tmp_path / "game.toml").write_text(printed.partition("`turnhall verify`:")[2])
    assert "ZeroDivisionError" in run_cli("verify", sheet, status=2).stderr


def changes_in_place(play):
    def broken(state, seat, move):
        after, ruling = play(state, seat, move)
        state.die += 1
        return after, ruling

    return broken


def takes_any_seat(play):
    return lambda state, seat, move: play(state, state.to_move, move)


def takes_any_move(play):
    return lambda state, seat, move: play(state, seat, move if move == "resign" else "keep")


def refuses_to_flip(play):
    return lambda state, seat, move: play(state, seat, move.replace("flip", "flop"))


def forgets_its_lines(play):
    def broken(state, seat, move):
        after, ruling = play(state, seat, move)
        return after, replace(ruling, lines=())

    return broken


@pytest.mark.parametrize(
    ("mistake", "promise"),
    [
        (lambda play: play, ""),
        (changes_in_place, Promise.UNCHANGED),
        (takes_any_seat, Promise.REFUSES),
        (takes_any_move, Promise.REFUSES),
        (refuses_to_flip, Promise.LEGAL),
        (forgets_its_lines, Promise.SCORES),
    ],
)
def test_a_game_on_the_full_interface_is_checked_too(monkeypatch, mistake, promise):
    with games_from(OUTSIDE_GAME):
        from turnhall_dice import DiceState

        monkeypatch.setattr(DiceState, "play", mistake(DiceState.play))
        assert check_game("dice", games=8).promise == promise


@pytest.mark.parametrize("game", ["dots", "words"])
def test_the_built_in_games_pass(game):
    assert "passes the check" in run_cli("game", "check", game, "--games", 4).stdout


@pytest.mark.parametrize("name", ["my-game", "queue"])
def test_a_new_game_installs_and_passes_its_own_tests(tmp_path, name):
    made = json.loads(run_cli("game", "new", tmp_path / name, "--json").stdout)
    with games_from(install(tmp_path / "site", made["folder"])):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", made["folder"]]
        assert "2 passed" in subprocess.run(command, capture_output=True, text=True).stdout
        run_cli("play", name, "house:greedy", "house:random")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("My Game", "small Latin letters"),
        ("classic", "taken by Krestoslovitsa"),
        ("seed", "a key of the bot protocol"),
        ("openspiel", "Choose another"),
    ],
)
def test_a_name_that_cannot_work_is_refused(tmp_path, name, message):
    assert message in run_cli("game", "new", name, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
