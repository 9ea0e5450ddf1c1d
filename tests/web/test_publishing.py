"""A tournament as a static site, in a folder and on a plain web host."""

import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from jinja2 import ChoiceLoader, DictLoader
from playwright.sync_api import expect

from tests.web.published import assert_stands_alone, export, texts
from tests.web.running import unique
from turnhall.v1.tournaments_pb2 import Stage
from turnhall_services.web.pages import rendering
from turnhall_services.web.pages.publishing import snapshot
from turnhall_services.web.pages.publishing.writer import FrontPage, write_site

SMALL = '{"size": "3x3"}'
NAME = 'Кубок </script><a href="/x"><form>'
STAGES = [
    Stage(format="round-robin", games=2, groups=2, advance=2),
    Stage(format="swiss", games=2, rounds=2, advance=2),
    Stage(format="single-elimination", games=2),
]


@pytest.fixture(scope="module")
def cup(site):
    bots = ("house:random", "house:greedy") * 2
    about = {"name": NAME, "description": "The **course's** cup. <script>alert(1)</script>"}
    return site.played(*bots, options=SMALL, stages=STAGES, unrated=True, seed="site", **about)


@pytest.fixture(scope="module")
def folder(site, cup, tmp_path_factory):
    out = tmp_path_factory.mktemp("published") / "Anna's сайт #1"
    export(site, cup, out)
    return out


def test_a_folder_has_every_page_and_replays_that_step_and_play(site, cup, folder, open_page):
    assert_stands_alone(folder)
    report = site.hall.tournament(cup)
    assert len(list(folder.glob("html/*/matches/*.html"))) == report.tournament.games
    page = open_page((folder / "index.html").as_uri(), offline=True)
    expect(page.locator("h1")).to_contain_text(NAME)
    expect(page.get_by_text("The course's cup. <script>alert(1)</script>")).to_be_visible()
    names = [row.player.name for row in report.standings.rows]
    expect(page.locator(".standings a.name")).to_have_text(names)
    page.get_by_role("link", name="Stage 2").click()
    page.get_by_label("Rounds").get_by_role("link", name="1").click()
    expect(page.locator("a.game[href]")).to_have_count(2)
    page.get_by_role("link", name="Stage 3").click()
    page.locator("a.pairing").click()
    page.locator(":target a.game").first.click()

    lines = page.locator("#board .line")
    expect(lines).to_have_count(12)
    expect(page.locator("#table .crumbs")).to_contain_text(NAME)
    page.keyboard.press("ArrowLeft")
    page.wait_for_url("**?move=11")
    page.reload()
    expect(lines).to_have_count(11)
    page.get_by_role("button", name="Play").click()
    expect(lines).to_have_count(12)
    page.locator("#status a.rule").click()
    expect(page.locator("h3:target")).to_contain_text("D7")


def test_a_word_game_replays_from_a_folder_and_under_any_path(site, open_page, tmp_path):
    cup = site.played(game="krestoslovitsa", seed="replay")
    match = site.api(f"/matches/{cup}-0")["match"]
    write_site(site.hall.client(), [cup], tmp_path / "a/b")
    assert_stands_alone(tmp_path / "a/b")
    replay = f"/a/b/html/{cup}/matches/{cup}-0.html?move=1"
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            for root in (tmp_path.as_uri(), f"http://127.0.0.1:{host.server_port}"):
                page = open_page(root + replay)
                expect(page.locator("#board .tile")).to_have_count(
                    len(match["rulings"][0]["marks"])
                )
                expect(page.locator("#board .tile .letter").first).to_have_css("font-size", "23px")
        finally:
            host.shutdown()


def test_a_limit_on_replays_is_told_and_leaves_each_bot_some(site, cup, tmp_path):
    games = site.hall.exported(cup)
    done = export(site, cup, tmp_path, "--replays", 6)
    assert f"6 of the {len(games)} games" in done.stderr
    assert_stands_alone(tmp_path)
    assert (
        f"6 of {len(games)} games have a replay"
        in (tmp_path / f"html/{cup}/games.html").read_text()
    )
    kept = {path.stem for path in tmp_path.glob("html/*/matches/*.html")}
    replayed = [game.summary for game in games if game.summary.id in kept]
    assert len(replayed) == 6 and games[-1].summary in replayed
    assert len({player.entrant for game in replayed for player in game.players}) == 4


def test_a_limit_on_listed_games_is_told(site, cup, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_LISTED_GAMES", 3)
    [published] = write_site(site.hall.client(), [cup], tmp_path)
    assert published.notices() == [f"The pages of {NAME} list its last 3 games."]
    listed = (tmp_path / f"html/{cup}/games.html").read_text()
    assert "lists the last 3 of" in listed and listed.count('class="game"') == 3


def test_the_zip_is_the_same_site_and_only_for_organizers(site, cup, folder):
    path, author = f"/tournaments/{cup}/download/site.zip", site.hall.add_user(unique("author"))
    for token, status in (("", 401), (author, 403), (site.hall.admin_token, 200)):
        assert (path in site.get(f"/tournaments/{cup}", token).text) == (status == 200)
        reply = site.get(path, token)
        assert reply.status_code == status
    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    files = [path for path in folder.rglob("[!.]*") if path.is_file()]
    assert {n: archive.read(n) for n in archive.namelist() if not n.endswith("/")} == {
        str(path.relative_to(folder)): path.read_bytes() for path in files
    }


def test_a_front_page_leads_to_tournaments_in_any_state(site, cup, tmp_path, monkeypatch):
    upcoming = site.hall.create(start=False, open_entry=True)
    private = site.hall.create(pace_ms=60_000, entrants_only=True)
    front = """{% extends "base.html" %}{% block title %}Course{% endblock %}{% block main %}
        {% for id in ids %}<a href="/tournaments/{{ id }}">one</a>{% endfor %}
        {{ text|prose }}<form method="post">{{ forms.csrf() }}</form>{% endblock %}"""
    loader = ChoiceLoader([DictLoader({"front.html": front}), rendering._templates.loader])
    monkeypatch.setattr(rendering._templates, "loader", loader)
    targets = ["https://example.org/a?b=c&d", "notes.pdf", "/matches/0-0", "/tournaments/../x"]
    targets += [f"/tournaments/{cup}/{each}" for each in ("stage?stage=9", "games?entrant=../x")]
    ids, text = [cup, upcoming, private], " ".join(f"[link]({each})" for each in targets)

    written = write_site(
        site.hall.client(), ids, tmp_path, FrontPage("front.html", {"ids": ids, "text": text})
    )
    for each in (upcoming, private):
        site.hall.change(each, "cancel")
    assert [each.is_public for each in written] == [True, True, False]
    assert "is private" in written[2].notices()[0]
    assert_stands_alone(tmp_path)
    index = (tmp_path / "index.html").read_text()
    assert all(f'href="html/{each}/index.html"' in index for each in ids)
    assert 'href="https://example.org/a?b=c&amp;d"' in index
    assert index.count("<a>link</a>") == len(targets) - 1
    for words in ("Sign in", "Live now", "Who did what", site.hall.admin_token):
        assert not any(words in page for page in texts(tmp_path).values()), words


def test_the_jurys_notes_are_published(site, tmp_path):
    cup = site.played("house:greedy", "house:random", "house:random", options=SMALL, unrated=True)
    winner = site.hall.tournament(cup).standings.rows[0].player.name
    site.hall.cli("tournament", "disqualify", cup, winner, "--reason", "<b>copied</b>")
    write_site(site.hall.client(), [cup], tmp_path)
    assert_stands_alone(tmp_path)
    index = (tmp_path / "index.html").read_text()
    assert "<q>&lt;b&gt;copied&lt;/b&gt;</q>" in index and ">disqualified<" in index
