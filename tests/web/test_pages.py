"""Pages and forms over plain HTTP."""

import html
import re
from urllib.parse import urldefrag, urljoin

import pytest

from tests.support.processes import wait_for
from tests.web.running import dots_bot, form_token, unique
from turnhall.v1 import accounts_pb2
from turnhall.v1.tournaments_pb2 import Pairing, PairingSide, Stage
from turnhall_services.web.pages.bracket import Bracket

TINY = '{"size": "2x2"}'
FOUR = ("house:random", "house:greedy") * 2


@pytest.fixture(scope="module")
def cup(site):
    return site.played(options=TINY)


def links_in(reply):
    found = re.findall('(?:href|src)="([^"]+)"', reply.text)
    return {urldefrag(urljoin(str(reply.url), html.unescape(link))).url for link in found}


@pytest.mark.parametrize("is_organizer", [False, True])
def test_every_link_of_a_tournament_in_stages_leads_somewhere(site, is_organizer):
    stages = [
        Stage(format="round-robin", games=2, groups=2, advance=2),
        Stage(format="swiss", games=2, rounds=1, advance=3),
        Stage(format="single-elimination", games=2),
    ]
    home = (
        f"{site.url}/tournaments/{site.hall.create(FOUR, options=TINY, stages=stages, start=False)}"
    )
    with site.visitor(site.hall.admin_token if is_organizer else "") as visitor:
        for step in ("start", ""):
            waiting, seen = {home}, set()
            while waiting:
                seen.add(address := waiting.pop())
                reply = visitor.get(address)
                assert reply.status_code == 200, address
                if address.startswith(home):
                    waiting |= {a for a in links_in(reply) - seen if "/sign-in" not in a}
            if step:
                site.hall.finish(site.hall.change(home.rpartition("/")[2], step).id)
    assert {f"{home}/stage?stage=1&group=2", f"{home}/games?entrant=0&entrant=3"} <= seen
    assert all(address.startswith(site.url) for address in seen)


@pytest.mark.parametrize(
    "path",
    [
        "/nowhere",
        "/static/old/nothing.js",
        "/tournaments/0000000000",
        "/tournaments/{cup}/stage?stage=2",
        "/tournaments/{cup}/games?entrant=2",
        "/matches/nonsense",
        "/matches/{cup}-99",
        "/matches/{cup}-0/download/photo",
        "/bots/nobody/nothing",
        "/bots/house:nothing",
        "/bots/house:greedy@9",
        "/bot-games/%00",
        "/leaderboards/chess",
        "/rules/chess",
        "/rule/W99",
    ],
)
def test_an_unknown_id_gets_a_404_page(site, cup, path):
    reply = site.get(path.format(cup=cup))
    assert (reply.status_code, "<h1>Not found</h1>" in reply.text) == (404, True)


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("/tournaments?page_token=x", "page"),
        ("/tournaments/{cup}/standings?page=0", "page"),
        ("/tournaments/{cup}/crosstable?rows=-1", "rows"),
        ("/tournaments/{cup}/games?entrant=99999999999999999999", "entrant"),
        ("/tournaments/{cup}/games?forfeits=maybe", "forfeits"),
        ("/matches/{cup}-0?move=²", "move"),
        ("/matches/{cup}-0/download/gcg", "classic"),
        ("/leaderboards/dots?all_versions=2", "all_versions"),
        ("/print/dots?size=27x27", "size"),
        ("/print/words?board=round", "board"),
    ],
)
def test_a_bad_parameter_gets_a_400_page_that_names_it(site, cup, path, named):
    reply = site.get(path.format(cup=cup))
    assert reply.status_code == 400
    assert named in reply.text.partition("</h1>")[2].partition("</p>")[0].lower()


def test_every_rule_has_its_place_in_the_rules_pages(site):
    with site.visitor() as visitor:
        for letter, count in (("G", 4), ("D", 7), ("W", 18)):
            for rule in (f"{letter}{number}" for number in range(1, count + 1)):
                assert f'id="{rule}"' in visitor.get(f"/rule/{rule}", follow_redirects=True).text
        assert visitor.get("/rule/W16a").headers["location"] == "/rules/words#W16"


def test_browsers_keep_only_this_editions_static_files(site):
    home = site.get("/")
    script = re.search('src="(/static/.*?)/site.js"', home.text)[1]
    assert "immutable" in site.get(f"{script}/site.js").headers["cache-control"]
    for reply in (home, site.get("/static/old/site.js"), site.get(f"{script}/nothing.js")):
        assert reply.headers["cache-control"] == "no-store"


def test_downloads_verify(site, cup, tmp_path):
    for kind, name in (("record", "game.json"), ("sheet", "game.toml")):
        (tmp_path / name).write_bytes(site.get(f"/matches/{cup}-0/download/{kind}").content)
    done = site.hall.cli("verify", "--json", *tmp_path.iterdir())
    assert done.stdout.replace(" ", "").count('"finished":true') == 2


def test_the_workers_are_listed(site, cup):
    [worker] = site.api("/workers")["workers"]
    assert worker["slots"] == 2
    assert worker["name"] in site.get("/workers").text


def test_an_author_enters_and_withdraws_only_their_own_bots(site):
    author = unique("author")
    token = site.hall.add_user(author)
    home = f"/tournaments/{site.hall.create(start=False, open_entry=True)}"
    with site.visitor(token) as visitor:
        csrf = form_token(visitor)
        visitor.post("/upload", data={"csrf": csrf}, files={"file": ("own.py", dots_bot())})
        wait_for(lambda: "tag passed" in visitor.get(f"/bots/{author}/own").text)

        def send(step, **fields):
            return visitor.post(f"{home}/{step}", data={"csrf": csrf, **fields}).status_code

        assert send("enter", bot=f"{author}/own") == 303
        assert re.findall('<option value="(.*?)"', visitor.get(home).text) == ["own"]
        assert send("withdraw", bot="house:random") == 403
        assert send("change", change="start") == 403
        assert send("withdraw", bot="own") == 303
        assert visitor.get("/tournaments/new").status_code == 403


def test_namesakes_are_told_apart_and_an_unchecked_one_is_not_called_passed(site):
    owners = [unique("author"), unique("author")]
    crashes = "# turnhall: games = dots\nraise SystemExit(1)"
    bots = [site.submit(site.hall.add_user(owner), "twin", crashes) for owner in owners]
    cup = site.played(*bots, options='{"size": "2x7"}')

    tops = site.get("/leaderboards").text
    assert all(f"{owner} · v1" in tops for owner in owners)
    assert "No rated games yet" not in tops[: tops.index(owners[0])]
    standings = site.get(f"/tournaments/{cup}/standings").text
    assert re.search(r'narrow-only bad">\d forfeit', standings)
    assert f"{owners[1]}/twin</a>" in standings
    assert f"{owners[1]} · v1" not in standings
    for path in (f"/bots/{owners[0]}/twin", f"/bots?owner={owners[0]}"):
        assert re.findall('"tag (passed|unchecked)"', site.get(path).text) == ["unchecked"]


def test_a_revoked_token_signs_its_holder_out(site):
    token = site.hall.add_user(name := unique("gone"))
    assert name in site.get("/", token).text
    site.hall.client().accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(name=name))
    reply = site.get("/", token)
    assert (reply.status_code, name in reply.text) == (200, False)
    assert site.get("/upload", token).status_code == 401


def test_a_refused_form_keeps_what_was_typed(site):
    with site.visitor() as visitor:
        fields = {"game": "dots", "opponent1": "friend", "name": "Ёж", "rules": "sise=4x4"}
        reply = visitor.post("/play", data={"csrf": form_token(visitor), **fields})
    assert reply.status_code == 400
    assert 'Did you mean "size"' in html.unescape(reply.text)
    for kept in ('value="Ёж"', ">sise=4x4</textarea>", 'value="friend" selected'):
        assert kept in reply.text


@pytest.mark.parametrize("bots", [2, 64, 128, 1024])
def test_each_pairing_of_a_large_bracket_is_drawn_in_some_part(bots):
    pairings = [
        Pairing(bracket="winners", round=number, sides=[PairingSide(source=-1)] * 2)
        for number in range(1, bots.bit_length())
        for _ in range(bots >> number)
    ]
    for number, pairing in enumerate(pairings):
        pairing.id = number
    bracket = Bracket(pairings)
    parts = [bracket.drawings(part)[0].cards for part in range(bracket.parts + 1)]
    assert {card.pairing.id for cards in parts for card in cards} == set(range(bots - 1))
    assert max(map(len, parts)) <= 63
