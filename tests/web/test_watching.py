"""What a viewer does in a browser."""

import io
import json

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.web.running import Site, unique

SMALL = '{"size": "3x3"}'


def test_a_tournament_updates_without_a_reload(site, open_page):
    tournament = site.hall.create(options=SMALL, games=4, start=False)
    page = open_page(f"/tournaments/{tournament}")
    expect(page.locator("h1 .tag")).to_have_text("upcoming")
    page.evaluate("window.notReloaded = true")
    site.hall.change(tournament, "start")

    expect(page.locator("h1 .tag")).to_have_text("finished")
    expect(page.locator("#progress")).to_have_text("4 games")
    rows = site.hall.tournament(tournament).standings.rows
    expect(page.locator(".standings a.name")).to_have_text([row.player.name for row in rows])
    assert page.evaluate("window.notReloaded")

    page.get_by_role("link", name="Crosstable").click()
    page.locator(".crosstable td a").first.click()
    expect(page.locator("a.game")).to_have_count(4)


def test_a_dots_replay_steps_by_keys_slider_and_link(site, open_page):
    match_id = f"{site.played(options=SMALL)}-0"
    rulings = site.api(f"/matches/{match_id}")["match"]["rulings"]
    page = open_page(f"/matches/{match_id}")
    lines, position = page.locator("#board .line"), page.locator("#position")
    expect(position).to_have_text("12 / 12")
    # Besides its colour, each box has its owner's shape.
    expect(page.locator("#board .box > :is(circle, path)")).to_have_count(4)

    for key, shown in (("Home", 0), ("ArrowRight", 1), ("End", 12), ("ArrowLeft", 11)):
        page.keyboard.press(key)
        expect(lines).to_have_count(shown)
    page.locator("#slider").fill("5")
    expect(page.locator("#ruling h2")).to_contain_text(f"5. {rulings[4]['move']}")
    page.wait_for_url("**?move=5")
    page.reload()
    expect(lines).to_have_count(5)

    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("#ruling .analysis")).to_contain_text("exact")
    with page.expect_download() as download:
        page.get_by_role("link", name="Game sheet").click()
    assert rulings[0]["move"] in download.value.path().read_text()


def test_a_replay_plays_at_the_chosen_speed_until_it_is_paused_or_ends(site, open_page):
    page = open_page("/rules")
    page.clock.install(time=0)
    page.goto(f"/matches/{site.played(options=SMALL)}-0")
    position = page.locator("#position")
    expect(position).to_have_text("12 / 12")
    page.clock.pause_at(3600)

    def after(ms):
        page.clock.run_for(ms)
        return int(position.inner_text().split()[0])

    page.keyboard.press("Space")
    assert [after(0), after(2100)] == [0, 2]
    page.get_by_label("Speed").select_option("4")
    assert after(1100) == 6
    page.get_by_role("button", name="Pause").click()
    assert after(2000) == 6
    page.keyboard.press("Space")
    page.keyboard.press("ArrowLeft")
    assert after(2000) == 6
    page.get_by_role("button", name="Play").click()
    assert after(9000) == 12
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Speed")).to_have_value("4")


def test_a_word_replay_shows_racks_and_itemises_each_ruling(site, open_page):
    tournament = site.played("house:greedy", "house:random", game="krestoslovitsa", seed="replay")
    match = site.api(f"/matches/{tournament}-0")["match"]
    first = match["rulings"][0]
    page = open_page(f"/matches/{match['id']}?move=0")
    rack = page.locator("#players .holding").first.locator(".rack-tile")
    expect(rack).to_contain_text(list(match["first_holdings"][0]))
    expect(page.locator("#board .tile")).to_have_count(0)
    expect(page.locator("#board .triple-word path")).to_have_count(8 + 1)

    page.get_by_role("button", name="Next move").click()
    expect(page.locator("#board .tile")).to_have_count(len(first["marks"]))
    points = [f"+{line['points']}" for line in first["lines"]]
    expect(page.locator("#ruling .items b")).to_have_text(points)
    page.locator("#ruling .items a").first.click()
    expect(page.locator("h3:target")).to_contain_text(first["lines"][0]["rule"])


def test_a_live_match_resumes_after_the_site_restarts(site, open_page, console_errors):
    own, game = Site(site.hall), site.friendly()
    page = open_page(own.url + game.path)
    game.play(0, "a1-b1")
    expect(page.locator("#moves li")).to_have_count(1)

    assert own.stop() == 0
    expect(page.locator("#offline")).to_be_visible()
    game.play(1, "a1-a2")
    game.play(0, "c1-d1")
    own.start()
    expect(page.locator("#moves .notation")).to_have_text(["a1-b1", "a1-a2", "c1-d1"])
    expect(page.locator("#offline")).to_be_hidden()
    page.close()
    own.stop()
    console_errors[:] = [error for error in console_errors if "net::ERR_" not in error]


def test_the_home_page_shows_the_latest_live_game(site, open_page):
    game = site.friendly(size="4x4")
    game.play(0, "a1-b1")
    page = open_page("/")
    expect(page.locator("#featured > a")).to_have_attribute("href", game.path)
    game.play(1, "a1-a2")
    expect(page.locator("#featured .line")).to_have_count(2)


@pytest.mark.parametrize(
    ("path", "marks", "count"),
    [
        ("/print/dots?size=7x4", ".dot", 2 * 7 * 4),
        ("/print/dots?size=26x2", ".dot", 2 * 26 * 2),
        ("/print/words", ".square", 15 * 15 + 4),
    ],
)
def test_blank_boards_print_on_one_a4_page(open_page, path, marks, count):
    page = open_page(path)
    expect(page.locator(marks)).to_have_count(count)
    [sheet] = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    millimetres = [float(side) / 72 * 25.4 for side in sheet.mediabox[2:]]
    assert millimetres == pytest.approx([210, 297], abs=0.5)
    assert "Turnhall" not in sheet.extract_text()


def test_long_names_fit_a_phone(site, open_page):
    name = "Щ" * 57
    token = site.hall.add_user(unique(name), "organizer")
    bot = site.submit(token, name, "import sys; sys.exit(1)")
    tournament = site.played(
        bot, "house:random", name=name, options=json.dumps({"size": "2x2"}), format="swiss"
    )
    tabs = ("", "/crosstable", "/stage", "/games", "/details")
    paths = ["/", "/bots", f"/bots/{bot}", "/play", f"/matches/{tournament}-0/logs"]
    page = open_page("/", token, viewport={"width": 390, "height": 800})
    for path in [
        *paths,
        f"/matches/{tournament}-0",
        *(f"/tournaments/{tournament}{t}" for t in tabs),
    ]:
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path
