"""What the site keeps hidden, and what it refuses."""

import functools
import io
import re
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.contests.course import Course
from tests.support.processes import wait_for
from tests.web.running import events, form_token, unique
from turnhall_services.web.api.routes import ENDPOINTS
from turnhall_services.web.pages.routes import PAGE_ROUTES
from turnhall_services.web.security import local_path

RESULT_FILES = ("standings.csv", "games.csv", "sheets.zip", "records.zip")
SEED = "a-seed-that-nobody-may-see-9f31c7"
# It exchanges once and then passes, logging and remarking its rack. In one seat it may stall.
RACK_TELLER = """
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        seat, move = message["start"]["seat"], "exchange"
        print("ready", flush=True)
    elif "turn" in message:
        time.sleep(200 * (seat == %r))
        rack = message["turn"]["words"]["rack"]
        print(rack, file=sys.stderr, flush=True)
        print(move, "#", rack, flush=True)
        move = "pass"
"""


@functools.cache
def contest_on(hall):
    with tempfile.TemporaryDirectory() as folder:
        return Course(hall, Path(folder), ("red",), {}).name


def everything_shown(site, token, **values):
    """The text of every page and endpoint that can be read, and the first event of each stream."""
    paths = [route.path for route in PAGE_ROUTES if "GET" in route.methods]
    paths += [f"/api/v1{endpoint.path}" for endpoint in ENDPOINTS if endpoint.method == "GET"]
    values |= {"key": "krestoslovitsa", "game": "words", "rule": "W1", "name": "admin"}
    values |= {"contest": contest_on(site.hall), "language": "python"}
    addresses = {
        path.replace(":path", "").format(kind=kind, **values)
        for path in paths
        for kind in ("record", "sheet", "gcg", "word-list", "site.zip", *RESULT_FILES)
    }
    addresses.add(f"/api/v1/matches?bot={values['bot']}")
    shown = {}
    with site.visitor(token) as visitor:
        for address in addresses:
            with visitor.stream("GET", address) as reply:
                assert reply.status_code < 500, address
                is_stream = reply.headers.get("content-type") == "text/event-stream"
                shown[address] = str(next(events(reply))) if is_stream else text_of(reply)
    return shown


def text_of(reply):
    if reply.headers.get("content-type") != "application/zip":
        return reply.read().decode()
    archive = zipfile.ZipFile(io.BytesIO(reply.read()))
    return "".join(archive.read(name).decode() for name in archive.namelist())


def leaks(shown, secrets):
    """A rack is found in any order of its tiles."""
    racks = {"".join(sorted(secret)) for secret in secrets}
    return {
        address
        for address, text in shown.items()
        if any(secret in text for secret in secrets)
        or any("".join(sorted(run)) in racks for run in re.findall("[А-ЯЁ?]{7}", text))
    }


def secrets_of(site, match_id):
    match = site.api(f"/matches/{match_id}")["match"]
    racks = {rack for ruling in match["rulings"] for rack in ruling["holdings"] if rack}
    racks.update(match["first_holdings"])
    assert len(racks) > 2
    return {match["key"], *racks}


def test_nothing_shows_a_rack_or_the_key_of_a_live_match(site):
    game = site.friendly("krestoslovitsa")
    game.play(0, "exchange")
    values = {
        "match_id": game.id,
        "tournament_id": game.id.partition("-")[0],
        "bot": "house:greedy",
    }
    during = [everything_shown(site, token, **values) for token in ("", site.hall.admin_token)]
    rival = site.get(f"/api/v1{game.path}", headers={"X-Seat-Token": game.tokens[1]}).text
    own_rack = game.seen_by(1).words.rack
    game.play(1, "resign")

    secrets = secrets_of(site, game.id) | {*game.tokens}
    assert [leaks(shown, secrets) for shown in during] == [set(), set()]
    assert own_rack in rival
    assert not leaks({"rival": rival.replace(own_rack, "")}, secrets)
    assert f"/api/v1{game.path}" in leaks(everything_shown(site, "", **values), secrets)


def test_a_finished_game_stays_hidden_while_its_deal_has_another(site):
    token = site.hall.add_user(unique("teller"))
    bot = site.submit(token, "teller", RACK_TELLER % None)
    bots = (bot, site.submit(token, "stalls", RACK_TELLER % 0))
    cup = site.hall.create(bots, game="krestoslovitsa", seed=SEED, clock={"move_time_ms": 200_000})
    [first] = wait_for(lambda: site.api(f"/matches?tournament_id={cup}")["matches"])
    values = {"match_id": first["id"], "tournament_id": cup, "bot": bot.partition("@")[0]}
    during = [everything_shown(site, t, **values) for t in ("", token, site.hall.admin_token)]
    site.hall.change(cup, "cancel")

    secrets = secrets_of(site, first["id"])
    assert [leaks(shown, secrets | {SEED}) for shown in during] == [set()] * 3
    after = everything_shown(site, token, **values)
    assert f"/matches/{first['id']}/logs" in leaks(after, secrets)
    assert not leaks(after, {SEED})


def test_a_tournament_for_entrants_is_hidden_from_others(site):
    name = unique("private")
    cup = site.played(name=name, entrants_only=True, options='{"size": "2x2"}')
    values = {"match_id": f"{cup}-0", "tournament_id": cup, "bot": "house:greedy"}
    refresh = {"headers": {"X-Refresh": "1"}}
    assert name in site.get(f"/tournaments/{cup}", site.hall.admin_token, **refresh).text
    assert site.get(f"/tournaments/{cup}", **refresh).status_code == 404
    assert f"/api/v1/tournaments/{cup}/events" in leaks(
        everything_shown(site, site.hall.admin_token, **values), {name}
    )
    assert not leaks(everything_shown(site, "", **values), {name})


@pytest.mark.parametrize("path", ["/", "/nowhere", "/api/v1/tournaments", "/static/old/site.js"])
def test_the_content_security_policy_allows_only_the_site_itself(site, path):
    headers = site.get(path).headers
    policy = dict(part.split(maxsplit=1) for part in headers["content-security-policy"].split(";"))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'self'", "'none'"}
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("path", [r.path for r in PAGE_ROUTES if "POST" in r.methods])
def test_a_form_needs_its_own_token_and_origin(site, path):
    path = re.sub("{.*?}", "nothing", path.replace("{bot:path}", "a/b"))
    with site.visitor(site.hall.admin_token) as admin, site.visitor() as stranger:
        own = form_token(admin)
        for csrf, headers in (
            ("", {}),
            (form_token(stranger), {}),
            (own, {"Origin": "https://elsewhere.example"}),
            (own, {"Sec-Fetch-Site": "same-site"}),
        ):
            assert admin.post(path, data={"csrf": csrf}, headers=headers).status_code == 403
        assert admin.post(path, data={"csrf": own}).status_code in (303, 400, 404)


def test_a_write_to_the_api_ignores_the_cookie(site):
    path = f"/api/v1/tournaments/{site.hall.create(start=False)}/changes"
    with site.visitor(site.hall.admin_token) as admin:
        assert admin.post(path, json={"change": "CHANGE_CANCEL"}).status_code == 401


def test_signing_in_keeps_the_token_from_scripts(site):
    with site.visitor() as visitor:
        fields = {"csrf": form_token(visitor), "token": "wrong"}
        assert visitor.post("/sign-in", data=fields).status_code == 401
        reply = visitor.post("/sign-in?next=/bots", data=fields | {"token": site.hall.admin_token})
    assert reply.headers["location"] == "/bots"
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))


@pytest.mark.parametrize(
    "target", ["https://a.example", "//a.example", "/\\a.example", "/\t/a", ""]
)
def test_signing_in_never_leads_to_another_site(target):
    assert local_path(target) == "/"
