"""Taking a seat, giving a name, playing again, and matches that have stopped."""

import pytest

from tests.referee.friendly import Friendly
from tests.support.acting_worker import batch
from turnhall.client import Refused
from turnhall.v1 import referee_pb2 as pb


def take(match, seat, name=""):
    request = pb.TakeSeatRequest(match_id=match.id, seat_token=match.tokens[seat], name=name)
    match.referee.TakeSeat(request)


def again(hall, match, seat, token=""):
    request = pb.PlayAgainRequest(match_id=match.id, seat_token=match.tokens[seat])
    return hall.client(token or hall.web_token).referee.PlayAgain(request)


def seen(hall, match_id, token=""):
    request = pb.GetMatchRequest(match_id=match_id, seat_token=token)
    return hall.client("").referee.GetMatch(request).match


def test_a_seat_is_open_until_it_is_taken_or_moved_from(hall):
    match = Friendly(hall)
    watched = match.watch()
    assert list(next(watched).open_seats) == [0, 1]
    take(match, 1, " Оля ")
    latest = next(watched)
    assert (list(latest.open_seats), latest.players[1].name) == ([0], "Оля")
    take(match, 1)
    match.move(0, "resign")
    assert not match.view().open_seats
    with pytest.raises(Refused, match="can't change"):
        take(match, 1, "Another")
    record = match.referee.GetRecord(pb.GetRecordRequest(match_id=match.id)).record
    assert list(record.players) == ["Player 1", "Оля"]


@pytest.mark.parametrize("name", ["house:greedy", "a\nb", "x" * 1000, " "])
def test_a_bad_name_is_refused(hall, name):
    match = Friendly(hall)
    with pytest.raises(Refused, match="name"):
        take(match, 0, name)
    assert match.view().players[0].name == "Player 1"


@pytest.mark.parametrize(("game", "seats"), [("dots", 2), ("krestoslovitsa", 3)])
def test_everyone_who_plays_again_gets_their_own_seat_in_one_match(hall, game, seats):
    match = Friendly(hall, game, '{"tie": "replay"}' if seats == 2 else "", ("",) * seats)
    with pytest.raises(Refused, match="not over"):
        again(hall, match, 0)
    for seat in range(1, seats):
        match.move(seat, "resign")
    first = again(hall, match, 0)
    assert (match.view().next_match_id, match.view().next_seat_token) == (first.match_id, "")
    for seat in range(seats):
        joined = again(hall, match, seat, hall.admin_token)
        last = match.view(seat)
        assert (joined.match_id, joined.seat_token) == (first.match_id, last.next_seat_token)
        following = seen(hall, joined.match_id, joined.seat_token)
        assert following.players[following.seat].name == last.players[last.seat].name
        assert following.ruleset == last.ruleset
    assert following.players[0].name == "Player 2" or game != "dots"


def test_a_tournaments_game_says_when_it_is_paused_and_outlasts_its_cancelling(hall, worker):
    cup = hall.create()
    [game] = worker.claim()
    worker.send(batch(game.match_id, [(0, "a1-b1")]))
    watched = hall.client("").referee.WatchMatch(pb.WatchMatchRequest(match_id=game.match_id))
    assert not next(watched).match.paused
    hall.change(cup, "pause")
    assert next(watched).match.paused
    hall.change(cup, "cancel")
    [last] = [reply.match for reply in watched]
    assert (last.cancelled, last.paused, last.move_count) == (True, False, 1)
    assert (seen(hall, game.match_id).cancelled, seen(hall, game.match_id).to_move) == (True, -1)
    with pytest.raises(Refused, match="no match"):
        seen(hall, f"{cup}-2")
