"""The JSON API and its event streams."""

import asyncio
import re

import pytest
from openapi_schema_validator import validate as validate_reply
from openapi_spec_validator import validate

from tests.contests.course import Course
from tests.support.assembled_hall import run_on_loop
from tests.web.running import events, unique
from turnhall_services.web.feeds import Feeds, MatchFeed


@pytest.fixture(scope="module")
def swiss(site):
    bots = ("house:random", "house:greedy", "house:random")
    return site.played(*bots, format="swiss", options='{"size": "3x3"}', games=4)


def test_every_reply_fits_the_openapi_description(site, swiss, tmp_path):
    description = site.api("/openapi.json")
    validate(description)
    course = Course(site.hall, tmp_path, ("red",), {})
    course.change(freeze=True)
    values = {
        "tournament_id": swiss,
        "match_id": f"{swiss}-0",
        "bot": "house:greedy",
        "key": "dots",
        "contest": course.name,
    }
    checked = 0
    for path, operations in description["paths"].items():
        content = operations.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if "application/json" in content:
            query = {"tournament_id": swiss} if path == "/matches" else {}
            reply = site.api(path.format(**values), token=site.hall.admin_token, params=query)
            schema = content["application/json"]["schema"]
            # The schemas were checked above, with the whole description.
            whole = schema | {"components": description["components"]}
            validate_reply(reply, whole, check_schema=False)
            checked += 1
    assert checked >= 20


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("/matches?tournament_id={}", "matches"),
        ("/tournaments/{}/standings?", "standings"),
        ("/tournaments/{}/pairings?", "pairings"),
        ("/tournaments/{}/entrants?", "entrants"),
    ],
)
def test_pages_add_up_to_the_whole(site, swiss, path, key):
    path, gathered, token = path.format(swiss), [], ""
    while True:
        page = site.api(f"{path}&page_size=2&page_token={token}")
        assert len(page[key]) <= 2
        gathered += page[key]
        if not (token := page["next_page_token"]):
            break
    assert len(gathered) > 2
    assert gathered == site.api(path)[key]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/nothing", 404, "nothing is at"),
        ("/tournaments/nothing", 404, "no tournament"),
        ("/tournaments/nothing/events", 404, "no tournament"),
        ("/matches/nothing/events", 404, "no match"),
        ("/leaderboards/dot", 404, 'Did you mean "dots"'),
        ("/tournaments?page_size=1001", 400, "page_size must be"),
        ("/tournaments?pagesize=1", 400, 'Did you mean "page_size"'),
        ("/matches", 400, "name a tournament or a bot"),
        ("/me", 401, "needs a token"),
    ],
)
def test_a_failure_is_json_that_says_why(site, path, status, said):
    reply = site.get(f"/api/v1{path}")
    assert reply.status_code == reply.json()["error"]["status"] == status
    assert said in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{", b'{"seats": 1}', b'{"sets": []}', b'{"seed": "\xff"}', b"{}"]
)
def test_a_bad_body_is_a_400(site, body):
    with site.visitor() as visitor:
        headers = {"Content-Type": "application/json"}
        assert visitor.post("/api/v1/matches", content=body, headers=headers).status_code == 400


def test_a_program_plays_and_a_stream_resumes_where_it_dropped(site):
    with site.visitor() as visitor:
        ruleset = {"name": "dots", "options_json": '{"size": "2x2"}'}
        created = visitor.post(
            "/api/v1/matches", json={"ruleset": ruleset, "seats": [{}, {}]}
        ).json()
        path = f"/api/v1/matches/{created['match_id']}"

        def play(seat, line):
            headers = {"X-Seat-Token": created["seat_tokens"][seat]}
            return visitor.post(f"{path}/moves", json={"move": {"notation": line}}, headers=headers)

        assert play(1, "a1-b1").json()["refusal"]["reason"] == "NOT_YOUR_TURN"
        for seat, line in ((0, "a1-b1"), (1, "a1-a2"), (0, "b1-b2")):
            play(seat, line)
        with visitor.stream("GET", f"{path}/events", headers={"Last-Event-ID": "1"}) as reply:
            stream = events(reply)
            missed = next(stream)
            play(1, "a2-b2")
            last, end = stream

    assert [ruling["move"] for ruling in missed["data"]["rulings"]] == ["a1-a2", "b1-b2"]
    assert (last["id"], [ruling["number"] for ruling in last["data"]["rulings"]]) == ("4", [4])
    assert last["data"]["outcome"]["winners"] == [1]
    assert end["event"] == "end"


def test_an_organizer_holds_a_tournament(site):
    bearer = {"Authorization": f"Bearer {site.hall.add_user(unique('org'), 'organizer')}"}
    settings = {
        "name": "by-api",
        "ruleset": {"name": "dots"},
        "stages": [{"format": "swiss", "games": 2}],
    }
    body = {"settings": settings, "entries": [{"bot": "house:random"}, {"bot": "house:greedy"}]}
    with site.visitor() as visitor:
        created = visitor.post("/api/v1/tournaments", json=body, headers=bearer).json()
        path = f"/api/v1/tournaments/{created['tournament']['id']}"
        visitor.post(f"{path}/changes", json={"change": "CHANGE_START"}, headers=bearer)
        with visitor.stream("GET", f"{path}/events") as reply:
            *_, last, _ = events(reply)
    assert (last["data"]["state"], last["data"]["games"]) == ("TOURNAMENT_STATE_FINISHED", 2)


def test_the_manual_lists_every_endpoint(site, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "web.md").read_text("utf-8")
    listed = set(re.findall(r"\| `(GET|POST|DELETE) ([^`]+)`", manual))
    assert listed == {
        (method.upper(), re.sub(r"{(\w+)}", lambda m: m[1].rpartition("_")[2].upper(), path))
        for path, operations in site.api("/openapi.json")["paths"].items()
        for method in operations
    }


def test_viewers_who_join_as_the_watch_starts_all_get_its_first_event(site):
    async def crowd(match_id):
        feeds = Feeds()

        async def join():
            return await feeds.stream(MatchFeed(site.hall.referee_address, match_id, ""), 0)

        joining = [asyncio.create_task(join())]
        # Someone arrives in every turn of the loop, so also in the one that brings the reply.
        while not joining[0].done():
            joining.append(asyncio.create_task(join()))
            await asyncio.sleep(0)
        streams = await asyncio.gather(*joining)
        await feeds.close()
        return streams

    streams = run_on_loop(crowd(site.friendly().id))
    assert len(streams) > 1
