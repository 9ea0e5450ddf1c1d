"""The site in a hall that is empty, limited or away."""

import re

import pytest

from tests.support.processes import kill_tree, wait_for
from tests.web.running import Site, form_token


@pytest.fixture(scope="module")
def bare_site(workerless_hall):
    limits = {"GUEST_MATCHES_PER_MINUTE": "2", "UPLOAD_MB": "1"}
    return Site(workerless_hall, **{f"TURNHALL_LIMIT_{name}": n for name, n in limits.items()})


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("/", "No tournaments yet"),
        ("/leaderboards/classic", "No rated games yet"),
        ("/bots", "No bots have been uploaded"),
        ("/bots/house:strong", "No games yet"),
        ("/workers", "No worker is connected"),
    ],
)
def test_an_empty_hall_says_so(bare_site, path, said):
    assert said in bare_site.get(path).text


def test_a_visitor_starts_only_so_many_games_a_minute(bare_site):
    body = {"ruleset": {"name": "dots"}, "seats": [{}, {}]}
    with bare_site.visitor() as visitor:
        replies = [visitor.post("/api/v1/matches", json=body) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert "limit of 2" in replies[-1].text


def test_an_upload_past_the_limit_is_refused_by_name(bare_site):
    with bare_site.visitor(bare_site.hall.admin_token) as admin:
        file = {"file": ("big.py", b"#" * 1_100_000)}
        reply = admin.post("/upload", data={"csrf": form_token(admin)}, files=file)
    assert (reply.status_code, "limit of 1 MB" in reply.text) == (413, True)


def test_with_no_guest_token_only_users_play_and_their_downloads_work(workerless_hall, tmp_path):
    site, admin = Site(workerless_hall, TURNHALL_WEB_TOKEN=""), workerless_hall.admin_token
    assert (site.get("/play").status_code, site.get("/play", admin).status_code) == (401, 200)
    game = site.friendly("classic", words=["ZYZZYVA"])
    game.play(0, "resign")
    assert site.get(f"{game.path}/download/word-list").status_code == 401
    offered = re.findall(f'href="({game.path}/download/.*?)"', site.get(game.path, admin).text)
    for address in offered:
        reply = site.get(address, admin)
        name = re.search('filename="(.*)"', reply.headers["content-disposition"])[1]
        (tmp_path / name).write_bytes(reply.content)
    saved = {path.suffix: path for path in tmp_path.iterdir()}
    assert saved.keys() == {".toml", ".json", ".gcg", ".txt"}
    assert saved[".txt"].read_text() == "ZYZZYVA\n"
    workerless_hall.cli("verify", saved[".toml"], saved[".json"])


@pytest.mark.parametrize("role", ["referee", "coordinator"])
def test_health_follows_the_hall(role_hall, role):
    hall, bare_site = role_hall, Site(role_hall)
    wait_for(lambda: bare_site.get("/healthz").status_code == 200)
    kill_tree(getattr(hall, role))
    assert bare_site.get("/healthz").status_code == 503
    away = bare_site.get("/")
    assert (away.status_code, "127.0.0.1" in away.text) == (503, False)

    hall.start(role, "--grpc", hall.referee_address if role == "referee" else hall.address)
    wait_for(lambda: bare_site.get("/healthz").status_code == 200)
    wait_for(lambda: bare_site.get("/").status_code == 200)
