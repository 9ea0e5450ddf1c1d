"""Stored things, as the API shows them."""

from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from turnhall.games.registry import game_named
from turnhall.matches.record import RECORD_FORMAT
from turnhall.v1 import records_pb2
from turnhall_services.lookup.schedules import Fixture, Schedule
from turnhall_services.store.documents import Entrant, MoveLog, Ruleset
from turnhall_services.store.ids import MatchId


def timestamp(time_ms: int) -> Timestamp | None:
    return Timestamp(seconds=time_ms // 1000, nanos=time_ms % 1000 * 10**6) if time_ms else None


def shown_ruleset(ruleset: Ruleset) -> records_pb2.Ruleset:
    return records_pb2.Ruleset(
        id=ruleset.id, name=ruleset.name, game=ruleset.game, options_json=ruleset.options_json
    )


def shown_player(entrant: Entrant, index: int) -> records_pb2.Player:
    if (version := entrant.version) is None:
        return records_pb2.Player(name=entrant.name, entrant=index)
    return records_pb2.Player(
        name=entrant.name,
        bot=version.reference,
        owner=version.owner,
        version=version.number,
        entrant=index,
    )


def shown_summary(
    schedule: Schedule, match_id: MatchId, entrants: Sequence[int], scores: Sequence[int]
) -> records_pb2.MatchSummary:
    tournament, game = schedule.tournament, schedule.game(match_id.number)
    assert game is not None
    return records_pb2.MatchSummary(
        id=str(match_id),
        tournament_id=tournament.id if tournament.plan else "",
        tournament_name=tournament.name,
        ruleset_name=tournament.ruleset.name,
        number=game.number,
        stage=game.stage,
        round=game.round,
        deal=game.deal,
        players=[shown_player(tournament.entrants[index], index) for index in entrants],
        scores=scores,
        replays=match_id.replay,
    )


def shown_record(fixture: Fixture, log: MoveLog) -> records_pb2.Record:
    """It gives the deal away, so the caller checks that the deal is over."""
    record = records_pb2.Record(
        format=RECORD_FORMAT,
        match=str(fixture.id),
        tournament=fixture.tournament.name,
        ruleset=shown_ruleset(fixture.tournament.ruleset),
        players=[fixture.player(seat).name for seat in range(len(fixture.entrants))],
        key=fixture.key.hex() if game_named(fixture.ruleset.game).has_chance else "",
        key_hash=fixture.key_hash,
    )
    state, add = fixture.start(), record.moves.add
    for seat, move, time_ms in zip(log.seats, log.moves, log.times_ms, strict=True):
        state, ruling = state.play(seat, move)
        add(seat=seat, move=move, points=ruling.points, time_ms=time_ms)
    for note in log.notes:
        record.moves[note.index].remark = note.remark
        record.moves[note.index].forfeit = note.forfeit
    assert state.outcome is not None
    record.scores.extend(state.outcome.scores)
    record.winners.extend(state.outcome.winners)
    record.reason = state.outcome.reason
    return record
