"""Both games and a replay, in the other browser engine."""

import os
import shutil

import pytest

from tests.web.firefox import running_firefox
from tests.web.test_playing import word_game


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("no Firefox on PATH. Install it, on Debian with `apt install firefox-esr`.")
    with running_firefox(program, tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


@pytest.fixture
def firefox(running):
    running.errors.clear()
    yield running
    assert running.errors == []


def test_dots_is_played_to_its_end(site, firefox):
    game = site.friendly(size="2x2")
    game.play(0, "a1-b1")
    firefox.open(site.url + game.link(1))
    firefox.await_text("#status", "Your turn")
    firefox.press(firefox.middle("[aria-label=a1-a2]"))
    game.play(0, "b1-b2")
    firefox.await_text("#moves", "b1-b2")
    firefox.press(firefox.middle("[aria-label=a2-b2]"), pointer="mouse")
    firefox.await_text("#status", "Player 2 wins")


def test_a_word_is_dragged_tapped_and_typed_on_a_phones_screen(site, firefox):
    game = word_game(site, least=3)
    firefox.open(site.url + game.link(0))
    firefox.await_text("#status", "Your turn")
    board = firefox.box(".surface")

    def square(column, row):
        side = board["width"] / 15
        return board["x"] + (column - 0.5) * side, board["y"] + (row - 0.5) * side

    firefox.press(firefox.middle("#seat [aria-label=A]"), square(3, 3))
    firefox.press(square(3, 3), square(8, 8))
    firefox.press(firefox.middle("#seat [aria-label=blank]"))
    firefox.press(firefox.middle("dialog .rack-tile"))
    firefox.await_text("#seat-message", "8H Aa would score +1")
    firefox.type("a")
    firefox.await_text("#seat-message", "8H AaA would score +2")
    assert firefox.box("#seat-message")["bottom"] <= 720
    firefox.press(firefox.middle(".actions .primary"))
    firefox.await_text("#moves", "8H AaA")
    assert list(game.seen_by(0).scores) == [2, 0]


def test_a_replay_steps_and_plays(site, firefox):
    match_id = site.played(options='{"size": "3x3"}') + "-0"
    firefox.open(f"{site.url}/matches/{match_id}", 1280, 800)
    firefox.await_text("#position", "12 / 12")
    firefox.type("Home", *["ArrowRight"] * 11)
    firefox.await_text("#position", "11 / 12")
    assert firefox.evaluate("document.querySelectorAll('#board .line').length") == 11
    firefox.press(firefox.middle("#play"), pointer="mouse")
    firefox.await_text("#position", "12 / 12")
