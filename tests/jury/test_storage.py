"""Crashes, races, backups, and what release 1 stored."""

import contextlib
import io
from itertools import count

import pytest

from tests.ageing.test_archiving import FIXTURES, after_the_cut, restored
from tests.jury.court import overturning
from turnhall_services.backup import copying
from turnhall_services.coordinator.tournaments.drafts import Draft

CORRECTIONS = {
    "disqualify": {"disqualify": "a", "dependents": True},
    "replay": {"replay": {"games": [0, 1]}, "dependents": True},
    "delete": {"delete": {}},
}


class Crash(BaseException):
    pass


@contextlib.contextmanager
def crashing(court, monkeypatch, after):
    """The process dies once it has sent that many packets to Redis, and half of the next."""
    kind, sent = court.redis.connection_pool.connection_class, count()
    send = kind.send_packed_command

    def send_or_die(connection, command, *arguments, **options):
        if (at := next(sent)) < after:
            return send(connection, command, *arguments, **options)
        if at == after:
            whole = b"".join(command)
            send(connection, [whole[: len(whole) // 2]], *arguments, **options)
        connection.disconnect()
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(kind, "send_packed_command", send_or_die)
        yield


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_a_crash_at_any_point_leaves_it_whole_or_undone(court, control, monkeypatch, kind):
    """Each try gets one step further, and starts from what the last one left."""
    cups = [hall.played("abcd", "single-elimination") for hall in (court, control)]
    for hall, cup in zip((court, control), cups, strict=True):
        hall.played("ab", name="other")
        hall.change(cup, "archive")
        hall.ratings()
    before = court.contents()
    for after in count():
        with contextlib.suppress(Crash), crashing(court, monkeypatch, after):
            court.correct(cups[0], **CORRECTIONS[kind])
        if court.contents() != before:
            break
    assert after > 10

    # The first try that left any trace died right after its transaction.
    court = court.another()
    control.correct(cups[1], **CORRECTIONS[kind])
    played = [hall.play_out(overturning({0, 1})) for hall in (court, control)]
    assert len(played[0]) == len(played[1])
    assert court.ratings() == control.ratings()
    if kind == "delete":
        assert not court.redis.keys(f"*{cups[0]}*")
    else:
        assert court.results(cups[0]) == control.results(cups[1])
        assert court.audit(cups[0]) == control.audit(cups[1])


def test_a_request_sent_twice_is_done_once(court):
    cup = court.played("ab")
    for _ in range(2):
        court.correct(cup, replay={"games": [0]}, request_id="once")
        court.play_out()
    assert len(court.report(cup).corrections) == 1


def test_a_correction_that_is_overtaken_is_drawn_up_again(court, monkeypatch):
    cup, commit, other = court.played("abcd"), Draft.commit, court.another()

    def overtaken(draft):
        monkeypatch.setattr(Draft, "commit", commit)
        other.correct(cup, disqualify="b")
        return commit(draft)

    monkeypatch.setattr(Draft, "commit", overtaken)
    assert court.correct(cup, disqualify="a").games == 4
    assert court.ranks(cup) == {"c": 1, "d": 2, "a": 3, "b": 3}


def test_a_director_opens_nothing_that_a_correction_has_overtaken(court, monkeypatch):
    cup, other = court.hold("abcd", "swiss"), court.another()
    court.play_out(games=4)
    open_blocks = court.store.blocks.open

    def overtaken(*arguments):
        other.correct(cup, replay={"games": [0]})
        open_blocks(*arguments)

    monkeypatch.setattr(court.store.blocks, "open", overtaken)
    court.director.advance(cup)
    assert len(other.schedules.get(cup).blocks()) == 1


def test_totals_are_not_folded_over_a_correction(court, monkeypatch):
    cup, other, fold = court.played("abc"), court.another(), court.store.leaderboards.fold

    def overtaken(*arguments):
        other.correct(cup, disqualify="a")
        fold(*arguments)

    monkeypatch.setattr(court.store.leaderboards, "fold", overtaken)
    court.leaderboard()
    assert other.leaderboard().games == 2


def test_a_backup_begins_again_and_its_hall_plays_the_replays(court, control, monkeypatch):
    cup = court.played("abcd", "single-elimination")
    cuts = after_the_cut(monkeypatch, lambda: court.correct(cup, **CORRECTIONS["replay"]))
    copy = restored(court, control)
    assert len(cuts) == 2
    for hall in (court, copy):
        assert len(hall.play_out(overturning({0, 1}))) == 4
    assert (copy.results(cup), copy.ratings()) == (court.results(cup), court.ratings())


@pytest.mark.parametrize("fixture", ["format-1", "release-1"])
def test_what_release_1_stored_can_be_corrected(court, fixture):
    copying.restore(court.store, io.BytesIO((FIXTURES / fixture / "hall.backup").read_bytes()), "")
    cups = [court.store.tournaments.event(each) for each in court.store.tournaments.newest(0, 99)]
    for cup in cups:
        if not cup.state.is_over:
            court.change(cup.id, "cancel")
    finished = [cup for cup in cups if cup.state == "finished"]
    assert finished
    for cup in finished:
        before, name = court.results(cup.id), cup.entrants[0].name
        court.correct(cup.id, disqualify=name)
        assert court.results(cup.id) != before
        assert not court.correct(cup.id, reinstate=name).HasField("dependents")
        assert court.results(cup.id) == before
    for cup in [cup for cup in finished if cup.archived] or finished[-1:]:
        first, *others = court.exported(cup.id)
        court.correct(cup.id, replay={"games": [first.summary.number]})
        assert len(court.play_out()) == 1
        court.change(cup.id, "archive")
        hall = court.recomputing()
        assert hall.exported(cup.id)[1:] == others
        assert hall.match(first.summary.id).move_count == len(first.record.moves)
    for cup in cups:
        court.correct(cup.id, delete={})
    assert court.store.leaderboards.rulesets() == []
