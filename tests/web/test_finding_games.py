"""Totals add up, and each link leads to the very games that it stands beside."""

import re

import pytest

from tests.web.running import dots_bot, unique
from turnhall.v1.tournaments_pb2 import Stage

# The second seat takes the only box, so every pairing is level, and goes to the better seed.
TINY = '{"size": "2x2"}'
PHONE = {"width": 390, "height": 720}


def match_ids(text):
    return re.findall(r'class="game" href="/matches/(.*?)"', text)


def test_a_bye_is_counted_on_the_podium_and_in_the_crosstable(site, open_page):
    swiss = Stage(format="swiss", games=2, rounds=3)
    cup = site.played(*["house:random"] * 3, options=TINY, stages=[swiss])
    page = open_page(f"/tournaments/{cup}/crosstable")
    assert page.locator(".podium small").all_inner_texts() == ["4 of 6, with 1 bye"] * 3
    rows = page.locator(".crosstable tbody tr").all()
    for row in rows:
        *cells, total = (int(text or 0) for text in row.locator("td").all_inner_texts())
        assert sum(cells) == total == 4
    assert len(rows) == 3


def test_a_card_opens_only_its_own_games_and_counts_them_from_one(site, open_page):
    cup = site.played(*["house:random"] * 2, options=TINY, format="double-elimination", games=2)
    page = open_page(f"/tournaments/{cup}/stage")
    page.locator("a.pairing").last.click()
    places = sorted(page.locator(".game .place").all_inner_texts())
    assert places == [f"grand final, game {number}" for number in range(1, 9)]
    assert page.locator("#chosen").inner_text().startswith("Grand final")

    def listed(**query):
        return site.api("/matches", params={"tournament_id": cup, **query})["matches"]

    assert len(listed()) == 16
    assert [match["pairing"] for match in listed(pairing=0)] == [0] * 8


@pytest.fixture(scope="module")
def rated(site):
    """A bot on two leaderboards, and the ids of its tournaments."""
    token = site.hall.add_user(unique("author"))
    own, rival = (site.submit(token, name, dots_bot()) for name in ("own", "rival"))
    busy = site.played(own, rival, "house:random", options='{"size": "2x5"}')
    quiet = site.played(own, rival, options='{"size": "5x2"}')
    site.played(own, rival, options='{"size": "5x2"}', unrated=True)
    return own, rival, busy, quiet


def test_a_leaderboard_opens_a_bot_on_its_own_tab_with_its_own_games(rated, open_page):
    own, _, _, quiet = rated
    page = open_page("/leaderboards/dots size=5x2")
    page.locator(f'a[title="{own}"]').click()
    assert page.locator(".tabs [aria-current]").inner_text() == "Dots and Boxes, 5x2"
    assert sorted(match_ids(page.content())) == [f"{quiet}-0", f"{quiet}-1"]
    page.get_by_role("link", name="All games").click()
    assert sorted(match_ids(page.content())) == [f"{quiet}-0", f"{quiet}-1"]
    page.get_by_role("link", name="all the bot's games").click()
    assert len(match_ids(page.content())) == 8


def test_a_rivals_row_opens_the_games_that_it_counts(rated, open_page):
    own, rival, busy, _ = rated
    page = open_page("/leaderboards/dots size=2x5", viewport=PHONE, has_touch=True)
    page.locator(f'a[title="{own}"]').tap()
    page.locator(".rivals tr", has=page.locator(f'[title="{rival}"]')).tap()
    page.wait_for_url("**/bot-games/**")
    assert [each.partition("-")[0] for each in match_ids(page.content())] == [busy] * 2
    assert set(page.locator(".side .name").all_inner_texts()) == {"own", "rival"}


def test_games_against_a_rival_are_paged(site, rated):
    own, rival, _, _ = rated
    found, query = [], {"bot": own, "rival": rival, "page_size": 1}
    while (reply := site.api("/matches", params=query))["next_page_token"]:
        found, query["page_token"] = found + reply["matches"], reply["next_page_token"]
    assert len({match["id"] for match in found + reply["matches"]}) == 6


@pytest.mark.parametrize("query", ["bot=house:random&pairing=1", "tournament_id=x&rival=house:x"])
def test_a_filter_that_cannot_apply_is_refused(site, query):
    assert site.get(f"/api/v1/matches?{query}").status_code == 400


def test_a_phone_shows_a_ratings_margin_and_its_games(rated, open_page):
    page = open_page("/leaderboards/dots size=2x5", viewport=PHONE)
    shown = page.locator(".leaderboard tbody tr").first.inner_text()
    assert re.search(r"4 games.*±\d+", shown, re.DOTALL)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_list_names_a_forfeit_beside_the_bot_that_made_it(site, open_page):
    token = site.hall.add_user(unique("author"))
    cheat = dots_bot().replace('message["turn"]["dots"]["free"][0]', '"z9-z8"')
    cup = site.played(site.submit(token, "cheat", cheat), "house:random", options=TINY)
    page = open_page(f"/tournaments/{cup}/games")
    assert page.locator(".side:has(.tag) .name").all_inner_texts() == ["cheat"] * 2
    assert page.locator(".side .tag").all_inner_texts() == ["illegal move"] * 2
    assert page.locator(".side.won .name").all_inner_texts() == ["house:random"] * 2
