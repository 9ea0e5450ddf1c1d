from playwright.sync_api import expect

from tests.support.assembled_hall import assembled_hall
from tests.support.former_defaults import as_release_1
from tests.web.running import Site


def test_the_clean_lists_leaderboard_links_to_the_full_lists(open_page, tmp_path, shared_redis):
    # A hall of its own, since other tests expect the plain name to have only their games.
    with assembled_hall(tmp_path, shared_redis, workers=1) as hall:
        with as_release_1():
            old = hall.create(game="classic", games=4)
        hall.finish(old)
        hall.finish(hall.create(game="classic"))
        page = open_page(f"{Site(hall).url}/leaderboards/classic")
        expect(page.locator(".heading")).to_contain_text("2 rated games")
        page.get_by_role("link", name="Classic, word list en").click()
        expect(page.locator(".heading")).to_contain_text("4 rated games")
        page.close()
