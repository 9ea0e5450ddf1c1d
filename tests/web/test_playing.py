"""People at the board, in a browser."""

from playwright.sync_api import expect

# With two kinds of tile, most racks hold what a test needs.
BLANKS_AND_AS = {"tiles": "A1x14 ?0x14", "words": ["AA", "AAA"], "board": "plain"}


def at_board(page):
    expect(page.locator("#seat")).to_be_visible()
    return page


def square(page, name):
    box = page.locator(".surface").bounding_box()
    side = box["width"] / 15
    column, row = ord(name[0]) - ord("A"), int(name[1:]) - 1
    return box["x"] + (column + 0.5) * side, box["y"] + (row + 0.5) * side


def word_game(site, least=2, **options):
    """Two people, the first holding at least this many each of A and the blank."""
    for _ in range(50):
        game = site.friendly("krestoslovitsa", **BLANKS_AND_AS | options)
        if least <= game.seen_by(0).words.rack.count("?") <= 7 - least:
            return game
    raise AssertionError("no deal gave such a rack")


def test_a_visitor_plays_dots_to_its_end_against_a_bot(site, open_page):
    page = open_page("/play")
    page.get_by_label("Board, in dots").select_option("3x3")
    page.get_by_label("Your name").fill("Гость")
    page.get_by_role("button", name="Start the game").click()
    status = page.locator("#status")
    expect(status).to_contain_text("Your turn")
    over_or_my_turn = page.locator("#status:has(.rule), #status:has-text('Your turn')")
    while page.locator("#seat").is_visible():
        moves = page.locator("#moves li").count()
        page.locator(".target.free").first.click()
        expect(page.locator("#moves li").nth(moves)).to_be_attached()
        expect(over_or_my_turn).to_be_visible()

    match = site.api(f"/matches/{page.locator('#match').get_attribute('data-id')}")["match"]
    assert sum(match["outcome"]["scores"]) == 4
    assert match["players"][0]["name"] == "Гость"
    expect(page.locator("#players .score")).to_have_text([str(n) for n in match["scores"]])
    expect(page.get_by_role("link", name="Record")).to_be_visible()


def test_friends_play_by_links_and_by_keyboard(open_page):
    host = open_page("/play")
    host.get_by_label("Opponent", exact=False).first.select_option("friend")
    host.get_by_role("button", name="Start the game").click()
    friend = at_board(open_page(host.get_by_label("Send to Player 2").input_value()))

    at_board(host).locator("#skip").focus()
    host.keyboard.press("Enter")
    while not host.locator(".target:focus").count():
        host.keyboard.press("Tab")
    host.keyboard.press("ArrowRight")
    host.keyboard.press("Enter")
    expect(friend.locator("#moves .notation")).to_have_text(["b1-c1"])

    held_back = []
    friend.route("**/matches/*?after_move=*", lambda route: held_back.append(route), times=1)
    friend.get_by_role("button", name="b1-c1", exact=True).click()
    expect(friend.locator("#seat-message").get_by_role("link")).to_have_text("D2")
    friend.get_by_label("A move in notation").fill("a1-a2")
    friend.keyboard.press("Enter")
    expect(host.locator("#moves .notation")).to_have_text(["b1-c1", "a1-a2"])
    held_back[0].continue_()
    expect(friend.locator("#seat-message")).to_be_empty()

    host.goto("/play")
    host.locator("#unfinished a").click()
    expect(host.locator("#status")).to_contain_text("Your turn")
    host.get_by_role("button", name="Resign").click()
    host.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(friend.locator("#status")).to_contain_text("Player 2 wins")
    expect(host.locator("#seat")).to_be_hidden()
    host.goto("/play")
    expect(host.locator("#unfinished")).to_be_hidden()


def test_a_word_with_a_blank_is_previewed_survives_a_reload_and_is_redeemed(site, open_page):
    game = word_game(site, least=3)
    page = at_board(open_page(game.link(0)))
    message = page.locator("#seat-message")
    page.mouse.click(*square(page, "A1"))
    page.keyboard.type("aa")
    page.keyboard.press("Enter")
    expect(message.locator(".bad").get_by_role("link")).to_have_text("W3")
    page.keyboard.press("Escape")

    page.mouse.click(*square(page, "H8"))
    page.keyboard.type("a")
    page.get_by_role("button", name="blank").first.hover()
    page.mouse.down()
    page.mouse.move(*square(page, "I8"), steps=3)
    page.mouse.up()
    page.get_by_role("dialog").get_by_role("button", name="A", exact=True).click()
    expect(message).to_contain_text("8H Aa would score +1")
    page.reload()
    expect(message).to_contain_text("8H Aa would score +1")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#moves .notation")).to_have_text(["8H Aa"])
    expect(page.locator("[data-tile=I8] .blank")).to_be_visible()

    game.play(1, "pass")
    expect(page.locator("#status")).to_contain_text("Your turn")
    page.get_by_role("button", name="Redeem A at I8").click()
    page.mouse.click(*square(page, "J8"))
    page.keyboard.press("Shift+A")
    page.keyboard.press("Enter")
    expect(page.locator("#moves .notation").last).to_have_text("redeem I8; 8H AAa")
    expect(page.locator("[data-tile=I8] .blank")).to_have_count(0)
    assert list(game.seen_by(0).scores) == [1 + 2, 0]


def test_a_challenge_and_an_exchange_on_a_phone(site, open_page):
    options = {"words": ["AAA"], "checking": "challenge", "exchange": "any"}
    game = word_game(site, **options)
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
    first, second = (at_board(open_page(game.link(seat), **phone)) for seat in (0, 1))
    for _ in range(2):
        first.get_by_role("group", name="Your rack").get_by_label("A", exact=True).first.tap()
    first.get_by_role("button", name="Play", exact=True).tap()
    expect(first.locator("#status")).to_contain_text("Player 2")

    second.get_by_role("button", name="Challenge").tap()
    expect(first.locator("#moves li")).to_have_count(2)
    expect(first.locator("#board .tile")).to_have_count(0)
    expect(first.locator("#players .score")).to_have_text(["0", "0"])

    second.get_by_role("button", name="Exchange").tap()
    second.get_by_role("checkbox").first.check()
    second.get_by_role("dialog").get_by_role("button", name="Exchange").tap()
    expect(first.locator("#moves .notation").last).to_have_text("exchange 1")


def test_a_link_that_was_cut_short_only_watches(site, open_page, console_errors):
    page = open_page(site.friendly().link(0)[:-3])
    expect(page.get_by_role("alert")).to_contain_text("only watching")
    expect(page.locator("#status")).to_contain_text("Player 1 to move")
    expect(page.locator("#seat")).to_be_hidden()
    assert "403" in console_errors.pop()
