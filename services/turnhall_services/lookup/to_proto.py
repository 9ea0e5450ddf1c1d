"""Stored things, as the API shows them."""

from collections.abc import Sequence

from turnhall.client.protos import clock_message, record_message, timestamp, to_proto
from turnhall.v1 import bots_pb2, corrections_pb2, records_pb2
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.schedules import AnySchedule
from turnhall_services.rpc.access import Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    Entrant,
    Event,
    MoveLog,
    StoredRuleset,
    Tournament,
    Version,
    VersionState,
)
from turnhall_services.store.ids import MatchId


def ruleset_to_proto(ruleset: StoredRuleset) -> records_pb2.Ruleset:
    return to_proto(records_pb2.Ruleset, ruleset)


def player_to_proto(entrant: Entrant, index: int) -> records_pb2.Player:
    if (version := entrant.version) is None:
        return records_pb2.Player(name=entrant.name, entrant=index)
    return records_pb2.Player(
        name=entrant.name,
        bot=version.reference,
        owner=version.owner,
        version=version.number,
        entrant=index,
        params=version.settings,
        clock=clock_message(entrant.clock) if entrant.clock else None,
    )


def summary_to_proto(
    schedule: AnySchedule, match_id: MatchId, entrants: Sequence[int], scores: Sequence[int]
) -> records_pb2.MatchSummary:
    event, game = schedule.event, schedule.game(match_id.number, match_id.take)
    assert game is not None
    return records_pb2.MatchSummary(
        id=str(match_id),
        tournament_id=tournament_id_of(event),
        tournament_name=event.name,
        ruleset_name=event.ruleset.name,
        number=game.number,
        stage=game.stage,
        round=game.round,
        pairing=game.pairing,
        deal=game.deal,
        players=[player_to_proto(event.entrants[index], index) for index in entrants],
        scores=scores,
        replays=match_id.rematch,
    )


def corrections_to_proto(tournament: Tournament) -> list[corrections_pb2.Correction]:
    return [
        corrections_pb2.Correction(
            number=number,
            kind=each.kind,
            time=timestamp(each.time_ms),
            reason=each.reason,
            players=[player_to_proto(tournament.entrants[index], index) for index in each.entrants],
            settings=each.settings,
            games=len(each.games),
        )
        for number, each in enumerate(tournament.corrections, 1)
    ]


def tournament_id_of(event: Event) -> str:
    return event.id if isinstance(event, Tournament) else ""


def record_to_proto(fixture: Fixture, log: MoveLog, caller: Caller) -> records_pb2.Record:
    """It gives the deal away, so the caller checks that the deal is over."""
    record = fixture.record(log, caller.may_see_source_of)
    return record_message(record, ruleset_to_proto(fixture.event.ruleset))


def version_to_proto(version: Version) -> bots_pb2.BotVersion:
    return to_proto(
        bots_pb2.BotVersion,
        version,
        reference=version.reference,
        version=version.number,
        state=f"VERSION_STATE_{version.state.name}",
        uploader="",
        create_time=timestamp(version.created_ms),
    )


def versions_in_full(
    store: Store, versions: Sequence[Version], caller: Caller
) -> list[bots_pb2.BotVersion]:
    """With what only a bot's owner and the organizers see, where the caller may."""
    shown = [version_to_proto(version) for version in versions]
    own = [
        pair
        for pair in zip(shown, versions, strict=True)
        if caller.may_see_source_of(pair[1].owner)
    ]
    outputs = store.bots.check_outputs([version for _, version in own]) if own else []
    for (message, version), output in zip(own, outputs, strict=True):
        message.bundle_hash = "" if version.remote else version.content_hash
        message.check_output, message.uploader = output, version.uploader
        if version.state is VersionState.CHECKING:
            message.lacking.extend(store.lines.lacking(version.reference))
    return shown
