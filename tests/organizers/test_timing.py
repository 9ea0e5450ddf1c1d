"""The deadline, the start, and stages that wait or have their own pace."""

import json

import pytest

from tests.organizers.files import ask, cup, read_until
from tests.sharing.people import Person, Slot
from tests.support.processes import run_cli, wait_for
from turnhall.client import Refused
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb

HOUR_S = 3600
FOUR = [{"name": name, "bot": "house:random"} for name in "abcd"]
SWISS_THEN_FINAL = [
    {"format": "swiss", "rounds": 1, "advance": 2},
    {"format": "single-elimination", "hold": True, "pace_ms": 700},
]


def in_hours(hall, hours):
    return {"seconds": hall.now_ms() // 1000 + hours * HOUR_S}


def playing(hall, tournament_id):
    wait_for(lambda: hall.tournament(tournament_id).tournament.HasField("start_time"), "the start")
    return [each.bot for each in hall.tournament(tournament_id).entrants][2:]


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_deadline_freezes_versions_before_the_start(idle_hall, by_hand):
    hall, anna = idle_hall, Person(idle_hall, "anna")
    times = {"deadline": in_hours(hall, 1), "starts": in_hours(hall, 3)}
    made = hall.create(open_entry=True, start=False, **times)
    anna.submit("bot")
    anna.enter(made, "anna/bot")
    assert "Entry is open until" in hall.cli("tournament", "show", made).stdout
    with hall.later(2 * HOUR_S):
        anna.submit("bot", "# late")
        shown = hall.cli("tournament", "show", made).stdout
        assert "not started" in shown and "deadline passed" in shown and "is open" not in shown
        if by_hand:
            hall.change(made, "start")
    with hall.later(0 if by_hand else 4 * HOUR_S):
        assert playing(hall, made) == ["anna/bot@1"]


def test_a_fixed_list_starts_at_its_time(idle_hall, tmp_path):
    file = cup(tmp_path, starts="2099-01-01T10:00:00Z", description="# Привет", allow_remote=False)
    for shown in (
        made := ask(idle_hall, "tournament", "create", file),
        json.loads(run_cli("run", file, "--dry-run", "--json").stdout),
    ):
        assert shown["starts"] == "2099-01-01T10:00:00Z"
        assert (shown["description"], shown["allow_remote"]) == ("# Привет", False)
    assert made["state"] == "created"
    with idle_hall.later(80 * 366 * 24 * HOUR_S):
        assert playing(idle_hall, made["id"]) == []


def test_a_ladder_takes_what_came_by_its_deadline_even_if_checked_later(idle_hall):
    hall, anna, slot = idle_hall, Person(idle_hall, "anna"), Slot(idle_hall)
    anna.submit("bot")
    bots = ("house:random", "house:greedy", "anna/bot")
    ladder = hall.create(bots, format="ladder", deadline=in_hours(hall, 1))
    hall.change(ladder, "pause")
    anna.upload("bot", "# in time")
    with hall.later(2 * HOUR_S):
        slot.check()
        anna.submit("bot", "# late")
        hall.change(ladder, "resume")
        assert playing(hall, ladder) == ["anna/bot@1", "anna/bot@2"]


def test_remote_bots_enter_unless_they_are_barred(idle_hall):
    hall, anna = idle_hall, Person(idle_hall, "anna")
    anna.client.bots.RegisterRemoteBot(
        bots_pb2.RegisterRemoteBotRequest(name="far", games=["dots"])
    )
    anna.enter(hall.create(open_entry=True, start=False), "anna/far")
    with pytest.raises(Refused, match="is a remote bot"):
        anna.enter(hall.create(open_entry=True, start=False, no_remote=True), "anna/far")


def test_a_held_stage_waits_and_then_has_its_own_pace(idle_hall, tmp_path, start):
    hall, slot = idle_hall, Slot(idle_hall)
    file = cup(tmp_path, name="cup", bots=FOUR, stages=SWISS_THEN_FINAL)
    assert "700 ms a move; waits for an organizer" in run_cli("run", file, "--dry-run").stdout
    running = start(hall, "run", file, "--json")
    made = wait_for(slot.take, "the start")
    assert slot.run.pace_ms == 0
    slot.release()
    slot.play_out()
    advice = f"waits for an organizer. `turnhall tournament start {made}` starts it."
    read_until(running.stderr, advice)
    assert advice in hall.cli("tournament", "show", made).stdout

    hall.change(made, "pause")
    assert hall.change(made, "resume").held_stage == 2 and not slot.take()
    first, *others = (row.player.name for row in hall.tournament(made).standings.rows)
    hall.cli("tournament", "withdraw", made, first)
    assert ask(hall, "tournament", "start", made)["held_stage"] is None
    assert slot.take() and slot.run.pace_ms == 700
    slot.release()
    slot.play_out()
    final = json.loads(running.communicate(timeout=60)[0])["stages"][1]
    assert sorted(final["pairings"][0]["bots"]) == sorted(others[:2])
    assert (final["hold"], final["pace_ms"]) == (True, 700)


def test_a_held_first_stage_needs_one_start_by_an_organizer(idle_hall):
    hall, stages = idle_hall, [pb.Stage(format="round-robin", hold=True)]
    assert hall.tournament(hall.create(stages=stages)).tournament.held_stage == 1
    assert not Slot(hall).take()
    hall.change(by_hand := hall.create(stages=stages, start=False), "start")
    assert Slot(hall).take() == by_hand


@pytest.mark.parametrize(
    "settings",
    [{"starts": {"seconds": 2**33}}, {"stages": [{"format": "round-robin", "pace_ms": 10**6}]}],
)
def test_the_new_keys_are_no_way_round_an_authors_limits(idle_hall, settings):
    with pytest.raises(Refused, match=r"only an organizer|from 0 to 10,000"):
        Person(idle_hall, "anna").compare(start=False, **settings)
