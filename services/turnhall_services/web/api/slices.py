"""Endpoints that page what the hall returns whole: a tournament's report, and a bot's rivals."""

import re
from collections.abc import Callable, Mapping, Sequence

from google.protobuf.descriptor import Descriptor
from starlette.exceptions import HTTPException

from turnhall.files.document import shown
from turnhall.v1 import corrections_pb2, leaderboards_pb2, records_pb2, tournaments_pb2
from turnhall_services.web.api.endpoint import (
    INTEGER,
    TEXT,
    Endpoint,
    Schema,
    array_of,
    object_of,
    page_size,
)
from turnhall_services.web.lookups import bot_results, numbered, rivals_by_games
from turnhall_services.web.visit import Visit

_NUMBER: Schema = {"type": "integer", "minimum": 1}
_TOURNAMENT = "/tournaments/{tournament_id}"


def _paged(
    path: str,
    summary: str,
    find: Callable[[Visit], Sequence[object]],
    item: Descriptor,
    query: Mapping[str, Schema] = {},
) -> Endpoint:
    """The reply's key is the last fixed word of the path."""
    key = re.findall(r"[/-](\w+)", path)[-1]

    def handler(visit: Visit) -> object:
        start = visit.query.number("page_token")
        end = start + page_size(visit)
        items = find(visit)
        return {key: items[start:end], "next_page_token": str(end) if end < len(items) else ""}

    reply = object_of(**{key: array_of(item)}, next_page_token=TEXT)
    return Endpoint(
        path, summary, handler, reply, {**query, "page_size": _NUMBER, "page_token": TEXT}
    )


def _tournament(visit: Visit) -> object:
    return {
        "tournament": visit.report.tournament,
        "notices": list(visit.report.standings.notices),
        "distinct_games": visit.report.standings.distinct_games,
        "left_out": list(visit.report.left_out),
        "corrections": list(visit.report.corrections),
        "dependents": visit.report.standings.dependents,
    }


def _standings(visit: Visit) -> Sequence[object]:
    stage, group = visit.query.number("stage", least=1), visit.query.number("group", least=1)
    standings = visit.report.standings
    if not (stage or group):
        return standings.rows
    tables = numbered(standings.stages, stage or 1, "stage").tables
    return numbered(tables, group or 1, "group").rows


def _pairings(visit: Visit) -> Sequence[object]:
    stage, wanted = visit.query.number("stage", 1, 1), visit.query.number("round", least=1)
    pairings = numbered(visit.report.standings.stages, stage, "stage").pairings
    return [pairing for pairing in pairings if pairing.round == wanted] if wanted else pairings


def _results(visit: Visit) -> Sequence[object]:
    results = bot_results(visit)
    for result in results:
        result.ClearField("rivals")
    return results


def _rivals(visit: Visit) -> Sequence[object]:
    key = visit.query.text("leaderboard")
    for result in bot_results(visit):
        if key in ("", result.leaderboard.key, result.leaderboard.ruleset.id):
            return rivals_by_games(result)
    if key:
        raise HTTPException(404, f"this bot is on no leaderboard {shown(key)}.")
    return []


ENDPOINTS = [
    Endpoint(
        _TOURNAMENT,
        "A tournament's settings and progress.",
        _tournament,
        object_of(
            tournament=tournaments_pb2.Tournament.DESCRIPTOR,
            notices=array_of(TEXT),
            distinct_games=INTEGER,
            left_out=array_of(tournaments_pb2.LeftOut.DESCRIPTOR),
            corrections=array_of(corrections_pb2.Correction.DESCRIPTOR),
            dependents=corrections_pb2.Dependents.DESCRIPTOR,
        ),
    ),
    _paged(
        f"{_TOURNAMENT}/entrants",
        "The entrants, in seeding order.",
        lambda visit: visit.report.entrants,
        records_pb2.Player.DESCRIPTOR,
    ),
    _paged(
        f"{_TOURNAMENT}/standings",
        "The standings, best first: overall, or of one stage's group.",
        _standings,
        tournaments_pb2.Standing.DESCRIPTOR,
        {"stage": _NUMBER, "group": _NUMBER},
    ),
    _paged(
        f"{_TOURNAMENT}/pairings",
        "The pairings of a Swiss or a knockout stage.",
        _pairings,
        tournaments_pb2.Pairing.DESCRIPTOR,
        {"stage": _NUMBER, "round": _NUMBER},
    ),
    _paged(
        "/bot-results/{bot:path}",
        "A bot's ratings and their history on each leaderboard, without its rivals.",
        _results,
        leaderboards_pb2.BotResults.DESCRIPTOR,
    ),
    _paged(
        "/bot-rivals/{bot:path}",
        "A bot's results against each rival on one leaderboard, by default its first.",
        _rivals,
        leaderboards_pb2.RivalResults.DESCRIPTOR,
        {"leaderboard": TEXT},
    ),
]
