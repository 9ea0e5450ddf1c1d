"""An organizer can end any match, and a ladder."""

import pytest

from tests.sharing.people import Slot, friendly
from tests.support.acting_worker import batch
from turnhall.client import Refused
from turnhall.client.protos import record_from_message
from turnhall.matches.audit import referee_record
from turnhall.v1 import referee_pb2
from turnhall.v1 import tournaments_pb2 as pb


def cancel(client, match_id):
    client.referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=match_id))


def seen(client, match_id):
    return client.referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match


def audit(hall, tournament_id=""):
    request = pb.ListAuditEntriesRequest(tournament_id=tournament_id)
    entries = hall.client().tournaments.ListAuditEntries(request).entries
    return [(entry.user, entry.action, entry.detail) for entry in entries]


def test_a_friendly_in_play_stops_its_worker_and_never_comes_back(hall, anna):
    match, slot = friendly(hall.client(hall.web_token)), Slot(hall)
    slot.take()
    slot.send(batch(match, [(0, "a1-b1")]))
    with pytest.raises(Refused, match="organizer"):
        cancel(anna.client, match)
    cancel(hall.client(), match), cancel(hall.client(), match)
    assert slot.renew().stop
    slot.release()
    assert slot.take() == ""
    shown = seen(hall.client(""), match)
    assert (shown.cancelled, shown.to_move, shown.HasField("outcome")) == (True, -1, False)
    assert audit(hall).count(("admin", "cancel match", match)) == 1
    record = hall.client().referee.GetRecord(referee_pb2.GetRecordRequest(match_id=match)).record
    assert record.moves[-1].forfeit == "cancelled"
    assert referee_record(record_from_message(record), None).verdict.error is None


@pytest.mark.parametrize(("game", "bots"), [("dots", ["house:random"] * 2), ("classic", [""] * 3)])
def test_one_that_waits_for_a_slot_or_for_people_is_cancelled_too(hall, game, bots):
    options = '{"words": ["AT"]}' if game == "classic" else ""
    match = friendly(hall.client(), bots, {"name": game, "options_json": options})
    cancel(hall.client(), match)
    assert seen(hall.client(), match).cancelled and Slot(hall).take() == ""
    assert not hall.store.connection.redis.exists("th:live", "th:move-deadlines")


def test_a_tournaments_match_gives_nobody_points_and_the_rest_go_on(hall):
    cup, slot = hall.create(games=4), Slot(hall)
    slot.take()
    cancel(hall.client(), match := slot.run.games[0].match_id)
    slot.release()
    slot.play_out()
    report = hall.finish(cup)
    assert (report.tournament.games, sum(row.points for row in report.standings.rows)) == (4, 3)
    # Each of the three games that were played was resigned with all 16 boxes open.
    assert sum(row.spread for row in report.standings.rows) == -3 * 16
    assert ("admin", "cancel match", match) in audit(hall, cup)
    with pytest.raises(Refused, match="the match is over"):
        cancel(hall.client(), f"{cup}-1")


def test_a_ladder_is_finished_with_its_standings(hall):
    ladder, slot = hall.create(format="ladder", openings=0), Slot(hall)
    slot.take()
    slot.send(*(batch(game.match_id, [(0, "resign")]) for game in slot.run.games[:1]))
    assert hall.change(ladder, "finish").state == pb.TOURNAMENT_STATE_FINISHED
    assert slot.send(batch(slot.run.games[1].match_id, [(0, "resign")]))[0].HasField("refusal")
    slot.release()
    report = hall.tournament(ladder)
    assert ([row.points for row in report.standings.rows], slot.take()) == ([1, 0], "")
    with pytest.raises(Refused, match="is no ladder"):
        hall.change(hall.create(), "finish")


def test_organizers_see_who_played_a_game_and_everyone_its_processor_time(hall):
    cup, slot = hall.create(), Slot(hall)
    slot.take()
    match = slot.run.games[0].match_id
    slot.send(batch(match, [(0, "a1-b1")]), worker="old")
    slot.send(batch(match, [(1, "a2-b2"), (0, "resign")], 1, cpu_ms=[7, 0]), worker="new")
    slot.release(overloaded_games=1)
    assert (seen(hall.client(), match).workers, seen(hall.client(""), match).workers) == (
        ["old", "new"],
        [],
    )
    assert [move.cpu_ms for move in hall.exported(cup)[0].record.moves] == [0, 7, 0]
    tournament = hall.tournament(cup).tournament
    assert (tournament.overloaded_games, tournament.HasField("overload_time")) == (1, True)
