"""A person resigns out of turn, and the record holds only moves that were made in turn."""

from random import Random

import pytest

from tests.referee.friendly import Friendly
from tests.support.acting_worker import batch
from turnhall.client.protos import record_from_message
from turnhall.client.transfers import fetch_file
from turnhall.matches.record import record_json
from turnhall.records.exports import sheet_text
from turnhall.records.game_files import NO_OVERRIDES, replay_file
from turnhall.v1 import referee_pb2 as pb

THREE = ("", "", "")


@pytest.fixture
def verified(hall, tmp_path):
    """The moves and winners of a match, once its record and its sheet have both verified."""

    def verify(match):
        message = match.referee.GetRecord(pb.GetRecordRequest(match_id=match.id)).record
        record = record_from_message(message)
        assert record.format == 1
        (tmp_path / "game.json").write_bytes(record_json(record))
        sheet = sheet_text(record, lambda file: fetch_file(hall.client(), file))
        (tmp_path / "game.toml").write_text(sheet, encoding="utf-8")
        for name in ("game.json", "game.toml"):
            verdict = replay_file(tmp_path / name, NO_OVERRIDES).verdict
            assert (verdict.error, list(verdict.winners)) == (None, record.winners)
        return [(move.seat, move.move) for move in record.moves], record.winners

    return verify


def words(hall, seats=("", ""), options="{}"):
    return Friendly(hall, "classic", options, seats)


def test_of_two_players_the_other_wins_at_once(hall, verified):
    match = words(hall)
    reply = match.move(1, " Resign")
    assert (reply.ruling.move, reply.outcome.reason) == ("resign", "resigned")
    assert verified(match) == ([(0, "pass"), (1, "resign")], [0])
    stand_in = match.view().rulings[0]
    assert (stand_in.note.startswith("the referee made"), stand_in.remark) == (True, "")


def test_the_referees_move_is_not_a_pass_that_would_end_the_game(hall, verified):
    match = words(hall, options='{"pass_rounds": 1}')
    match.move(0, "pass")
    assert match.move(0, "resign").outcome.reason == "resigned"
    assert verified(match)[1] == [1]


@pytest.mark.parametrize("moves", range(12))
def test_at_any_moment_of_dots(hall, verified, moves):
    match, luck = Friendly(hall, options='{"size": "3x3"}'), Random(moves)
    for _ in range(moves):
        seen = match.view()
        match.move(seen.to_move, luck.choice(seen.dots.free))
    stayer = match.view().to_move
    assert not match.move(1 - stayer, "resign").HasField("refusal")
    assert list(match.view().resigned_seats) == [1 - stayer]
    if match.view().to_move < 0:
        assert verified(match)[1] == [stayer]
    else:
        assert moves >= 10


def test_with_no_turn_left_the_other_player_finishes_the_game(hall, verified):
    match = Friendly(hall, options='{"size": "2x5"}')
    lines = "a1-b1 b1-c1 c1-d1 d1-e1 a2-b2 b2-c2 c2-d2 a1-a2 b1-b2 c1-c2 d1-d2 d2-e2"
    for line in lines.split():
        match.move(match.view().to_move, line)
    assert (list(match.view().scores), match.view().to_move) == ([3, 0], 1)
    assert match.move(0, "resign").resignation_waits
    assert match.move(1, "e1-e2").outcome.reason == "board_full"
    assert verified(match)[1] == [0]


def test_at_a_table_of_three_all_see_it_and_the_others_play_on(hall, verified):
    match = words(hall, THREE)
    watched = match.watch()
    before = next(watched)
    assert match.move(2, "resign").resignation_waits
    after = next(watched)
    assert (list(after.resigned_seats), after.move_count) == ([2], 0)
    assert after.turn_since == before.turn_since
    assert match.move(2, "resign").resignation_waits
    match.move(0, "pass")
    assert match.move(1, "pass").ruling.move == "pass"
    assert (match.view().to_move, match.view().move_count) == (0, 3)
    assert match.move(2, "resign").refusal.reason == "NOT_YOUR_TURN"
    assert list(match.move(1, "resign").outcome.winners) == [0]
    assert verified(match)[0][2:] == [(2, "resign"), (0, "pass"), (1, "resign")]


def test_a_resignation_in_turn_can_leave_one_player(hall, verified):
    match = words(hall, THREE)
    match.move(2, "resign")
    match.move(0, "resign")
    assert verified(match) == ([(0, "resign"), (1, "pass"), (2, "resign")], [1])


def test_while_a_bot_thinks(hall, worker, verified):
    match = Friendly(hall, bots=("house:random", ""))
    [game] = worker.claim()
    assert list(match.move(1, "resign").outcome.winners) == [0]
    assert worker.send(batch(game.match_id, [(0, "a1-a2")]))[0].refusal.reason == "GAME_OVER"
    worker.release()
    assert verified(match)[1] == [0]


def test_bots_play_on_past_a_seat_that_has_resigned(hall, worker):
    match = words(hall, ("house:random", "", "house:random"))
    [game] = worker.claim()
    assert match.move(1, "resign").resignation_waits
    [verdict] = worker.send(batch(game.match_id, [(0, "pass")], claim={"scores": [0, 0, 0]}))
    assert (verdict.HasField("refusal"), verdict.move_count) == (False, 2)
    assert worker.send(batch(game.match_id, [], after=1))[0].refusal.reason == "LEASE_LOST"
    worker.release()
    [game] = worker.claim()
    assert [played.move for played in game.history] == ["pass", "resign"]
    assert not worker.claim()


def test_a_referee_that_has_not_heard_of_a_resignation_still_plays_it(hall):
    match = words(hall, THREE)
    match.move(0, "pass")

    def resign(friendly):
        friendly.resigned_seats = [2]

    # As another referee would, behind this one's cache.
    hall.store.friendlies.change(match.id.rpartition("-")[0], resign)
    match.move(1, "pass")
    assert match.view().to_move == 0


@pytest.mark.parametrize(("game", "move"), [("dots", "a1-b1"), ("classic", "pass")])
def test_no_other_move_is_taken_out_of_turn_and_no_seat_is_numbered(hall, game, move):
    assert Friendly(hall, game, "").move(1, move).refusal.message == "it is another player's turn."
