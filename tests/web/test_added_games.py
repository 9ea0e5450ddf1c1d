"""Games with no script of their own, on the shared board."""

import pytest
from playwright.sync_api import expect

from tests.support.added_games import EXAMPLES, games_from, install
from tests.support.hall import running_hall
from tests.web.published import assert_stands_alone, export
from tests.web.running import Site

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with (
        games_from(install(tmp_path_factory.mktemp("examples"), *EXAMPLES)),
        running_hall(tmp_path_factory.mktemp("hall"), workers=1) as hall,
    ):
        yield Site(hall)


def place(page, name):
    return page.locator(f'.target[data-place="{name}"]')


def test_connect_four_is_set_up_in_the_form_and_played_by_tap(open_page):
    page = open_page("/play", **PHONE)
    page.get_by_label("Connect Four").check()
    page.get_by_label("Columns").select_option("5")
    page.get_by_label("Opponent").first.select_option("house:random")
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator("#board .cell")).to_have_count(30)
    place(page, "2,0").tap()
    expect(page.locator("#board .piece")).to_have_count(2)
    expect(page.locator('#board .piece.seat-0[data-place="2,5"]')).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_it_is_played_by_keyboard_watched_live_and_replayed(site, open_page):
    game = site.friendly("connect4")
    page, viewer = open_page(game.link(0)), open_page(game.path)
    place(page, "0,0").focus()
    page.keyboard.press("ArrowRight")
    for count in range(3):
        expect(page.locator("#board .piece")).to_have_count(2 * count)
        expect(place(page, "1,0")).to_be_focused()
        page.keyboard.press("Enter")
        game.play(1, "7")
        expect(viewer.locator("#board .piece")).to_have_count(2 * count + 2)
    place(page, "1,3").click()
    expect(viewer.locator("#status")).to_contain_text("four in a line")
    viewer.keyboard.press("ArrowLeft")
    expect(viewer.locator("#board .piece")).to_have_count(6)
    expect(viewer.locator("#board .changed")).to_have_attribute("data-place", "6,3")
    expect(viewer.get_by_role("button", name="Analyse")).to_be_hidden()


def test_in_liars_dice_each_sees_their_own_dice_and_the_replay_shows_all(site, open_page):
    game = site.friendly("liars-dice", dice=1)
    page, viewer = open_page(game.link(0)), open_page(game.path)
    expect(page.locator("#board .die.seat-0 .pip").first).to_be_visible()
    expect(page.locator("#board .die.seat-1")).to_have_text("?")
    expect(viewer.locator("#board .die")).to_have_text(["?", "?"])
    page.get_by_role("group", name="Legal moves").get_by_role("button", name="2x6").click()
    game.play(1, "call")
    expect(viewer.locator("#status")).to_contain_text("out of dice")
    expect(viewer.locator("#afterwards")).to_be_visible()
    viewer.keyboard.press("Home")
    expect(viewer.locator("#board .die")).to_have_text(["", ""])


def test_a_move_of_two_clicks(site, open_page):
    game = site.friendly("openspiel:breakthrough")
    page = open_page(game.link(0))
    expect(page.locator("#board .piece")).to_have_count(32)
    expect(place(page, "1,2")).to_have_count(0)
    place(page, "5,1").click()
    place(page, "0,1").click()
    expect(page.locator(".target.next")).to_have_count(2)
    place(page, "1,2").click()
    expect(page.locator("#moves .notation")).to_have_text(["a7b6"])


def test_an_openspiel_game_is_chosen_in_the_form_and_played_from_its_text(site, open_page):
    page = open_page("/play")
    expect(page.get_by_role("radio").first).to_be_checked()
    expect(page.get_by_label("Which of them")).to_be_hidden()
    page.get_by_label("OpenSpiel").check()
    page.get_by_label("Which of them").select_option("pentago")
    page.get_by_label("Opponent").first.select_option("friend")
    page.get_by_role("button", name="Start the game").click()
    page.get_by_label("Find a move").fill("b2s")
    page.get_by_role("group", name="Legal moves").get_by_role("button").click()
    expect(page.locator("#moves .notation")).to_have_text(["b2s"])
    expect(page.locator("#board .changed").first).to_contain_text("O")


@pytest.mark.parametrize(
    ("game", "text"),
    [("connect4", "Columns: 4 … 12"), ("liars-dice", "Bidding"), ("openspiel:hex", "num_rows")],
)
def test_a_game_has_its_pages(site, game, text):
    assert text in site.get(f"/rules/{game}").text
    assert site.get(f"/leaderboards/{game}").status_code == 200
    assert site.get(f"/starters/{game}/rust.zip").status_code == 200
    assert site.get("/rules/openspiel:hanabi").status_code == 404


def test_a_board_replays_from_a_folder(site, open_page, tmp_path):
    cup = site.played("house:random", "house:random", game="openspiel:othello")
    export(site, cup, tmp_path)
    assert_stands_alone(tmp_path)
    page = open_page((tmp_path / f"html/{cup}/matches/{cup}-0.html").as_uri())
    expect(page.locator("#moves li").first).to_be_visible()
    page.keyboard.press("Home")
    expect(page.locator("#board .piece")).to_have_count(4)
