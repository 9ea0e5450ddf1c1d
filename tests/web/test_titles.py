"""What the hall, its games and their rulesets are called."""

import pytest

from tests.web.running import Site
from turnhall.games.rulesets import load_ruleset
from turnhall.v1.tournaments_pb2 import Tournament
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages.titles import titled, tournament_title
from turnhall_services.web.pages.wording import with_times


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


@pytest.mark.parametrize(
    ("name", "contest", "title"),
    [
        ("ai course final", "ai course", "ai course: фінал"),
        ("spring final", "ai course", "spring final"),
        ("final", "", "final"),
    ],
)
def test_only_a_name_that_a_contest_gave_is_translated(name, contest, title):
    before = CHOSEN.set("uk")
    try:
        assert tournament_title(Tournament(settings={"name": name}, contest=contest)) == title
    finally:
        CHOSEN.reset(before)


def test_a_time_in_a_refusal_is_marked_for_the_readers_zone():
    assert with_times("<b> passed on 2031-02-21, 23:59:00 UTC+02:00.") == (
        '&lt;b&gt; passed on <time datetime="2031-02-21T21:59:00Z">21 Feb 2031, 21:59 UTC</time>.'
    )
    assert with_times("2031-13-45, 99:00:00 UTC") == "2031-13-45, 99:00:00 UTC"


def test_an_operator_names_the_hall(site, open_page):
    name = "<b>Школа № 57</b> " + "Щ" * 40
    own = Site(site.hall, TURNHALL_HALL_NAME=name)
    page = open_page(own.url + "/rules", viewport={"width": 390, "height": 720})
    assert page.title().endswith(f"· {name}")
    assert page.locator(".brand").inner_text() == name
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
    own.stop()
