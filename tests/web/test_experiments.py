"""The pages of comparisons and tunings, and downloading a bot's games."""

import io
import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.organizers.files import ask
from tests.support.assembled_hall import assembled_hall
from tests.web.running import Site
from tests.web.test_languages import PHONE, SHOWN_TEXTS, english_in
from tests.workbench.bots import AIMING, AIMING_PARAMS, CLOCK, folder_bot


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_redis):
    """Of its own, since other tests follow every link of theirs."""
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis) as hall:
        yield Site(hall)


@pytest.fixture(scope="module")
def experiments(site, tmp_path_factory):
    """An author's token, her comparison and her tuning."""
    token, board = site.hall.add_user("тоня"), ("--rule=size=4x4", *CLOCK, "--seed=1")
    mine = folder_bot(tmp_path_factory.mktemp("bots"), AIMING, AIMING_PARAMS, name="бот")
    crashes = folder_bot(mine.parent, name="сбой")
    compare = (
        "compare",
        "dots",
        f"{mine},aim=70",
        f"{crashes},crashEvery=50",
        "--new-bank-ms=90000",
    )
    comparison = ask(site.hall, *compare, *board, token=token)
    return (
        token,
        comparison,
        ask(site.hall, "tune", "dots", mine, "--games=60", *board, token=token),
    )


def test_a_comparison_shows_its_verdict_forfeits_and_llr(site, open_page, experiments):
    token, comparison, _ = experiments
    page = open_page("/tournaments", token)
    row = page.locator(f'a[href="/tournaments/{comparison["id"]}"]')
    expect(row).to_contain_text("бот,aim=70 vs сбой,crashEvery=50")
    expect(row.locator(".tag").first).to_have_text("stronger")
    row.click()
    expect(page.locator("#comparison h2")).to_contain_text("бот,aim=70 is stronger than сбой")
    expect(page.locator("#comparison .bad")).to_contain_text(
        f"crash: {comparison['forfeits']['old']}"
    )
    points = page.locator("#comparison polyline").get_attribute("points").split()
    upper_bound = page.locator("#comparison .bound").last.get_attribute("y1")
    heights = [float(point.split(",")[1]) for point in points]
    assert heights[-1] <= float(upper_bound.rstrip("%")) < min(heights[:-1])
    assert site.get(f"/tournaments/{comparison['id']}").status_code == 404


def test_a_tuning_plots_each_parameter_and_gives_its_lines(open_page, experiments):
    token, _, tuning = experiments
    page = open_page(f"/tournaments/{tuning['id']}", token)
    expect(page.locator("#tuning h2")).to_have_text(["aim", "idle"])
    expect(page.locator("#tuning polyline")).to_have_count(2)
    expect(page.locator("pre")).to_contain_text(
        f"aim = {{ default = {tuning['params']['aim']}, min"
    )


@pytest.mark.parametrize("code", ["ru", "uk"])
def test_both_pages_are_translated_and_fit_a_phone(open_page, experiments, code):
    token, *both = experiments
    for each in both:
        page = open_page(f"/tournaments/{each['id']}", token, locale=code, **PHONE)
        own = ("aim", "idle", "crashEvery", "tune", "LLR", "bot.toml")
        english = english_in(page.evaluate(SHOWN_TEXTS))
        assert not [text for text in english if not any(word in text for word in own)]
        assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")


def records_behind(site, page, token=""):
    link = page.get_by_role("link", name="Records (ZIP)").get_attribute("href")
    with zipfile.ZipFile(io.BytesIO(site.get(link, token).content)) as archive:
        return [json.loads(archive.read(name)) for name in archive.namelist()]


def test_a_list_of_games_downloads_just_those(site, open_page, experiments):
    token, comparison, _ = experiments
    page = open_page("/bot-games/тоня/бот?rival=тоня/сбой&forfeits=true", token)
    records = records_behind(site, page, token)
    assert len(records) >= comparison["forfeits"]["old"] > 0
    assert {(each["tournament_id"], each["moves"][-1]["forfeit"]) for each in records} == {
        (comparison["id"], "crash")
    }
    assert site.get("/bot-downloads/records.zip/тоня/бот").status_code == 404
    cup = site.played("house:random", "house:greedy", "house:strong", options='{"size": "2x2"}')
    records = records_behind(site, open_page(f"/tournaments/{cup}/games?entrant=0&entrant=2"))
    assert [set(each["players"]) for each in records] == [{"house:random", "house:strong"}] * 2
