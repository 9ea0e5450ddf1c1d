"""The referee alone decides, whatever a worker sends."""

import hashlib

import pytest

from tests.support.acting_worker import ActingWorker, batch
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import free_port, wait_for
from turnhall.client import HallClient, Refused
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Clock
from turnhall_services.coordinator.jobs.service import MAX_FAILURES

ONE_BOX = '{"size": "2x2"}'
# The second seat closes the box.
GAME = [(0, "a1-b1"), (1, "a1-a2"), (0, "b1-b2"), (1, "a2-b2")]


def claimed(hall, worker, games=2, **settings):
    cup = hall.create(options=ONE_BOX, games=games, **settings)
    return cup, worker.claim()[0].match_id


def stored(hall, match_id):
    return hall.client("").referee.GetMatch(pb.GetMatchRequest(match_id=match_id)).match


@pytest.mark.parametrize(
    ("moves", "reason", "rule"),
    [
        ([(1, "a1-a2"), (0, "b1-a1")], "LINE_TAKEN", "D2"),
        ([(1, "a1-b2")], "NOT_A_LINE", "D1"),
        ([(1, "a1-a9")], "OFF_BOARD", "D1"),
        ([(0, "a1-a2")], "NOT_YOUR_TURN", "G1"),
        ([(7, "a1-a2")], "NOT_YOUR_TURN", "G1"),
        ([(1, "e4!")], "BAD_NOTATION", "G1"),
        ([*GAME[1:], (1, "resign")], "GAME_OVER", "G1"),
    ],
)
def test_an_illegal_move_is_refused_with_its_whole_batch(hall, worker, moves, reason, rule):
    cup, match = claimed(hall, worker)
    worker.send(batch(match, GAME[:1]))
    [verdict] = worker.send(batch(match, moves, after=1))
    assert (verdict.refusal.reason, verdict.refusal.rule) == (reason, rule)
    assert verdict.move_count == stored(hall, match).move_count == 1
    assert not verdict.finished
    assert hall.tournament(cup).tournament.games == 0


@pytest.mark.parametrize(
    ("moves", "finished", "scores"),
    [(GAME, True, [1, 0]), (GAME, False, [0, 1]), (GAME[:3], True, [0, 0])],
)
def test_a_wrong_claim_is_refused(hall, worker, moves, finished, scores):
    cup, match = claimed(hall, worker)
    [verdict] = worker.send(
        batch(match, moves, claim=pb.ResultClaim(finished=finished, scores=scores))
    )
    assert verdict.refusal.reason == "WRONG_CLAIM"
    assert hall.tournament(cup).tournament.games == 0
    [verdict] = worker.send(batch(match, GAME, claim=pb.ResultClaim(finished=True, scores=[0, 1])))
    assert verdict.finished and not verdict.HasField("refusal")


def test_a_worker_cannot_choose_the_opening(hall, worker):
    hall.create(openings=4, seed="1")
    [game] = worker.claim()
    lines = [(0, "a1-b1"), (1, "b1-c1"), (0, "c1-d1"), (1, "d1-e1")]
    assert worker.send(batch(game.match_id, lines))[0].refusal.reason == "WRONG_CLAIM"


def test_each_ruling_itemises_its_points_and_names_its_rule(hall, worker):
    _, match = claimed(hall, worker)
    [verdict] = worker.send(batch(match, GAME), with_rulings=True)
    [line] = verdict.rulings[-1].lines
    assert (line.seat, line.points, line.rule) == (1, 1, "D3")
    assert [ruling.rule for ruling in verdict.rulings[:3]] == ["D5"] * 3


def test_a_result_sent_twice_counts_once_and_gets_a_final_answer(hall, worker):
    cup, match = claimed(hall, worker)
    worker.send(batch(match, GAME))
    [again] = worker.send(batch(match, GAME))
    assert (again.refusal.reason, again.finished) == ("GAME_OVER", True)
    assert hall.tournament(cup).tournament.games == 1


def test_moves_sent_twice_or_out_of_order_are_not_played(hall, worker):
    _, match = claimed(hall, worker)
    worker.send(batch(match, GAME[:2]))
    for stray in (batch(match, GAME[:2]), batch(match, GAME[3:], after=3)):
        [verdict] = worker.send(stray)
        assert (verdict.refusal.reason, verdict.move_count) == ("WRONG_MOVE_NUMBER", 2)


def test_a_lease_covers_only_its_own_games(hall, worker):
    cup, match = claimed(hall, worker)
    assert worker.send(batch(f"{cup}-1", GAME))[0].refusal.reason == "LEASE_LOST"
    assert worker.send(batch(match, GAME), lease="made-up")[0].refusal.reason == "LEASE_LOST"


def test_a_game_goes_on_from_its_last_move_and_its_stale_holder_is_fenced_off(hall, worker):
    cup, match = claimed(hall, worker, clock=Clock(bank_ms=1000))
    worker.send(batch(match, GAME[:2]))
    heir = ActingWorker(worker.client)
    [other_game] = heir.claim()
    heir.send(batch(other_game.match_id, GAME))
    hall.expire_lease(worker.lease)
    [game] = wait_for(heir.claim, "the lease to run out")
    assert game.match_id == match
    assert [(m.seat, m.move, m.time_ms) for m in game.history] == [(*m, 1) for m in GAME[:2]]
    assert worker.renew().stop
    assert worker.send(batch(match, GAME[2:], after=2))[0].refusal.reason == "LEASE_LOST"
    assert heir.send(batch(match, GAME[2:], after=2))[0].finished
    assert hall.finish(cup).tournament.games == 2


def test_a_lease_that_is_not_renewed_runs_out(tmp_path, shared_redis):
    with assembled_hall(tmp_path, shared_redis, workers=0, timings={"lease_ms": 100}) as hall:
        silent, heir = (ActingWorker(hall.client(hall.worker_token)) for _ in range(2))
        _, match = claimed(hall, silent)
        wait_for(lambda: match in [game.match_id for game in heir.claim()], "the lease to run out")
        assert silent.renew().stop


def test_a_second_referee_carries_on_a_match(hall, worker):
    address = f"127.0.0.1:{free_port()}"
    hall.await_listening(hall.start("referee", "--grpc", address), address)
    _, match = claimed(hall, worker)
    with HallClient(hall.address, hall.worker_token, referee=address) as client:
        other = ActingWorker(client)
        other.lease = worker.lease
        for number, move in enumerate(GAME):
            [verdict] = (worker, other)[number % 2].send(batch(match, [move], after=number))
            assert (verdict.move_count, verdict.refusal.reason) == (number + 1, "")
    assert list(stored(hall, match).scores) == [0, 1]


def test_a_pause_or_a_cancel_calls_the_work_off(hall, worker):
    cup, match = claimed(hall, worker)
    assert not worker.renew().stop
    hall.change(cup, "pause")
    assert worker.renew().stop
    assert not ActingWorker(worker.client).claim()
    hall.change(cup, "cancel")
    assert worker.send(batch(match, GAME))[0].refusal.reason == "CANCELLED"


def test_games_handed_back_go_to_another_worker(hall, worker):
    hall.create(options=ONE_BOX, games=10)
    first, second = worker.claim()
    worker.renew(give_back_from=second.number)
    assert [game.number for game in ActingWorker(worker.client).claim()] == [second.number]
    assert worker.send(batch(second.match_id, GAME))[0].refusal.reason == "LEASE_LOST"
    assert worker.send(batch(first.match_id, GAME))[0].finished


def test_a_game_that_keeps_failing_is_shown_to_the_organizer_and_blames_no_bot(hall, worker):
    cup = hall.create(options=ONE_BOX)
    for _ in range(MAX_FAILURES):
        assert not hall.tournament(cup).tournament.error
        [game] = worker.claim()
        worker.release(failure="no rustc here.")
    shown = hall.tournament(cup)
    assert shown.tournament.error == f"match {game.match_id} failed 8 times: no rustc here."
    assert not any(row.forfeits for row in shown.standings.rows)
    assert not worker.claim()
    assert not hall.change(cup, "resume").error
    assert worker.claim()[0].match_id == game.match_id


def test_a_game_with_dealt_tiles_takes_no_openings(hall):
    with pytest.raises(Refused, match="has no openings"):
        hall.create(game="krestoslovitsa", openings=2)


def test_tournaments_take_turns(hall, worker):
    huge, small = hall.create(games=1_000_000), hall.create(games=4)
    served = []
    for _ in range(4):
        worker.claim()
        served.append(worker.run.tournament_id)
    assert sorted(served[:2]) == sorted(served[2:]) == sorted([huge, small])


def test_a_deal_stays_hidden_until_both_its_games_are_over(hall, worker):
    hall.create(game="krestoslovitsa")
    [first] = worker.claim()
    rack = worker.start(first).holdings()[0]
    moves = [(0, "exchange"), (1, "resign")]
    worker.send(batch(first.match_id, moves, notes=[pb.MoveNote(index=0, remark=rack)]))
    for token in ("", hall.admin_token):
        referee = hall.client(token).referee
        match = referee.GetMatch(pb.GetMatchRequest(match_id=first.match_id)).match
        assert match.HasField("outcome") and not match.deal_over
        assert (match.key, match.words.rack, match.rulings[0].move) == ("", "", "exchange 7")
        assert rack.encode() not in match.SerializeToString()
        with pytest.raises(Refused, match="waits until"):
            referee.GetRecord(pb.GetRecordRequest(match_id=first.match_id))
    [second] = worker.claim()
    assert (second.key, list(second.entrants)) == (first.key, list(first.entrants)[::-1])
    worker.send(batch(second.match_id, moves))
    opened = stored(hall, first.match_id)
    assert (opened.first_holdings[0], opened.rulings[0].remark) == (rack, rack)
    assert hashlib.sha256(bytes.fromhex(opened.key)).hexdigest() == match.key_hash
