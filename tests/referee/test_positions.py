"""What a call costs the referee, and that one slow call holds up no other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.referee.friendly import Friendly
from turnhall.games.dots.state import DotsState
from turnhall.games.words.lexicon import lexicon
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1 import work_pb2
from turnhall_services.lookup.fixtures import find_fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.positions import Positions
from turnhall_services.store import matches


@pytest.fixture
def work(monkeypatch):
    """Notes each move that is ruled on, and each stored log that is unpacked."""
    done = []

    def note(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: done.append(name) or original(*given))

    note(DotsState, "play")
    note(matches, "decode_move_log")
    note(matches, "unpack_move_log")
    return done


def play(match, count):
    for _ in range(count):
        seen = match.view()
        assert match.move(seen.to_move, seen.dots.free[0]).HasField("ruling")


@pytest.mark.parametrize("moves", [1, 20, 24])
def test_a_read_with_no_new_move_replays_nothing_and_unpacks_nothing(hall, work, moves):
    match = Friendly(hall, options='{"size": "4x4"}')
    play(match, moves)
    assert work.count("play") == moves
    work.clear()
    seen = match.referee.GetMatch(pb.GetMatchRequest(match_id=match.id, after_move=moves)).match
    assert (seen.move_count, len(seen.rulings), seen.HasField("outcome")) == (moves, 0, moves == 24)
    assert len(match.view().rulings) == moves
    assert work == []


def test_another_referee_rules_only_on_the_moves_that_are_new_to_it(hall, work):
    match, other = Friendly(hall, options='{"size": "4x4"}'), Positions(hall.store)
    fixture = find_fixture(Schedules(hall.store), match.id)
    play(match, 10)
    assert other.read(fixture).move_count == 10
    play(match, 2)
    work.clear()
    position = other.read(fixture)
    assert work.count("play") == 2
    assert [ruling.move for ruling in position.rulings] == [r.move for r in match.view().rulings]


def test_a_move_that_compiles_a_lexicon_holds_up_no_other_call(hall, monkeypatch):
    compiling, finish, build_dawg = threading.Event(), threading.Event(), lexicon.build_dawg

    def slowly(*arguments):
        compiling.set()
        finish.wait(120)
        return build_dawg(*arguments)

    monkeypatch.setattr(lexicon, "build_dawg", slowly)
    # The bag is empty at once, so the first move must look for the placements that are left.
    options = '{"words": ["ХХ", "ХХХ"], "tiles": "Х1x4", "rack_size": 2}'
    match = Friendly(hall, "krestoslovitsa", options)
    with ThreadPoolExecutor(1) as pool:
        moved = pool.submit(match.move, 0, "8H ХХ")
        try:
            assert compiling.wait(60)
            assert hall.client().hall.GetHall(work_pb2.GetHallRequest(), timeout=30).version
            assert not moved.done()
        finally:
            finish.set()
        assert moved.result().ruling.outcome == "played"
