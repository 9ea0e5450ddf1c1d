"""The site through nginx, with the shipped settings: HTTPS in front of two `web` processes."""

import io
import random
import ssl
import zipfile

import httpx
import pytest

from tests.operators.nginx import running_nginx, shipped
from tests.operators.servers import certificates
from tests.support.processes import free_port, run_cli
from tests.web.running import Site, events, form_token

LIMITS = {"TURNHALL_LIMIT_UPLOAD_MB": "4", "TURNHALL_LIMIT_GUEST_MATCHES_PER_MINUTE": "1"}


class Proxy:
    def __init__(self, hall, issuer):
        self.sites = [Site(hall, **LIMITS) for _ in range(2)]
        self.https, self.http = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self._trust = ssl.create_default_context(cafile=issuer)

    def visitor(self, **headers):
        """With no Sec-Fetch-Site, as an older browser: then Origin must agree with Host."""
        url = f"https://{self.https}"
        options = {"verify": self._trust, "timeout": 60, "trust_env": False}
        return httpx.Client(base_url=url, headers={"Origin": url} | headers, **options)


@pytest.fixture(scope="module")
def proxy(workerless_hall, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    made = certificates(folder)
    proxy = Proxy(workerless_hall, made.issuer)
    places = {
        "127.0.0.1:8080 ": proxy.sites[0].url.removeprefix("http://") + " ",
        "127.0.0.1:8081 ": proxy.sites[1].url.removeprefix("http://") + " ",
        "listen 80;": f"listen {proxy.http};",
        "listen 443": f"listen {proxy.https}",
        "/etc/letsencrypt/live/hall.example/fullchain.pem": made.certificate,
        "/etc/letsencrypt/live/hall.example/privkey.pem": made.key,
    }
    with running_nginx(folder, proxy.https, http=shipped("site.conf", places)):
        yield proxy


def sign_in(visitor, token):
    reply = visitor.post("/sign-in", data={"csrf": form_token(visitor), "token": token})
    assert reply.status_code == 303, reply.text
    return reply


def test_plain_http_is_sent_to_https_and_cookies_are_secure(proxy, workerless_hall):
    moved = httpx.get(f"http://{proxy.http}/bots?a=1", trust_env=False)
    assert moved.headers["location"] == "https://hall.example/bots?a=1"
    with proxy.visitor(**{"X-Forwarded-Proto": "http"}) as visitor:
        # nginx takes the two processes in turn, so one makes the form and the other reads it.
        sign_in(visitor, workerless_hall.add_user("anna"))
        assert [cookie.secure for cookie in visitor.cookies.jar] == [True, True]
        assert all("anna" in visitor.get("/").text for _ in range(2))


def test_uploads_meet_the_halls_limit_and_not_nginxs(proxy, workerless_hall):
    def upload(megabytes):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("bot.py", "pass")
            archive.writestr("weights", random.Random(1).randbytes(megabytes << 20))
        fields, files = {"csrf": form_token(visitor, "/upload")}, {"file": ("big.zip", packed)}
        return visitor.post("/upload", data=fields, files=files)

    with proxy.visitor() as visitor:
        sign_in(visitor, workerless_hall.add_user("boris"))
        assert upload(3).headers["location"].startswith("/bots/boris/")
        refused = upload(6)
        assert (refused.status_code, "4 MB" in refused.text) == (413, True)


def test_each_event_comes_through_as_it_happens(proxy):
    match = proxy.sites[0].friendly(size="2x2")
    path = f"/api/v1/matches/{match.id}/events"
    with proxy.visitor() as a, a.stream("GET", path) as one, a.stream("GET", path) as other:
        streams = [events(one), events(other)]
        assert [next(each)["data"]["move_count"] for each in streams] == [0, 0]
        match.play(0, match.seen_by(0).dots.free[0])
        assert [next(each)["data"]["move_count"] for each in streams] == [1, 1]


def test_a_visitor_cannot_choose_the_address_that_limits_go_by(proxy):
    def start_match(number):
        with proxy.visitor(**{"X-Forwarded-For": f"192.0.2.{number}"}) as visitor:
            body = {"ruleset": {"name": "dots"}, "seats": [{}, {}]}
            return visitor.post("/api/v1/matches", json=body).status_code

    # One for each process.
    assert [start_match(number) for number in range(3)] == [200, 200, 429]


def test_health_takes_a_bare_address_of_either_kind(proxy, workerless_hall):
    for address in (proxy.sites[0].url.removeprefix("http://"), workerless_hall.address):
        assert run_cli("health", address).stdout == "ok\n"
    assert "Is it running?" in run_cli("health", f"127.0.0.1:{free_port()}", status=3).stderr


def test_the_site_outlasts_one_of_its_processes(proxy):
    proxy.sites[0].stop()
    with proxy.visitor() as visitor:
        assert [visitor.get("/").status_code for _ in range(3)] == [200] * 3
