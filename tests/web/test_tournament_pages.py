"""What a tournament's pages say, over plain HTTP."""

import re

import psutil
import pytest

from tests.support.processes import suspended, wait_for
from tests.web.running import dots_bot, form_token, unique
from turnhall.v1.tournaments_pb2 import Stage

# The second seat takes the only box, so every pairing is level in everything.
TINY = '{"size": "2x2"}'
FOUR = ("house:random", "house:greedy") * 2
GROUPS = Stage(format="round-robin", games=2, groups=2, advance=1)
FINAL = Stage(format="single-elimination", games=2)


def current_tab(text):
    tabs = text.partition('aria-label="This tournament"')[2]
    return re.search('aria-current="page">(.*?)<', tabs)[1]


@pytest.mark.parametrize(
    ("stages", "tab"),
    [([GROUPS, FINAL], "Stage 1"), ([Stage(format="round-robin", games=2, groups=2)], "Groups")],
)
def test_the_page_opens_on_the_groups_while_they_play(site, stages, tab):
    cup = site.hall.create(FOUR, stages=stages, pace_ms=60_000)
    site.hall.change(cup, "pause")
    assert current_tab(site.get(f"/tournaments/{cup}").text) == tab
    overall = site.get(f"/tournaments/{cup}/standings").text
    assert "ordered by the last stage reached" in overall and "H2H" not in overall
    site.hall.change(cup, "cancel")
    assert current_tab(site.get(f"/tournaments/{cup}").text) == "Standings"


def test_the_page_moves_on_with_the_stages(site):
    stages = [GROUPS, Stage(format="round-robin", games=1_000_000)]
    cup = site.hall.create(FOUR, options=TINY, stages=stages, unrated=True)
    wait_for(lambda: current_tab(site.get(f"/tournaments/{cup}").text) == "Stage 2")
    site.hall.change(cup, "cancel")


def test_a_later_bracket_shows_its_own_seeds(site):
    stages = [Stage(format="round-robin", games=2, advance=3), FINAL]
    worker = psutil.Process(site.hall.worker.pid)
    # Or the bot could finish some games first, and its rivals would not be level.
    with suspended([worker, *worker.children()]):
        cup = site.hall.create(FOUR, options=TINY, stages=stages)
        site.hall.cli("tournament", "withdraw", cup, site.hall.tournament(cup).entrants[0].name)
    names = [player.name for player in site.hall.finish(cup).entrants]
    text = site.get(f"/tournaments/{cup}/stage?stage=2").text
    seeds = re.findall(r'class="seed">(\d+)</small><span class="name" title="(.*?)"', text)
    assert set(seeds) == {("1", names[1]), ("2", names[2]), ("3", names[3])}
    assert f"* Final: {names[1]} beat {names[2]} by seed.</p>" in text
    assert 'class="number wide bad"' not in site.get(f"/tournaments/{cup}/standings").text


def test_games_are_numbered_as_in_their_ids(site):
    text = site.get(f"/tournaments/{site.played(options=TINY)}/games").text
    found = re.findall(r'href="/matches/\w+-(\d+)">.*?>game (\d+)<', text, re.DOTALL)
    assert sorted(found) == [("0", "0"), ("1", "1")]


def test_only_a_dots_ladder_gets_openings_from_the_form(site):
    with site.visitor(site.hall.admin_token) as visitor:
        fields = {"csrf": form_token(visitor), "format": "ladder", "name": unique("ladder")}
        for game, openings in (("dots", 4), ("krestoslovitsa", 0)):
            reply = visitor.post("/tournaments/new", data=fields | {"game": game})
            made = site.hall.tournament(reply.headers["location"].rpartition("/")[2])
            assert made.tournament.settings.openings == openings
        reply = visitor.post("/tournaments/new", data=fields | {"game": "classic", "openings": 2})
        assert (reply.status_code, "has no openings" in reply.text) == (400, True)


def test_a_version_that_does_not_exist_is_not_found(site):
    token = site.hall.add_user(unique("author"))
    bot = site.submit(token, "one", dots_bot()).partition("@")[0]
    assert [site.get(f"/bots/{bot}@{n}", token).status_code for n in (1, 9)] == [200, 404]


def test_remarks_on_typed_words_send_the_form_back_once(site):
    with site.visitor(site.hall.admin_token) as visitor:
        fields = {"csrf": form_token(visitor), "game": "classic", "name": unique("cup")}
        fields |= {"rules": 'words = ["cat", "café", "<b>"]', "bots": "house:random\nhouse:greedy"}
        page = visitor.post("/tournaments/new", data=fields).text
        assert "the tiles lack (É)" in page and "&lt;b&gt;" in page
        fields["remarked"] = re.search(r'name="remarked" value="(\w+)"', page)[1]
        changed = fields | {"rules": 'words = ["cat", "naïve"]'}
        assert "the tiles lack (Ï)" in visitor.post("/tournaments/new", data=changed).text
        assert visitor.post("/tournaments/new", data=fields).status_code == 303
