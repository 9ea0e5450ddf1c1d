"""The time of submission decides which version plays."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contests.course import Course
from tests.sharing.people import Slot
from tests.support.processes import wait_for
from turnhall.client import Refused
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.bots import service

HOUR_S = 3600


@pytest.fixture
def cup(hall):
    deadline = {"seconds": hall.now_ms() // 1000 + HOUR_S}
    return hall.create(open_entry=True, start=False, deadline=deadline)


def playing(hall, cup):
    wait_for(lambda: hall.tournament(cup).tournament.state == pb.TOURNAMENT_STATE_RUNNING)
    return [entrant.bot for entrant in hall.tournament(cup).entrants][2:]


def await_closing(hall, cup):
    wait_for(lambda: hall.tournament(cup).tournament.awaits_checks, "entry to close")


def test_the_start_waits_for_a_version_that_came_in_time_and_not_for_a_late_one(hall, anna, cup):
    anna.enter(cup, anna.submit("bot").partition("@")[0])
    anna.upload("bot", "# in time")
    slot = Slot(hall)
    slot.take()
    with hall.later(2 * HOUR_S):
        await_closing(hall, cup)
        anna.submit("bot", "# late")
        assert hall.tournament(cup).tournament.state == pb.TOURNAMENT_STATE_CREATED
        slot.release(check={"passed": True, "games": ["dots"]})
        assert playing(hall, cup) == ["anna/bot@2"]


def test_a_first_version_can_be_entered_before_its_check(hall, anna, cup):
    anna.upload("bot")
    anna.enter(cup, "anna/bot")
    assert hall.change(cup, "start").awaits_checks
    with pytest.raises(Refused, match="is closed"):
        anna.enter(cup, "anna/bot@1")
    Slot(hall).check()
    assert playing(hall, cup) == ["anna/bot@1"]


def test_an_upload_that_is_still_being_unpacked_at_the_deadline_counts(
    hall, anna, cup, monkeypatch
):
    anna.submit("bot")
    anna.enter(cup, "anna/bot")
    unpacking, go_on, accept = threading.Event(), threading.Event(), service.accept_upload

    def slowly(*arguments):
        unpacking.set()
        go_on.wait(120)
        return accept(*arguments)

    monkeypatch.setattr(service, "accept_upload", slowly)
    with ThreadPoolExecutor(1) as pool:
        uploaded = pool.submit(anna.upload, "bot", "# just in time")
        unpacking.wait(60)
        awaited = hall.change(cup, "start").awaits_checks
        go_on.set()
        assert awaited and uploaded.result() == Slot(hall).check()
    assert playing(hall, cup) == ["anna/bot@2"]


@pytest.mark.parametrize("games", [["words"], []])
def test_the_last_version_that_passed_in_this_game_plays(hall, anna, cup, games):
    anna.submit("bot")
    anna.enter(cup, "anna/bot")
    anna.submit("bot", "# crashes in Dots", games=games)
    hall.change(cup, "start")
    assert playing(hall, cup) == ["anna/bot@1"]


def test_whoever_is_left_out_is_shown_with_the_reason(hall, anna, cup):
    anna.upload("bot")
    anna.enter(cup, "anna/bot")
    hall.change(cup, "start")
    Slot(hall).check(games=())
    assert playing(hall, cup) == []
    request = pb.GetTournamentRequest(tournament_id=cup)
    [left_out] = hall.client("").tournaments.GetTournament(request).left_out
    assert (left_out.name, left_out.bot) == ("bot", "anna/bot")
    assert left_out.reason == "anna/bot@1 failed its check, so it can't play."


def test_later_uploads_do_not_put_off_the_check_that_a_start_waits_for(hall, anna, cup):
    awaited = anna.upload("bot")
    anna.enter(cup, "anna/bot")
    hall.change(cup, "start")
    anna.upload("another")
    assert Slot(hall).take() == awaited


def test_the_version_that_came_in_time_cannot_be_deleted(hall, anna, boris, cup):
    anna.submit("bot"), boris.upload("bot")
    anna.enter(cup, "anna/bot"), boris.enter(cup, "boris/bot")
    hall.change(cup, "start")
    with hall.later(60):
        anna.upload("bot", "# late")
        with pytest.raises(Refused, match="version 1 is in cup"):
            anna.delete("anna/bot@1")
        assert anna.delete("anna/bot@2").versions == ["anna/bot@2"]


def test_a_version_that_failed_in_one_game_is_not_listed_as_passed(hall, anna):
    anna.submit("bot", games=["words"])
    assert "anna/bot@1  failed in dots" in hall.cli("bot", "list").stdout


def test_a_contests_rules_cannot_change_under_its_first_upload(hall, tmp_path):
    contest = Course(hall, tmp_path, ["red"], {})
    stored = hall.store.contests.get(contest.name)
    with hall.store.bots.receiving(stored.owner_of(stored.teams[0])):
        with pytest.raises(Refused, match="can't change once a team has uploaded"):
            contest.edit(rules={"size": "4x4"})
        assert contest.edit(team_size=3) == ["team_size"]
    assert contest.edit(rules={"size": "4x4"}) == ["game"]
