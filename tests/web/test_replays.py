"""What a match's page says of each move, and how it holds still for whoever reads it."""

from playwright.sync_api import expect

from tests.web.fingers import PHONE, middle
from tests.web.running import dots_bot, unique
from tests.web.test_word_board import game_of_as

CRASHES = dots_bot().replace('print(message["turn"]', 'print(message["oops"]')


def test_a_forfeit_is_laid_to_the_bot_that_failed(site, open_page):
    token = site.hall.add_user(unique("author"), "author")
    bot = site.submit(token, "broken", CRASHES)
    page = open_page(f"/matches/{site.played(bot, 'house:random')}-0", token)
    expect(page.locator("#status")).to_contain_text("wins. ")
    expect(page.locator("#status")).to_contain_text("broken crashed.")
    expect(page.locator("#ruling")).to_contain_text("broken crashed.")
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("button", name="Analysed")).to_be_visible()
    assert "resign" not in page.inner_text("main").lower()

    page.get_by_role("link", name="Logs").click()
    lines = page.locator(".notice.bad").inner_text().splitlines()
    assert lines[-1].strip() == "KeyError: 'oops'"


def test_a_resignation_names_who_resigned(site, open_page):
    game = site.friendly()
    game.play(0, "resign")
    status = open_page(game.path).locator("#status")
    expect(status).to_contain_text("Player 2 wins. Player 1 resigned.")


def test_a_ruling_shows_its_working_and_the_top_move_is_marked(site, open_page):
    game = game_of_as(site, board=[".....", ".....", "..Tt.", ".....", "....."])
    game.play(0, "3C AAA")
    game.play(1, "C1 AAA")
    page = open_page(game.path)
    line = page.locator("#ruling .items li").first
    expect(line.locator("> *")).to_have_text(["AAA", "repeated", "W11", "+0"])
    expect(page.locator("#moves li:has(.star:visible) .notation")).to_have_text(["3C AAA"])

    game.play(0, "resign")
    page.locator("#status").get_by_role("button", name="3C AAA").click()
    expect(line.locator("> *")).to_have_text(["AAA", "5 × 3", "W9", "+15"])
    expect(page.locator("#ruling")).to_contain_text("Top move")
    [word] = site.api(game.path)["match"]["rulings"][0]["words"]
    assert word == {"word": "AAA", "base": 3, "points": 15, "factor": 3, "repeated": False}


def test_each_position_shows_the_bag_as_it_was(site, open_page):
    game = game_of_as(site, ("",) * 3, tiles="A1x30", checking="challenge")
    moves = (
        "8H AAA, accept, accept, 9H AAAAAA, accept, challenge, H6 AAA, challenge, "
        "J6 AAA, resign, accept, pass, J6 AAAA, accept"
    )
    bags = [game.seen_by(0).words.bag]
    for move in moves.split(", "):
        game.play(game.seen_by(0).to_move, move)
        bags.append(game.seen_by(0).words.bag)
    page = open_page(f"{game.path}?move=0")
    for bag in bags:
        expect(page.locator("#status .headline .quiet")).to_have_text(f"{bag} in the bag")
        page.keyboard.press("ArrowRight")


def test_the_step_buttons_stay_under_a_finger(site, open_page):
    tournament = site.played("house:greedy", "house:random", game="krestoslovitsa", seed="replay")
    page = open_page(f"/matches/{tournament}-0", **PHONE)
    count = site.api(f"/matches/{tournament}-0")["match"]["move_count"]
    position, back = page.locator("#position"), page.get_by_role("button", name="Previous move")
    expect(position).to_have_text(f"{count} / {count}")
    back.evaluate("button => scrollBy(0, button.getBoundingClientRect().top - 20)")
    place = middle(back)
    for shown in reversed(range(count)):
        page.touchscreen.tap(*place)
        expect(position).to_have_text(f"{shown} / {count}")
        assert middle(back) == place


def test_a_live_list_follows_play_only_from_its_end(site, open_page):
    game = site.friendly(size="10x10")
    lines = iter(f"{a}{row}-{b}{row}" for row in range(1, 10) for a, b in ("ab", "cd"))

    def play(count):
        for _ in range(count):
            game.play(game.seen_by(0).to_move, next(lines))

    play(12)
    page = open_page(game.path)
    moves, rows = page.locator("#moves"), page.locator("#moves li")
    expect(rows.nth(11)).to_be_in_viewport()
    moves.evaluate("list => list.scrollTop = 30")
    play(1)
    expect(rows).to_have_count(13)
    assert moves.evaluate("list => list.scrollTop") == 30

    moves.evaluate("list => list.scrollTop = list.scrollHeight")
    play(3)
    expect(rows.nth(15)).to_be_in_viewport()
