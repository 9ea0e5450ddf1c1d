"""What a request's body may cost the site."""

import asyncio
import json
import re
import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tests.web.running import Site, form_token, unique
from turnhall_services.web.api.routes import ENDPOINTS
from turnhall_services.web.bodies import Bodies, Sender
from turnhall_services.web.pages.routes import PAGE_ROUTES

LARGE = 3_900_000
WRITES = [(e.method, f"/api/v1{e.path}") for e in ENDPOINTS if e.method != "GET"]
WRITES += [("POST", route.path) for route in PAGE_ROUTES if "POST" in route.methods]
WRITES = [(method, re.sub("{.*?}", "x", path)) for method, path in WRITES]
FOR_ANYONE = {"/sign-in", "/sign-out", "/api/v1/matches/x/moves", "/api/v1/matches/x/preview"}
FOR_ANYONE |= {"/sign-up", "/sign-in/provider", "/set-password/x", "/api/v1/matches/x/seat"}
FOR_PLAYERS = {"/play", "/api/v1/matches", "/matches/x/again", "/api/v1/matches/x/again"}
DOCUMENTS = {"/play", "/api/v1/matches", "/tournaments/new", "/api/v1/tournaments"}
DOCUMENTS |= {"/tournaments/x/jury/x", "/api/v1/tournaments/x/corrections"}
DOCUMENTS |= {"/contests/new", "/contests/x/settings"}


def credentials(token):
    return {"Authorization": f"Bearer {token}", "Cookie": f"turnhall_token={token}"}


def status(connection):
    with closing(connection):
        return connection.getresponse().status


@pytest.mark.parametrize("headers", [{}, credentials("made-up")])
def test_a_stranger_is_refused_before_any_of_the_body_has_come(site, headers):
    for method, path in WRITES:
        if path not in FOR_ANYONE | FOR_PLAYERS:
            assert status(site.begin(path, 100, b"", headers, method)) == 401, path
    assert status(site.begin("/api/v1/matches", 100, b"", credentials("made-up"))) == 401


def test_each_route_takes_only_the_size_that_it_needs(site):
    for method, path in WRITES:
        size = 5_000_000 if path in DOCUMENTS else 70_000
        headers = credentials(site.hall.admin_token)
        assert status(site.begin(path, size, b"", headers, method)) == 413, path


def test_a_body_of_no_stated_size_is_cut_off_and_its_sender_reads_why(site):
    with site.visitor() as visitor:
        reply = visitor.post("/sign-in", content=iter([b"x" * 50_000] * 40))
    assert (reply.status_code, reply.headers["connection"]) == (413, "close")
    assert "limit of 64 KB" in reply.text


def test_json_of_countless_values_is_refused_unparsed(site):
    with site.visitor() as visitor:
        reply = visitor.post("/api/v1/matches", json={"seats": [{}] * 2000})
    assert (reply.status_code, "more values than" in reply.text) == (400, True)


def test_a_long_word_list_and_a_full_field_still_pass(site):
    words = ["ZYZZYVA", "ABRACADABRA"] * 4000
    ruleset = {"name": "classic", "options_json": json.dumps({"words": words})}
    settings = {"name": "full", "ruleset": ruleset, "stages": [{"format": "swiss"}]}
    entries = [{"bot": "house:random", "name": f'{n}, "[{{'} for n in range(1024)]
    with site.visitor() as visitor:
        match = visitor.post("/api/v1/matches", json={"ruleset": ruleset, "seats": [{}, {}]})
        form = {"game": "classic", "opponent1": "friend", "rules": f"words={json.dumps(words)}"}
        played = visitor.post("/play", data=form | {"csrf": form_token(visitor)})
        body, headers = (
            {"settings": settings, "entries": entries},
            credentials(site.hall.admin_token),
        )
        cup = visitor.post("/api/v1/tournaments", json=body, headers=headers)
    assert (match.status_code, played.status_code, cup.status_code) == (200, 303, 200)


def test_large_bodies_have_only_so_much_room_and_visitors_leave_the_users_theirs(site):
    def refusals(senders, expected):
        """Start a large body for each, and return the first answers. The others stay open."""
        waiting = [site.begin("/api/v1/matches", LARGE, b"{", headers) for headers in senders]
        held.extend(waiting)
        found = []
        while len(found) < expected:
            ready = select.select([each.sock for each in waiting], [], [], 60)[0]
            waiting.remove(answered := next(each for each in waiting if each.sock in ready))
            found.append(status(answered))
        return found

    held, user = [], credentials(site.hall.add_user(unique("user")))
    try:
        assert refusals([{"X-Forwarded-For": "192.0.2.1"}] * 5, 3) == [429] * 3
        assert refusals([{"X-Forwarded-For": f"192.0.2.{n}"} for n in range(2, 7)], 3) == [503] * 3
        assert refusals([user] * 3, 1) == [429]
        small = {"ruleset": {"name": "dots"}, "seats": [{}, {}]}
        with site.visitor() as visitor:
            assert visitor.post("/api/v1/matches", json=small).status_code == 200
    finally:
        for connection in held:
            connection.close()


def test_a_stalled_body_gets_a_408_frees_its_room_and_loses_its_connection(site):
    hasty = Site(site.hall, TURNHALL_LIMIT_STALL_SECONDS="1")
    stalled = [hasty.begin("/api/v1/matches", LARGE, b" " * 1_000_000) for _ in range(2)]
    # No route reads this one's body.
    stalled.append(hasty.begin("/rules", 100, b"x", method="GET"))
    for connection, code in zip(stalled, (b"408", b"408", b"200"), strict=True):
        with closing(connection), connection.sock.makefile("rb") as until_closed:
            assert until_closed.read().split()[1] == code
    assert status(hasty.begin("/api/v1/matches", LARGE, b" " * LARGE)) == 400
    hasty.stop()


def run(coroutine):
    """Playwright holds this thread's event loop."""
    with ThreadPoolExecutor(1) as own_loop:
        return own_loop.submit(asyncio.run, coroutine).result()


async def read(bodies, receive):
    request = Request({"type": "http", "headers": [(b"content-length", b"1000")]}, receive)
    try:
        async with bodies.admitted(request, Sender("visitor", False), "") as limited:
            return await limited.body()
    except HTTPException as refusal:
        return refusal.status_code


def test_a_trickle_does_not_put_the_deadline_off(monkeypatch):
    async def trickle():
        await asyncio.sleep(0.05)
        return {"type": "http.request", "body": b"x", "more_body": True}

    monkeypatch.setenv("TURNHALL_LIMIT_STALL_SECONDS", "1")
    assert run(read(Bodies(), trickle)) == 408


def test_of_many_small_bodies_the_longest_silent_give_way(monkeypatch):
    async def crowd():
        bodies, go = Bodies(), asyncio.Event()

        async def late():
            await go.wait()
            return {"type": "http.request", "body": b"x"}

        reading = [asyncio.create_task(read(bodies, late)) for _ in range(503)]
        await asyncio.wait(reading[:3], timeout=30)
        go.set()
        return await asyncio.gather(*reading)

    monkeypatch.setenv("TURNHALL_LIMIT_STALL_SECONDS", "600")
    assert run(crowd()) == [408] * 3 + [b"x"] * 500
