"""A game from another package, which has no web files and no rules text."""

import pytest
from playwright.sync_api import expect

from tests.support.added_games import OUTSIDE_GAME
from tests.support.hall import running_hall
from tests.web.published import assert_stands_alone, export
from tests.web.running import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(OUTSIDE_GAME))
        with running_hall(tmp_path_factory.mktemp("hall"), workers=1) as hall:
            yield Site(hall)


def test_a_game_with_no_web_files_is_offered_and_played_by_typing(site, open_page):
    page = open_page("/play")
    page.get_by_label("Keep or Flip").check()
    expect(page.get_by_label("Board, in dots")).to_be_hidden()
    page.get_by_label("Opponent").first.select_option("house:random")
    page.get_by_role("button", name="Start the game").click()
    for turn in range(3):
        expect(page.locator("#moves li")).to_have_count(2 * turn)
        expect(page.get_by_label("A move in notation")).to_have_value("")
        page.get_by_label("A move in notation").fill("keep")
        page.get_by_role("button", name="Send").click()
    expect(page.locator("#status")).to_contain_text("all rolled")
    expect(page.locator("#moves li")).to_have_count(6)
    expect(page.locator("#players")).to_contain_text("random")
    assert page.locator("#table .crumbs a").get_attribute("href") == "/rules"
    assert [site.get(path).status_code for path in ("/rules/dice", "/print/dice")] == [404, 404]


def test_a_game_with_no_web_files_replays_from_a_folder(site, open_page, tmp_path):
    cup = site.played("house:random", "house:random", game="dice")
    export(site, cup, tmp_path)
    assert_stands_alone(tmp_path)
    page = open_page((tmp_path / f"html/{cup}/matches/{cup}-0.html").as_uri())
    expect(page.locator("#moves li")).to_have_count(6)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("5 / 6")


def test_a_game_with_no_web_files_is_followed_on_the_screen(site, open_page):
    cup = site.hall.create(["house:random"] * 2, game="dice", games=1_000_000, pace_ms=300)
    page = open_page(f"/tournaments/{cup}/screen")
    expect(page.locator("#last-move")).to_contain_text("6. ")
    expect(page.locator("#live-board")).to_contain_text("The die shows")
    page.close()
    site.hall.change(cup, "cancel")
