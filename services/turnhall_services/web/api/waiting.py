"""Endpoints that wait without holding a thread: event streams, and analysis."""

from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from turnhall.client import Refused
from turnhall.client.calls import get_caller
from turnhall.matches.record import record_json, ruleset_of
from turnhall.v1 import referee_pb2, tournaments_pb2
from turnhall_services.web.api.endpoint import INTEGER, TEXT, Endpoint, array_of, object_of
from turnhall_services.web.feeds import Feed, MatchFeed, TournamentFeed
from turnhall_services.web.fields import whole_number
from turnhall_services.web.lookups import match_record
from turnhall_services.web.visit import Visit

_EVENTS = "text/event-stream"
_NUMBER, _BOOLEAN = {"type": "number"}, {"type": "boolean"}
_INTEGER_OR_NULL, _NUMBER_OR_NULL = {"type": ["integer", "null"]}, {"type": ["number", "null"]}
_BETTER_MOVE = object_of(
    move=TEXT,
    gain=_NUMBER,
    chance=_NUMBER_OR_NULL,
    marks=array_of(object_of(place=TEXT, value=TEXT)),
)
_MOVE_ANALYSIS = object_of(
    number=INTEGER,
    seat=INTEGER,
    move=TEXT,
    points=INTEGER,
    opening=_BOOLEAN,
    forfeit=TEXT,
    loss={"type": ["integer", "null"], "description": "Points lost against the best move."},
    exact={"type": "boolean", "description": "False for an estimate."},
    value=_INTEGER_OR_NULL,
    best=array_of(object_of(move=TEXT, value=INTEGER)),
    decisive={"type": "boolean", "description": "It changed the result under perfect play."},
    comment=TEXT,
    margin=_NUMBER_OR_NULL,
    margin_lost=_NUMBER_OR_NULL,
    chance=_NUMBER_OR_NULL | {"description": "The mover's chance of winning, from 0 to 1."},
    chance_lost=_NUMBER_OR_NULL,
    proven=_BOOLEAN,
    grade=TEXT,
    better=array_of(_BETTER_MOVE),
)
_ANALYSIS = object_of(
    verdict=object_of(
        kind=TEXT, text=TEXT, seat=_INTEGER_OR_NULL, move=_INTEGER_OR_NULL, lost_by=_INTEGER_OR_NULL
    ),
    game=TEXT,
    players=array_of(TEXT),
    scores=array_of(INTEGER),
    winners=array_of(INTEGER),
    decisive_move=_INTEGER_OR_NULL,
    luck_and_play=array_of(object_of(luck=_NUMBER, play=_NUMBER)),
    moves=array_of(_MOVE_ANALYSIS),
)


async def _stream(visit: Visit, kind: type[Feed], address: str, cursor: int) -> Response:
    """Viewers of a public stream share one watch. A private one has a watch for each token."""
    (watched_id,) = visit.path.values()
    try:
        return await visit.site.feeds.stream(kind(address, watched_id, ""), cursor)
    except Refused:
        if not visit.token:
            raise
    # The token may have been revoked since its shared watch was last checked.
    await run_in_threadpool(lambda: get_caller(visit.hall))
    return await visit.site.feeds.stream(kind(address, watched_id, visit.token), cursor)


async def _match_events(visit: Visit) -> Response:
    cursor = visit.query.number("after_move")
    if last_id := visit.request.headers.get("last-event-id"):
        cursor = whole_number("Last-Event-ID", last_id)
    address = await run_in_threadpool(lambda: visit.site.hall.referee_address)
    return await _stream(visit, MatchFeed, address, cursor)


async def _tournament_events(visit: Visit) -> Response:
    return await _stream(visit, TournamentFeed, visit.site.hall.address, 0)


async def _analysis(visit: Visit) -> Response:
    def gather() -> tuple[bytes, dict[str, Path]]:
        record = match_record(visit)
        return record_json(record), dict(ruleset_of(record.ruleset, visit.fetch).files())

    analysis = await visit.site.analyses.analyse(*await run_in_threadpool(gather))
    if visit.token:
        # The wait can take minutes, and outlast the token.
        await run_in_threadpool(get_caller, visit.hall)
    return Response(analysis, media_type="application/json")


ENDPOINTS = [
    Endpoint(
        "/matches/{match_id}/events",
        "The match after each change, with the new rulings. Resumes from Last-Event-ID.",
        _match_events,
        referee_pb2.Match.DESCRIPTOR,
        {"after_move": INTEGER},
        media_type=_EVENTS,
    ),
    Endpoint(
        "/tournaments/{tournament_id}/events",
        "The tournament's progress, now and after each change.",
        _tournament_events,
        tournaments_pb2.Tournament.DESCRIPTOR,
        media_type=_EVENTS,
    ),
    Endpoint(
        "/matches/{match_id}/analysis",
        "Why the game was lost, and what each move lost, once the deal is over.",
        _analysis,
        _ANALYSIS,
    ),
]
