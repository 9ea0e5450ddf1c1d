"""Only a game that is moving looks live."""

import pytest
from playwright.sync_api import expect

from tests.web.running import Site


@pytest.fixture(scope="module")
def quiet_site(hall):
    """Other tests leave games in play in the shared one."""
    site = Site(hall)
    yield site
    site.stop()


def test_a_paused_games_board_goes_and_comes_back_with_play(quiet_site, open_page):
    hall = quiet_site.hall
    cup = hall.create(options='{"size": "26x26"}', pace_ms=200)
    pages = [open_page(quiet_site.url + path) for path in ("/", f"/tournaments/{cup}")]
    for change, boards in ((None, 1), ("pause", 0), ("resume", 1), ("cancel", 0)):
        if change:
            hall.change(cup, change)
        for page in pages:
            expect(page.locator("#featured .board")).to_have_count(boards)
    expect(pages[0].locator(".watching")).to_contain_text("No game is in play")


def test_a_finished_game_shows_its_result_and_then_goes(quiet_site, open_page):
    game = quiet_site.friendly()
    game.play(0, "a1-b1")
    page = open_page(quiet_site.url + "/live")
    expect(page.locator("#featured .line")).to_have_count(1)
    game.play(1, "resign")
    expect(page.locator("#featured .verdict")).to_contain_text("wins")
    expect(page.locator("#featured")).to_be_hidden()


def test_a_game_that_stands_still_says_so_and_is_not_featured(quiet_site):
    game = quiet_site.friendly()
    game.play(0, "a1-b1")
    assert f'data-live-match="{game.id}"' in quiet_site.get("/live").text
    with quiet_site.hall.later(3 * 3600):
        text = quiet_site.get("/live").text
    assert "last move 3 hours ago" in text and "data-live-match" not in text
    game.play(1, "resign")
