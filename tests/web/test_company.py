"""Around the board: seats and their links, names, resigning, rematches, and stopped games."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for
from tests.web import scripted_play
from tests.web.running import Site

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def seated(page):
    expect(page.locator("#seat")).to_be_visible()
    return page


def resign(page):
    page.get_by_role("button", name="Resign").click()
    page.get_by_role("dialog").get_by_role("button", name="Resign").click()


def invite(open_page):
    host = open_page("/play")
    host.locator("[name=opponent1]").select_option("friend")
    host.get_by_label("Your name").fill("Anna")
    host.get_by_role("button", name="Start the game").click()
    return host, host.get_by_label("Send to Player 2").input_value()


def test_a_friend_gives_a_name_and_the_invitation_leaves(open_page):
    host, link = invite(open_page)
    tried = host.context.new_page()
    tried.goto(link)
    seated(tried).close()
    host.reload()
    expect(host.locator("#status")).to_contain_text("Your turn")
    expect(host.get_by_label("Send to Player 2")).to_have_value(link)

    friend = open_page(link)
    expect(host.locator("#invitations")).to_be_hidden()
    friend.locator("#welcome").get_by_label("Your name").fill("<b>Оля")
    friend.keyboard.press("Enter")
    expect(friend.locator("#welcome")).to_be_hidden()
    for page in (host, friend):
        expect(page.locator("#players .name")).to_have_text(["Anna", "<b>Оля"])


def test_a_refused_name_says_why(site, open_page, console_errors):
    page = seated(open_page(site.friendly().link(0)))
    page.get_by_text("Your name and link").click()
    page.get_by_label("Your name").fill("house:greedy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Only the house bots")
    assert "400" in console_errors.pop()


def test_the_address_and_the_share_button_give_no_seat_away(site, open_page):
    game = site.friendly()
    game.play(0, "a1-b1")
    page = seated(open_page(game.link(1), **CLIPBOARD))
    assert page.url == site.url + game.path
    page.get_by_role("button", name="First move").click()
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#share")).to_have_text("Link copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{site.url}{game.path}?move=0"

    stranger = open_page(game.path)
    expect(stranger.locator("#status")).to_contain_text("Player 2 to move")
    expect(stranger.locator("#seat")).to_be_hidden()
    page.goto("/live")
    page.locator(f"a[href='{game.path}']").first.click()
    seated(page).get_by_text("Your name and link").click()
    assert page.get_by_label("for another device").input_value() == site.url + game.link(1)


def test_a_reload_keeps_the_seat_where_storage_is_forbidden(site, open_page):
    page = open_page("/rules")
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw 1; } })")
    game = site.friendly()
    game.play(0, "a1-b1")
    page.goto(game.link(1))
    seated(page).get_by_role("button", name="First move").click()
    expect(page).to_have_url(f"{site.url}{game.path}?move=0")
    page.reload()
    seated(page)


def test_two_tabs_of_one_browser_keep_their_own_seats(site, open_page):
    game = site.friendly()
    first = seated(open_page(game.link(0)))
    second = first.context.new_page()
    second.goto(game.link(1))
    seated(second)
    first.reload()
    expect(first.locator("#status")).to_contain_text("Your turn")
    first.goto("/play")
    first.locator("#unfinished a", has_text="Player 1 to move").click()
    expect(first.locator("#players li").nth(1).locator(".you")).to_be_visible()


def test_every_unfinished_game_is_listed_as_it_stands(site, open_page):
    *others, ended, waiting, newest = (site.friendly(size="2x3") for _ in range(13))
    page = open_page("/rules")
    of_release_1 = [{"href": game.link(0)} for game in (*others[:8], ended, waiting)]
    page.evaluate("text => localStorage['unfinished games'] = text", json.dumps(of_release_1))
    for game in (*others[8:], newest):
        page.goto(game.link(0))
        seated(page)
    ended.play(0, "resign")
    for number, line in enumerate(["a1-b1", "a1-a2", "b1-b2", "a2-b2"]):
        waiting.play(number % 2, line)

    page.goto("/play")
    rows = page.locator("#unfinished a")
    expect(rows).to_have_count(12)
    expect(rows.filter(has_text="Your turn")).to_have_count(11)
    expect(rows.last).to_have_attribute("href", waiting.path)
    for text in ("You – Player 2", "0 : 1", "Player 2 to move", "Dots and Boxes"):
        expect(rows.last).to_contain_text(text)
    since = site.api(waiting.path)["match"]["turn_since"]
    expect(rows.last.locator("time")).to_have_attribute("datetime", since)
    rows.last.click()
    seated(page)


def test_resigning_on_the_others_turn_and_a_rematch(site, open_page):
    game = site.friendly()
    first, second = (seated(open_page(game.link(seat))) for seat in (0, 1))
    viewer = open_page(game.path)
    resign(second)
    for page in (first, second, viewer):
        expect(page.locator("#status")).to_contain_text("Player 1 wins")
    expect(viewer.locator("#rematch")).to_be_hidden()

    second.get_by_role("button", name="Rematch").click()
    expect(second.get_by_label("Player 1 can join")).to_have_value(site.url + game.path)
    first.get_by_role("button", name="Join the rematch").click()
    expect(seated(first).locator("#status")).to_contain_text("Player 2 to move")
    expect(second.locator("#invitations")).to_be_hidden()
    expect(second.locator("#status")).to_contain_text("Your turn")
    assert first.url == second.url != site.url + game.path


def test_a_rematch_against_a_bot_has_the_same_rules(site, open_page):
    game = site.friendly(seats=("", "house:random"), size="3x3")
    page = seated(open_page(game.link(0)))
    resign(page)
    page.get_by_role("button", name="Rematch").click()
    expect(page.locator("#players .name")).to_have_text(["house:random", "Player 1"])
    expect(page.locator("#status")).to_contain_text("Your turn")
    following = site.api(page.url.removeprefix(site.url))["match"]
    assert following["ruleset"] == site.api(game.path)["match"]["ruleset"]


def test_whoever_resigns_from_a_table_of_three_is_marked(site, open_page):
    game = site.friendly("classic", seats=("", "", ""))
    leaver, viewer = seated(open_page(game.link(2))), open_page(game.path)
    resign(leaver)
    marks = viewer.locator("#players .out:visible")
    expect(viewer.locator("#players li").last.locator(".out")).to_be_visible()
    expect(leaver.locator("#seat")).to_be_hidden()
    expect(leaver.locator("#resignations")).to_contain_text("goes on without you")
    for seat in (0, 1):
        game.play(seat, "pass")
    expect(viewer.locator("#moves li")).to_have_count(3)
    expect(marks).to_have_text(["resigned"])
    viewer.get_by_role("button", name="First move").click()
    expect(marks).to_have_count(0)

    leaver.goto(site.friendly().link(0))
    seated(leaver).goto("/play")
    expect(leaver.locator("#unfinished a")).to_have_count(1)


def test_two_bots_play_to_the_end_after_a_person_has_left_their_table(site):
    game = site.friendly("classic", seats=("house:greedy", "house:greedy", ""))
    move = {"move": {"notation": "resign"}, "seat_token": game.tokens[2]}
    with site.visitor() as visitor:
        assert not visitor.post(f"/api/v1{game.path}/moves", json=move).json().get("refusal")
    wait_for(lambda: game.seen_by(2).HasField("outcome"), "the bots to finish")
    assert game.seen_by(2).outcome.ranks[2] == 3
    assert [ruling.seat for ruling in game.seen_by(2).rulings].count(2) == 1


@pytest.fixture
def idle_site(tmp_path, shared_redis):
    with assembled_hall(tmp_path, shared_redis, workers=0) as hall:
        yield Site(hall)


def test_a_paused_game_says_so_and_a_cancelled_one_keeps_its_page(idle_site, open_page):
    hall = idle_site.hall
    cup = scripted_play.create(hall, ["a", "b"], [{"format": "round-robin", "games": 2}])
    play = scripted_play.ScriptedPlay(hall)
    play.begin(2)
    page = open_page(f"{idle_site.url}/matches/{play.game.match_id}")
    for change, shown in (("pause", "Paused"), ("resume", "to move"), ("cancel", "cancelled")):
        hall.change(cup, change)
        expect(page.locator("#status")).to_contain_text(shown)
    expect(page.locator("#moves li")).to_have_count(2)
    assert page.reload().status == 200
    expect(page.locator("#status")).to_contain_text("cancelled")
    expect(page.locator("#dropped")).to_be_visible()
    expect(page.locator("#afterwards")).to_be_hidden()
