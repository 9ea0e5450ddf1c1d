"""What the hall, its games and their rulesets are called."""

import pytest

from tests.web.running import Site
from turnhall.games.rulesets import load_ruleset
from turnhall_services.web.pages.titles import titled


@pytest.mark.parametrize(
    ("game", "rules", "title"),
    [
        ("dots", {}, "Dots and Boxes"),
        ("dots", {"size": "3x4", "tie": "replay"}, "Dots and Boxes, 3x4, draws replayed"),
        ("dots", {"max_replays": 9}, "Dots and Boxes, max_replays=9"),
        ("classic", {"checking": "challenge"}, "Classic, with challenges"),
    ],
)
def test_a_ruleset_is_titled_by_its_game_and_what_it_changes(game, rules, title):
    assert titled(load_ruleset(game, rules, None).name) == title


def test_a_game_has_its_title_and_an_organizers_ruleset_keeps_its_name():
    assert titled("words") == "Krestoslovitsa"
    assert titled("classic words (0a1b2c)") == "Classic, words (0a1b2c)"
    assert [titled(name) for name in ("club", "classic club")] == ["club", "classic club"]


def test_an_operator_names_the_hall(site, open_page):
    name = "<b>Школа № 57</b> " + "Щ" * 40
    own = Site(site.hall, TURNHALL_HALL_NAME=name)
    page = open_page(own.url + "/rules", viewport={"width": 390, "height": 720})
    assert page.title().endswith(f"· {name}")
    assert page.locator(".brand").inner_text() == name
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
    own.stop()
