"""The site of a hall that strangers share. The tests play the workers' part."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from playwright.sync_api import expect

from tests.sharing.people import Person, Slot, friendly
from tests.support.acting_worker import batch
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import suspended, wait_for
from tests.web.running import Site, events, unique
from tests.web.test_safety import everything_shown, leaks
from turnhall.v1 import accounts_pb2, tournaments_pb2, work_pb2


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_redis):
    folder, timings = tmp_path_factory.mktemp("hall"), {"readmit_s": 0.05}
    with assembled_hall(folder, shared_redis, workers=0, timings=timings) as hall:
        yield Site(hall, TURNHALL_LIMIT_GUEST_MATCHES_PER_MINUTE="3")


@pytest.fixture
def hall(site):
    """Each test finds no work waiting."""
    yield site.hall
    admin = site.hall.client()
    for each in admin.tournaments.ListTournaments(
        tournaments_pb2.ListTournamentsRequest()
    ).tournaments:
        if each.state < tournaments_pb2.TOURNAMENT_STATE_FINISHED:
            site.hall.change(each.id, "cancel")
    Slot(site.hall).play_out()


@pytest.fixture
def anna(hall):
    return Person(hall, unique("anna"))


@pytest.fixture
def boris(hall):
    return Person(hall, unique("boris"))


def write(site, method, path, token):
    with site.visitor() as visitor:
        return visitor.request(
            method, f"/api/v1{path}", headers={"Authorization": f"Bearer {token}"}
        )


def revoke(person):
    person.hall.client().accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(name=person.name))


def accept_questions(page):
    asked = []
    page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
    return asked


def test_parallel_visitors_keep_to_the_limit_and_cannot_name_their_share(site, hall):
    def start(number):
        body = {"ruleset": {"name": "dots"}, "seats": [{"bot": "house:random"}] * 2}
        address = {"X-Forwarded-For": f"2001:db8::{number}" if number else "192.0.2.1"}
        with site.visitor() as visitor:
            body["visitor"] = str(number)
            return visitor.post("/api/v1/matches", json=body, headers=address).status_code

    with ThreadPoolExecutor(13) as pool:
        assert sorted(pool.map(start, range(13))) == [200] * 4 + [429] * 9
    assert [queue["owners"] for queue in site.api("/workers")["waiting"]] == [2]


def test_everyone_sees_the_slots_work_and_only_organizers_whose(site, hall, anna, boris, open_page):
    worker = work_pb2.ReportWorkerRequest(worker={"name": "test", "slots": 2, "rules_version": 1})
    match, slot = friendly(anna.client), Slot(hall)
    slot.take()
    experiment = boris.compare(name="boris-idea")
    slot.client.work.ReportWorker(worker)
    for token in ("", anna.token):
        text = site.get("/workers", token).text
        assert all(word in text for word in ("friendly", "since", "1 free slot", "for 1 user"))
        assert not any(word in text for word in (match, experiment, boris.name, "Cancel"))

    page = open_page("/workers", hall.admin_token)
    expect(page.locator(f"#waiting a[href='/tournaments/{experiment}']")).to_have_text("boris-idea")
    expect(page.locator(".worker")).to_contain_text(f"for {anna.name}")
    accept_questions(page)
    with page.expect_navigation(url="**/workers"):
        page.get_by_role("button", name="Cancel").click()
    assert slot.renew().stop
    slot.release()
    page.get_by_role("link", name="Audit log").click()
    expect(page.locator("dd").last).to_have_text(f"admin: cancel match {match}")
    assert [site.get("/audit", token).status_code for token in ("", anna.token)] == [401, 403]


def test_a_cancelled_match_reads_as_cancelled(site, hall, anna, open_page):
    cup, slot = hall.create(), Slot(hall)
    slot.take()
    match = slot.run.games[0].match_id
    slot.send(batch(match, [(0, "a1-b1")], cpu_ms=[7]), worker="rack-9")
    viewer, page = open_page(f"/matches/{match}"), open_page(f"/matches/{match}", hall.admin_token)
    expect(viewer.locator("#ruling")).to_contain_text("1 ms (CPU 7 ms)")
    expect(page.locator("#workers")).to_have_text("Played on rack-9")
    assert "rack-9" not in viewer.content() and "Cancel" not in viewer.content()
    assert write(site, "POST", f"/matches/{match}/cancel", anna.token).status_code == 403

    asked = accept_questions(page)
    page.get_by_role("button", name="Cancel this match").click()
    for each in (viewer, page):
        expect(each.locator("#status")).to_have_text("This game was cancelled.")
        expect(each.locator("#moves .notation")).to_have_text(["a1-b1", "cancelled"])
        assert not any(word in each.inner_text("main") for word in ("resign", "forfeit"))
    assert "Nobody gets points" in asked[0]
    viewer.goto(f"/tournaments/{cup}/games")
    expect(viewer.locator(".stack a.game .tag")).to_have_text(["cancelled"])
    slot.release()
    other = friendly(anna.client)
    assert write(site, "POST", f"/matches/{other}/cancel", hall.admin_token).json() == {}
    assert site.api(f"/matches/{other}")["match"]["cancelled"]


def test_a_tournament_tells_of_checks_of_who_was_left_out_and_of_overload(
    site, hall, anna, open_page
):
    anna.upload("late")
    cup = hall.create(("house:random", "house:greedy", f"{anna.name}/late"), start=False)
    page = open_page(f"/tournaments/{cup}")
    hall.change(cup, "start")
    expect(page.locator(".lead-in")).to_contain_text("have been checked")
    slot = Slot(hall)
    slot.check(games=())
    expect(page.locator("#left-out")).to_contain_text(f"late: {anna.name}/late@1 failed its check")
    assert [each["name"] for each in site.api(f"/tournaments/{cup}")["left_out"]] == ["late"]
    wait_for(slot.take)
    slot.release(overloaded_games=2)
    assert "overloaded in 2 games" in site.get(f"/tournaments/{cup}").text


def test_an_organizer_paces_a_ladder_and_finishes_it(site, hall, open_page):
    page = open_page("/tournaments/new", hall.admin_token)
    page.get_by_label("Name").first.fill("ladder")
    page.get_by_label("Format").select_option("ladder")
    page.get_by_label("Games an hour").fill("1200")
    page.get_by_role("button", name="Create and start").click()
    accept_questions(page)
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("h1 .tag")).to_have_text("finished")
    assert "at most 1,200" in site.get(f"{page.url}/details").text


def test_an_author_deletes_versions_and_the_results_stay(
    site, hall, anna, boris, open_page, console_errors
):
    bot = f"{anna.name}/mine"
    anna.submit("mine", "1"), anna.submit("mine", "2")
    cup = hall.create((bot, "house:random"))
    assert "Delete" not in site.get(f"/bots/{bot}", boris.token).text
    assert write(site, "DELETE", f"/bots/{bot}@1", boris.token).status_code == 403
    with site.visitor(anna.token) as by_cookie:
        assert by_cookie.delete(f"/api/v1/bots/{bot}@1").status_code == 401
    assert write(site, "DELETE", f"/bots/{bot}@1", anna.token).json()["versions"] == [f"{bot}@1"]
    assert f'value="{bot}@1"' not in site.get(f"/play?bot={bot}@1").text

    page = open_page(f"/bots/{bot}", anna.token)
    page.get_by_text("Delete a version").click()
    page.get_by_label("What to delete").select_option("all")
    for typed, refusal, status in (("min", "to confirm", "400"), ("mine", "is not over", "409")):
        page.get_by_label("To confirm").fill(typed)
        page.get_by_role("button", name="Delete").click()
        expect(page.get_by_role("alert")).to_contain_text(refusal)
        assert status in console_errors.pop()
    Slot(hall).play_out()
    hall.finish(cup)
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("h1")).to_have_text("mine deleted")
    expect(page.locator("#versions .tag")).to_have_text(["deleted"] * 2)
    expect(page.locator("a.game")).to_have_count(2)
    assert "Play against" not in page.content() and bot not in site.get("/play").text


@pytest.mark.parametrize("kind", ["experiment", "for entrants"])
def test_nothing_that_its_owner_has_opened_shows_to_others(site, hall, anna, boris, kind):
    name, slot = unique("hidden"), Slot(hall)
    bots = (anna.upload(name, unchecked=True), "house:random")
    ruleset = {"name": "dots", "options_json": json.dumps({"size": "2x2"})}
    if kind == "experiment":
        anna.compare(bots, games=2, name=name, ruleset=ruleset)
    else:
        hall.create(bots, name=name, entrants_only=True, options=ruleset["options_json"])
    event = slot.take()
    slot.send(batch(match := slot.run.games[0].match_id, [(0, "a1-b1")]))
    # Its id would open it, so no list may give that away.
    unlisted = friendly(anna.client, ("", bots[0]))
    values = {"tournament_id": event, "match_id": match, "bot": "house:random"}
    refresh = {"headers": {"X-Refresh": "1"}}

    def check():
        own = leaks(everything_shown(site, anna.token, **values), {name})
        assert {"/play", "/bots", f"/api/v1/matches/{match}/events"} <= own
        assert name in site.get("/live", anna.token, **refresh).text
        for token in (boris.token, ""):
            assert name not in site.get("/live", token, **refresh).text
            shown = everything_shown(site, token, **values)
            assert not leaks(shown, {name, unlisted})
            assert "error" in json.loads(shown[f"/api/v1/matches/{match}/analysis"])
            assert site.get(f"/bots/{anna.name}/{name}", token).status_code == 404
            assert f'value="{bots[0]}"' not in site.get(f"/play?bot={bots[0]}", token).text

    # Her streams stay open, so that the site has feeds that it could wrongly share.
    with site.visitor(anna.token) as hers:
        with (
            hers.stream("GET", f"/api/v1/matches/{match}/events"),
            hers.stream("GET", f"/api/v1/tournaments/{event}/events"),
        ):
            check()
        slot.send(batch(match, [(1, "resign")], 1))
        assert hers.get(f"/api/v1/matches/{match}/analysis").status_code == 200
    for token in (boris.token, ""):
        assert site.get(f"/api/v1/matches/{match}/analysis", token).status_code == 404
    assert "tag private" in site.get(f"/bots/{anna.name}/{name}", anna.token).text
    assert ("tag experiment" in site.get("/tournaments", anna.token).text) == (kind == "experiment")
    slot.release()


def test_a_revoked_token_loses_its_streams_and_its_page(
    site, hall, anna, boris, open_page, console_errors
):
    bots = [person.submit("bot") for person in (anna, boris)]
    cup, slot = hall.create(bots, entrants_only=True), Slot(hall)
    slot.take()
    slot.send(batch(match := slot.run.games[0].match_id, [(0, "a1-b1")]))
    page = open_page(f"/matches/{match}", anna.token)
    expect(page.locator("#moves li")).to_have_count(1)
    paths = (f"/api/v1/matches/{match}/events", f"/api/v1/tournaments/{cup}/events")
    with (
        site.visitor(anna.token) as hers,
        site.visitor(boris.token) as his,
        hers.stream("GET", paths[0]) as moves,
        hers.stream("GET", paths[1]) as progress,
        his.stream("GET", paths[0]) as his_moves,
    ):
        revoke(anna)
        assert [hers.get(path).status_code for path in paths] == [401, 401]
        assert all("event" not in each for reply in (moves, progress) for each in events(reply))
        slot.send(batch(match, [(1, "resign")], 1))
        assert list(events(his_moves))[-1]["event"] == "end"
    expect(page.locator("h1")).to_have_text("Not found")
    console_errors.clear()
    slot.release()


def test_an_analysis_is_not_given_to_a_token_revoked_meanwhile(site, hall, anna):
    match = anna.compare(games=2) + "-0"
    Slot(hall).play_out()
    web = psutil.Process(site.process.pid)
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(site.get, f"/api/v1/matches/{match}/analysis", anna.token)
        with suspended(wait_for(web.children)):
            revoke(anna)
        assert reply.result().status_code == 401


def test_a_version_that_failed_in_one_game_is_not_shown_as_passed(site, anna):
    anna.submit("bot", games=["words"])
    page = site.get(f"/bots/{anna.name}/bot").text
    assert "failed in Dots and Boxes" in page and "tag passed" not in page
