"""Slots are shared by class of work, and then by owner."""

from collections import Counter
from itertools import takewhile

import pytest

from tests.sharing.people import Person, Slot, friendly
from tests.support.processes import wait_for
from turnhall.v1 import work_pb2


def busy_slots(hall, count):
    slots = [Slot(hall) for _ in range(count)]
    assert all(slot.take() for slot in slots)
    return slots


def seconds_held(slots, seconds, move_s=1):
    """Play games that never end, with a move every `move_s`. Return the slots' time by event."""
    held = Counter()
    for _ in range(seconds // move_s):
        for slot in slots:
            held[slot.item] += move_s
            if slot.work(move_s).give_way:
                slot.release()
                slot.take()
    return held


def test_a_long_game_keeps_its_slot_while_nothing_waits(hall):
    friendly(hall.client(hall.web_token))
    [slot] = busy_slots(hall, 1)
    told = slot.work(3600)
    assert not (told.stop or told.others_wait or told.give_way)


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize("new_work", ["tournament", "check"])
def test_new_work_gets_the_next_slot_that_ends_a_move(hall, anna, boris, count, new_work):
    for number in range(4):
        friendly(hall.client(hall.web_token), visitor=str(number))
    anna.compare(), anna.compare()
    slots = busy_slots(hall, count)
    seconds_held(slots, 30, move_s=10)
    wanted = hall.create() if new_work == "tournament" else boris.upload("mine")
    yielding = next(slot for slot in slots if slot.work(10).give_way)
    yielding.release()
    assert yielding.take() == wanted


@pytest.mark.parametrize(("count", "move_s"), [(1, 1), (1, 10), (2, 1), (8, 2)])
def test_a_tournament_gets_three_quarters_beside_any_number_of_comparisons(hall, count, move_s):
    for number in range(10):
        Person(hall, f"author{number}").compare()
    slots = busy_slots(hall, count)
    cup = hall.create(games=1000)
    held = seconds_held(slots, 400 * move_s // (4 * count) * 2, move_s)
    assert 0.65 < held[cup] / held.total() < 0.85
    assert len(held) == 11


def test_an_owner_gains_nothing_by_starting_more(hall):
    web = hall.client(hall.web_token)
    many = [friendly(web, visitor="greedy") for _ in range(8)]
    slots = busy_slots(hall, 2)
    one = friendly(web, visitor="modest").partition("-")[0]
    held = seconds_held(slots, 40)
    assert held[one] == pytest.approx(held.total() / 2, abs=2)
    assert len(held) == 1 + len(many)


def test_two_organizers_games_are_not_interrupted_once_they_hold_their_shares(hall):
    other = Person(hall, "olga", "organizer")
    cups = {hall.create(games=1000), other.compare(unrated=False, entrants_only=False)}
    slots = busy_slots(hall, 3)
    assert {slot.item for slot in slots} == cups
    told = [slot.work(60) for slot in slots]
    assert all(each.others_wait and not each.give_way for each in told)


def test_checks_take_authors_in_turn_and_the_newest_version_first(hall, anna, boris):
    for number in range(3):
        with hall.later(number):
            anna.upload("bot", f"# {number}")
    boris.upload("bot")
    order = [Slot(hall).check() for _ in range(4)]
    assert order == ["anna/bot@3", "boris/bot@1", "anna/bot@2", "anna/bot@1"]
    assert Slot(hall).take() == ""


def test_a_check_whose_worker_died_is_handed_out_again(hall, anna):
    reference, slot = anna.upload("bot"), Slot(hall)
    assert (slot.take(), Slot(hall).take()) == (reference, "")
    hall.expire_lease(slot.lease)
    assert wait_for(Slot(hall).take) == reference


def commands_run(hall, action):
    """By Redis, inside its scripts too, in this hall's database."""
    client = hall.store.connection.redis
    with client.monitor() as monitor:
        action()
        client.echo("end")
        seen = list(takewhile(lambda line: line["command"] != "ECHO end", monitor.listen()))
    return sum(line["client_type"] == "lua" for line in seen)


def test_a_claim_costs_the_same_with_ten_times_the_friendlies_waiting(hall):
    hall.store.leases.claim("warm")
    costs = []
    for count in (10, 100):
        for number in range(count):
            friendly(hall.client(), visitor=str(number))
        costs.append(commands_run(hall, lambda: hall.store.leases.claim("test")))
    assert 0 < costs[1] <= costs[0] + 2


def test_anyone_sees_what_the_slots_do_and_only_organizers_for_whom(hall, anna, boris):
    slot = Slot(hall)
    slot.client.work.ReportWorker(
        work_pb2.ReportWorkerRequest(worker={"name": "test", "slots": 2, "rules_version": 1})
    )
    match = friendly(anna.client)
    slot.take()
    boris.upload("bot"), anna.upload("bot")

    def seen_by(client):
        return client.hall.ListWorkers(work_pb2.ListWorkersRequest())

    staff, anyone = seen_by(hall.client()), seen_by(hall.client(""))
    [work], [waiting] = staff.workers[0].work, staff.waiting
    assert (work.work_class, work.owner, work.subject) == (
        work_pb2.WORK_CLASS_FRIENDLY,
        "anna",
        match,
    )
    assert abs(work.start_time.ToMilliseconds() - hall.now_ms()) < 60_000
    assert (waiting.work_class, waiting.owners) == (work_pb2.WORK_CLASS_CHECK, 2)
    assert {each.subject for each in waiting.next} == {"anna/bot@1", "boris/bot@1"}
    assert anyone.workers[0].work[0].start_time == work.start_time
    assert anyone.waiting[0].owners == 2
    for shown in (anyone, seen_by(anna.client)):
        assert not any(secret in str(shown) for secret in ("anna", "boris", match))


@pytest.mark.parametrize(
    ("clock", "role", "most_ms"),
    [
        ({"bank_ms": 600_000}, "author", 10_000),
        ({"bank_ms": 5000, "increment_ms": 10_000}, "author", 10_000),
        ({"bank_ms": 600_000, "move_time_ms": 50}, "author", 50),
        ({"bank_ms": 5000}, "author", 0),
        ({"bank_ms": 600_000}, "organizer", 0),
    ],
)
def test_only_an_organizers_bank_lets_one_move_hold_a_slot_for_long(hall, clock, role, most_ms):
    person = Person(hall, "vera", role)
    person.compare(games=2, clock=clock), friendly(person.client, clock=clock)
    clocks = [slot.run.clock for slot in busy_slots(hall, 2)]
    assert [(each.move_time_ms, each.bank_ms) for each in clocks] == 2 * [
        (most_ms, clock["bank_ms"])
    ]
