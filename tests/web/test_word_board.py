"""Placing tiles, by finger and by keyboard, and what a player is told on the way."""

import pytest
from playwright.sync_api import expect

from tests.web.fingers import PHONE, middle, scroll_to, swipe
from tests.web.test_playing import at_board, square, word_game

ONLY_AS = {"tiles": "A1x40", "words": ["AAA", "AAAA"], "board": "plain"}
MANY_LETTERS = " ".join(f"{letter}1x1" for letter in "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ")


def game_of_as(site, seats=("", ""), **options):
    return site.friendly("krestoslovitsa", seats, **ONLY_AS | options)


def type_at(page, name, letters):
    page.mouse.click(*square(page, name))
    page.keyboard.type(letters)


def drafted(page):
    return page.locator(".drafted").evaluate_all("tiles => tiles.map(tile => tile.dataset.tile)")


def press(page, name):
    page.locator("#seat").get_by_role("button", name=name, exact=True).click()


def test_a_tap_on_a_blank_only_opens_its_chooser_at_any_scroll(site, open_page):
    game = word_game(site, least=1, tiles=f"{MANY_LETTERS} ?0x33", words=["ДА"])
    page = at_board(open_page(game.link(0), **PHONE))
    page.evaluate("document.body.style.paddingBottom = '600px'")
    chooser = page.get_by_role("dialog")
    for y in range(0, 360, 45):
        scroll_to(page, y)
        page.touchscreen.tap(*middle(page.get_by_role("button", name="blank").first))
        chooser.get_by_role("button", name="Ю").tap()
        expect(page.locator(".drafted .letter")).to_have_text(["Ю"])
        page.get_by_role("button", name="Recall").tap()


def test_a_finger_drags_tiles_and_scrolls_from_anywhere_else(site, open_page):
    page = at_board(open_page(game_of_as(site).link(0), **PHONE))
    page.evaluate("document.body.style.paddingBottom = '600px'")
    rack = page.locator("#seat .rack-tile")
    for y in (0, 90, 200):
        scroll_to(page, y)
        swipe(page, middle(rack.first), square(page, "H12"))
        swipe(page, middle(rack.first), square(page, "A12"))
        swipe(page, square(page, "H12"), square(page, "J7"))
        swipe(page, square(page, "J7"), square(page, "A12"))
        assert drafted(page) == ["A12", "J7"]
        swipe(page, square(page, "J7"), middle(rack.first))
        page.touchscreen.tap(*square(page, "A12"))
        expect(rack).to_have_count(7)
        assert page.evaluate("scrollY") == y

    swipe(page, square(page, "C14"), square(page, "C6"))
    page.wait_for_function("() => scrollY > 200")
    expect(page.locator(".overlay")).to_have_attribute("aria-label", "Square A12, across")


@pytest.mark.parametrize(("language", "seats"), [("en", 2), ("ru", 2), ("uk", 4)])
def test_the_board_rack_preview_and_play_share_a_phones_screen(site, open_page, language, seats):
    game = game_of_as(site, ("",) * seats)
    page = at_board(open_page(f"{game.path}?lang={language}#seat={game.tokens[0]}", **PHONE))
    message, actions = page.locator("#seat-message"), page.locator(".actions button")
    play_at = actions.first.bounding_box()
    for expected in ("W3", "W14", "W8"):
        page.locator("#seat .rack-tile").first.tap()
        expect(message.get_by_role("link").first).to_have_text(expected)
        for part in (page.locator("#board"), page.locator("#seat .rack"), message, *actions.all()):
            expect(part).to_be_in_viewport(ratio=1)
        assert actions.first.bounding_box() == play_at
    assert {button.bounding_box()["y"] for button in actions.all()} == {play_at["y"]}
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 390]
    assert page.locator(".surface").bounding_box()["width"] > 330


@pytest.mark.parametrize("language", ["en", "ru", "uk"])
def test_an_invitation_leaves_play_on_a_phones_screen(open_page, language):
    host = open_page(f"/play?lang={language}", **PHONE)
    host.locator("[name=game][value=krestoslovitsa]").check()
    host.locator("[name=opponent1]").select_option("friend")
    host.locator("form[action='/play'] button.primary").click()
    link = at_board(host).locator("#invitations input").input_value()

    def assert_in_view(page, notice):
        for part in (notice, "#board", "#seat .rack", ".actions button"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=1)
        assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 390]

    host.locator("#seat .rack-tile").first.tap()
    expect(host.locator("#seat-message")).to_be_in_viewport(ratio=1)
    assert_in_view(host, "#invitations")
    assert_in_view(open_page(link.replace("#", f"?lang={language}#"), **PHONE), "#welcome")


def test_long_labels_share_one_row_of_a_phone(site, open_page):
    actions = at_board(open_page(game_of_as(site).link(0), **PHONE)).locator(".actions button")
    labels = ["Зробити хід", "Повернути", "Обміняти", "Пропустити"]
    actions.evaluate_all("(all, labels) => all.map((b, n) => b.textContent = labels[n])", labels)
    for button in actions.all():
        expect(button).to_be_in_viewport(ratio=1)
    assert len({button.bounding_box()["y"] for button in actions.all()}) == 1


def test_a_word_is_typed_through_the_tiles_on_the_board(site, open_page):
    while True:
        game = word_game(site, least=3, tiles="A1x14 B1x1 ?0x14", words=["AA"])
        game.play(0, "H8 aa")
        if "B" not in game.seen_by(0).words.rack:
            break
    game.play(1, "pass")
    page = at_board(open_page(game.link(0)))
    type_at(page, "G9", "aaa")
    assert drafted(page) == ["G9", "I9"]

    page.keyboard.press("Escape")
    type_at(page, "H8", "ab")
    expect(page.locator("#seat-message")).to_contain_text("type it with Shift")
    assert drafted(page) == []

    # Another letter than the one that lies there goes on the next free square.
    page.keyboard.press("Escape")
    type_at(page, "G9", "a")
    page.keyboard.press("Shift+B")
    assert drafted(page) == ["G9", "I9"]


def test_a_move_that_would_lose_the_turn_is_asked_about(site, open_page):
    game = game_of_as(site)
    page = at_board(open_page(game.link(0)))
    dialog = page.get_by_role("dialog")
    type_at(page, "H8", "aa")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("AA is not in the lexicon")
    dialog.get_by_role("button", name="Cancel").click()
    assert (drafted(page), game.seen_by(0).move_count) == (["H8", "I8"], 0)

    page.get_by_label("A move in notation").fill("H8 AA")
    page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Play anyway").click()
    expect(page.locator("#seat-message")).to_contain_text("lost the turn with H8 AA")


def test_a_pass_says_when_it_ends_the_game(site, open_page):
    game = game_of_as(site)
    first, second = (at_board(open_page(game.link(seat))) for seat in (0, 1))
    press(first, "Pass")
    first.get_by_role("dialog").get_by_role("button", name="Pass", exact=True).click()
    press(second, "Pass")
    expect(second.get_by_role("dialog")).to_contain_text("This ends the game")
    second.get_by_role("button", name="Pass and end the game").click()
    expect(first.locator("#status")).to_contain_text("all passed")


def test_a_word_that_a_bot_challenges_off_is_explained_and_struck_out(site, open_page):
    game = game_of_as(site, ("", "house:strong"), checking="challenge")
    page = at_board(open_page(game.link(0)))
    type_at(page, "H8", "aa")
    press(page, "Play")
    expect(page.locator("#moves li")).to_have_count(3)
    told = "challenged 8H AA, and it was taken off the board. AA is not in the lexicon."
    expect(page.locator("#seat-message")).to_contain_text(told)
    points = page.locator("#moves li b").first
    expect(points).to_have_css("text-decoration-line", "line-through")
    points.click()
    expect(page.locator("#ruling")).to_contain_text(told)


def test_a_player_who_looks_back_is_told_so_and_returns_by_playing(site, open_page):
    game = game_of_as(site, checking="challenge")
    game.play(0, "8H AAA")
    page = at_board(open_page(game.link(1), **PHONE))
    status, panel = page.locator("#status"), page.locator("#seat")
    height = panel.bounding_box()["height"]
    for way_back in ("#back-to-game", "#board svg", "#seat .rack-tile"):
        page.get_by_role("button", name="First move").tap()
        expect(status).to_contain_text("Looking back at move 0")
        assert panel.bounding_box()["height"] == height
        page.locator(way_back).first.tap()
        expect(status).to_contain_text("Your turn")
    expect(page.locator(".drafted")).to_be_visible()


def test_a_red_message_goes_once_it_is_no_longer_true(site, open_page):
    game = game_of_as(site)
    page = at_board(open_page(game.link(1)))
    message = page.locator("#seat-message")
    type_at(page, "H9", "z")
    expect(message.locator(".bad")).to_contain_text("Z is not a letter")
    # It redraws the same position, as news from the hall can at any time.
    page.keyboard.press("End")
    assert "Z is not a letter" in message.inner_text()
    page.keyboard.type("a")
    expect(message).to_be_empty()
    page.keyboard.press("Enter")
    expect(message.locator(".bad")).to_contain_text("not your turn")
    game.play(0, "H6 AAA")
    expect(message).to_contain_text("H6 AAAA would score +4")

    dots = site.friendly()
    page.goto(dots.link(1))
    page.get_by_role("button", name="a1-b1").click()
    expect(message.locator(".bad")).to_contain_text("not your turn")
    dots.play(0, "a1-a2")
    expect(message).to_be_empty()


@pytest.mark.parametrize(
    ("letter", "key", "written"), [("İ", "i", "İi"), ("ẞ", "ß", "ẞß"), ("ʼ", "'", "ʼ[ʼ]")]
)
def test_letters_with_an_odd_case_or_none_play_as_tiles_and_blanks(
    site, open_page, letter, key, written
):
    options = {"tiles": f"{letter}1x20 I1x0 ?0x20", "words": [letter * 2]}
    games = (site.friendly("krestoslovitsa", **ONLY_AS | options) for _ in range(50))
    game = next(each for each in games if set(each.seen_by(0).words.rack) == {letter, "?"})
    page = at_board(open_page(game.link(0)))
    type_at(page, "H8", "")
    page.locator(".overlay").dispatch_event("keydown", {"key": key})
    page.keyboard.type("?")
    page.get_by_role("dialog").get_by_role("button", name=letter, exact=True).click()
    expect(page.locator(".drafted .letter")).to_have_text([letter] * 2)
    press(page, "Play")
    expect(page.locator("#moves li").first).to_contain_text(f"8H {written}")
    expect(page.locator(".tile.latest .letter")).to_have_text([letter] * 2)
    expect(page.locator(".tile.latest:has(.blank)")).to_have_attribute("data-tile", "I8")
