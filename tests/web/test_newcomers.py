"""What someone new to the site would otherwise have to guess, or could not read on a phone."""

import pytest
from playwright.sync_api import expect

from tests.contests.course import Course
from tests.web.running import unique
from tests.web.test_contest import upload
from tests.web.test_playing import at_board
from tests.web.test_word_board import game_of_as

SMALL_PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
OVERFLOWING = """elements => elements
  .filter((each) => each.scrollWidth > each.clientWidth)
  .map((each) => each.textContent)"""


def cut_off(page, selector):
    expect(page.locator(selector).first).to_be_visible()
    return page.locator(selector).evaluate_all(OVERFLOWING)


@pytest.mark.parametrize(("move", "told"), [("pass", "pass."), ("exchange", "exchange 7")])
def test_a_player_is_told_of_a_move_that_the_board_does_not_show(site, open_page, move, told):
    game = game_of_as(site)
    mover, rival = (at_board(open_page(game.link(seat), **SMALL_PHONE)) for seat in (0, 1))
    game.play(0, move)
    expect(rival.locator("#seat-message")).to_contain_text(f"Player 1: {told}")
    expect(rival.locator("#seat-message")).to_be_in_viewport(ratio=1)
    expect(mover.locator("#moves li")).to_have_count(1)
    expect(mover.locator("#seat-message")).to_be_empty()


def test_the_tiles_to_exchange_share_one_row(site, open_page):
    page = at_board(open_page(game_of_as(site).link(0), **SMALL_PHONE))
    page.get_by_role("button", name="Exchange").tap()
    tiles = page.locator("dialog .rack-tile")
    expect(tiles).to_have_count(7)
    assert len({tile.bounding_box()["y"] for tile in tiles.all()}) == 1
    assert cut_off(page, "dialog") == []


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"join": "code", "code": "spring"}, "Give out the code <code>spring</code>"),
        ({"join": "open"}, "Anyone can start a team here."),
        ({"join": "roster"}, "Add a roster</a>"),
    ],
)
def test_only_a_manager_is_told_how_to_invite_teams(site, tmp_path, keys, advice):
    contest = Course(site.hall, tmp_path, ("red",), keys)
    home = f"/contests/{contest.name}"
    assert advice in site.get(home, site.hall.admin_token).text
    for token in ("", contest.tokens["red"]):
        assert 'id="inviting"' not in site.get(home, token).text
    contest.change(freeze=True)
    assert advice not in site.get(home, site.hall.admin_token).text


def test_a_refused_upload_does_not_offer_another_team(site, open_page, tmp_path, console_errors):
    contest = Course(site.hall, tmp_path, ("red",), {"join": "open", "team_size": 2})
    page = open_page(f"/contests/{contest.name}", contest.tokens["red"])
    upload(page, "notes.docx", b"not a bot")
    expect(page.locator("#own-team .refusal")).to_contain_text("notes.docx")
    expect(page.get_by_text("Go to another team")).to_be_visible()
    expect(page.get_by_label("Name of a new team")).to_be_hidden()
    console_errors.clear()


def test_a_teams_name_is_shown_whole(site, open_page, tmp_path):
    team = "Непобедимые квадратики"
    contest = Course(site.hall, tmp_path, (team,), {})
    page = open_page(f"/contests/{contest.name}?lang=ru", contest.tokens[team], **SMALL_PHONE)
    assert cut_off(page, "#own-team h2") == []


def test_the_note_beside_a_cards_heading_is_shown_whole(site, open_page):
    site.played()
    page = open_page("/bots/house:greedy?lang=ru", **SMALL_PHONE)
    assert cut_off(page, ".card:has(.rivals) > header") == []


def test_a_long_heading_of_a_card_wraps(site, open_page):
    page = open_page("/account?lang=uk", site.hall.add_user(unique("reader")), **SMALL_PHONE)
    assert cut_off(page, ".card > header") == []


def test_an_empty_list_of_void_games_does_not_deny_the_others(site):
    page = site.get(f"/tournaments/{site.played()}/games?uncounted=true").text
    assert "No such games." in page and "No finished games yet." not in page


def test_a_contests_game_names_its_tournament_in_the_readers_language(site, tmp_path):
    contest = Course(site.hall, tmp_path, ("red", "blue"), {})
    bot = contest.upload("red").reference.partition("@")[0]
    contest.upload("blue")
    final = contest.final().tournament.id
    for page in (f"/matches/{final}-0", f"/bots/{bot}"):
        assert f"{contest.name} final" in site.get(f"{page}?lang=en").text
        assert f"{contest.name} final" not in site.get(f"{page}?lang=ru").text
