"""Seats held by people: single moves, views and watching."""

import pytest

from tests.referee.friendly import Friendly
from tests.support.acting_worker import ActingWorker, batch
from tests.support.assembled_hall import assembled_hall
from turnhall.client import Refused
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Clock, Move


def test_two_people_play_to_the_end_while_a_viewer_watches(hall):
    match = Friendly(hall)
    watched = match.watch()
    assert next(watched).move_count == 0
    lines = ["a1-b1", "a1-a2", "b1-b2", "a2-b2"]
    for number, line in enumerate(lines):
        reply = match.move(number % 2, line.upper())
        assert [ruling.move for ruling in next(watched).rulings] == [reply.ruling.move] == [line]
    assert list(reply.outcome.winners) == [1]
    assert list(watched) == []
    record = match.referee.GetRecord(pb.GetRecordRequest(match_id=match.id)).record
    assert ([move.move for move in record.moves], list(record.scores)) == (lines, [0, 1])


def test_a_person_whose_move_is_refused_tries_again(hall):
    match = Friendly(hall)
    assert match.move(1, "a1-b1").refusal.reason == "NOT_YOUR_TURN"
    assert match.move(0, "a1-b2").refusal.rule == "D1"
    assert match.move(0, Move()).refusal.reason == "BAD_NOTATION"
    assert match.move(0, "a1-b1").ruling.number == 1


def test_a_move_sent_twice_with_its_number_is_played_once(hall):
    match = Friendly(hall, options='{"size": "3x3"}')
    assert match.move(0, "a1-c1", after_move=0).ruling.move == "a1-b1"
    match.move(1, "a1-a2")
    assert match.move(0, "a1-c1", after_move=0).refusal.reason == "WRONG_MOVE_NUMBER"


def test_a_request_sent_twice_makes_one_match(hall):
    first, again = (Friendly(hall, request_id="once") for _ in range(2))
    assert (first.id, first.tokens) == (again.id, again.tokens)


def test_only_a_seats_holder_moves_for_it_or_sees_its_rack(hall):
    match, other = (Friendly(hall, "krestoslovitsa", "") for _ in range(2))
    racks = [match.view(seat).words.rack for seat in (0, 1)]
    assert [len(rack) for rack in racks] == [7, 7]
    assert match.view().words.rack == ""
    assert racks[1].encode() not in match.view(0).SerializeToString()
    request = pb.SubmitMovesRequest(
        seat_tokens=[match.tokens[1]], batches=[batch(match.id, [(0, "resign")])]
    )
    [reply] = match.referee.SubmitMoves(iter([request]))
    assert reply.verdicts[0].refusal.reason == "NOT_YOUR_SEAT"
    for stolen in (other.tokens, ["", ""]):
        match.tokens = stolen
        with pytest.raises(Refused, match="belongs to no seat"):
            match.move(0, "resign")
    assert match.view().move_count == 0


def test_a_person_thinking_holds_no_worker_and_no_worker_moves_for_them(hall, worker):
    match = Friendly(hall, bots=("", "house:random"))
    assert not worker.claim()
    match.move(0, "a1-b1")
    [game] = worker.claim()
    overreach = batch(game.match_id, [(1, "a1-a2"), (0, "resign")], after=1)
    assert worker.send(overreach)[0].refusal.reason == "NOT_YOUR_SEAT"
    worker.send(batch(game.match_id, [(1, "a1-a2")], after=1))
    worker.release()
    assert not worker.claim()
    assert match.view(0).to_move == 0


def test_the_referee_runs_a_persons_clock(hall):
    match = Friendly(hall, clock=Clock(move_time_ms=50), people_on_clock=True)
    *_, last = match.watch()
    assert (last.rulings[-1].forfeit, list(last.outcome.winners)) == ("timeout", [1])


def test_a_crowd_of_friendly_matches_leaves_a_tournament_three_slots_in_four(
    tmp_path, shared_redis
):
    # In a hall of its own, since what other tests have used would count.
    with assembled_hall(tmp_path, shared_redis, workers=0) as hall:
        cup, worker = hall.create(games=1000), ActingWorker(hall.client(hall.worker_token))
        for _ in range(6):
            Friendly(hall, bots=("house:random", "house:random"))
        served = []
        for _ in range(12):
            worker.claim()
            served.append(worker.run.tournament_id == cup)
    assert served == 3 * [True, False, True, True]
