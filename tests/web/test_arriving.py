"""A newcomer's first pages, and links as people really send them."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.web.running import unique


def test_the_home_page_says_what_each_game_is(site):
    text = site.get("/").text
    assert "Russian nouns" in text and "fourth side of a box" in text
    assert 'href="/write-a-bot"' in text and 'href="/write-a-bot"' in site.get("/bots").text


def test_the_bots_that_the_guide_gives_pass_their_check(site, open_page, tmp_path):
    page = open_page("/write-a-bot", site.hall.add_user(unique("author")))
    (smallest := tmp_path / "smallest.py").write_text(page.locator("#protocol pre").inner_text())
    with page.expect_download() as download:
        page.get_by_role("link", name="Python").first.click()
    download.value.save_as(starter := tmp_path / download.value.suggested_filename)
    for file in (starter, smallest):
        page.goto("/write-a-bot")
        page.get_by_role("link", name="Upload a bot").click()
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Upload").click()
        expect(page.locator("#versions .tag")).to_have_text("passed")


def test_each_game_has_its_own_starters(site):
    packed = zipfile.ZipFile(io.BytesIO(site.get("/starters/words/cpp.zip").content))
    assert sorted(packed.namelist()) == ["bot/bot.cpp", "bot/bot.toml"]
    assert b'games = ["words"]' in packed.read("bot/bot.toml")
    for path in ("/starters/chess/cpp.zip", "/starters/dots/cobol.zip"):
        assert site.get(path).status_code == 404


@pytest.mark.parametrize("size", ["6X7", "6 х 7", "6×7"])
def test_a_board_to_print_takes_a_size_however_it_is_typed(open_page, size):
    page = open_page("/print")
    page.locator("[name=size]").fill(size)
    page.get_by_role("button", name="Draw").click()
    expect(page.locator(".dot")).to_have_count(2 * 6 * 7)


def test_a_games_name_finds_its_first_leaderboard(site):
    assert "<h1>Krestoslovitsa</h1>" in site.get("/leaderboards/words").text


@pytest.mark.parametrize(
    ("address", "marks"),
    [
        ("/live", "."),
        ("/rules/dots", ")."),
        ("/leaderboards/dots", "%C2%BB,"),
        ("/print/dots?size=6x6", "..."),
        ("/bots/house:strong", "!"),
        ("/bots?owner=anna", "."),
        ("/play?bot=house:strong", "."),
        ("/play?game=classic", ";"),
        ("/rules?lang=en", "."),
        ("/api/v1/openapi.json", "."),
    ],
)
def test_punctuation_after_a_link_is_dropped(site, address, marks):
    reply = site.get(address + marks, follow_redirects=True, headers={"Accept": "text/html"})
    assert (reply.status_code, reply.url.raw_path.decode()) == (200, address)


def test_punctuation_after_a_move_or_an_anchor_is_dropped(site, open_page):
    cup = site.played(options='{"size": "3x3"}')
    page = open_page(f"/matches/{cup}-0?move=5.")
    expect(page.locator("#position")).to_have_text("5 / 12")
    page.goto("/rules/dots#D3).")
    expect(page.locator(":target")).to_contain_text("D3")


def test_a_name_may_end_in_a_mark_and_programs_are_still_refused(site):
    cup = site.hall.create(name=(name := unique("cup") + " (spring)"), start=False)
    assert cup in site.get(f"/tournaments/{name}").text
    assert cup in site.get(f"/tournaments/{name}.", follow_redirects=True).text
    assert site.get("/api/v1/tournaments?page_size=1.").status_code == 400
    assert site.get("/nowhere.", follow_redirects=True).status_code == 404
    assert site.get(f"{site.url}//other.example/x.").headers["location"] == "/"
