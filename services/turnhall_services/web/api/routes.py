"""The table of endpoints, and its routes."""

import inspect

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from turnhall.client.proto_json import json_bytes
from turnhall_services.web.api import slices, waiting
from turnhall_services.web.api.endpoint import Endpoint, relay
from turnhall_services.web.api.openapi import describe
from turnhall_services.web.security import limited_body, refuse_other_sites
from turnhall_services.web.visit import API_PATH, Visit

_TOURNAMENT = "/tournaments/{tournament_id}"
_MATCH = "/matches/{match_id}"

ENDPOINTS = [
    relay("/tournaments", "tournaments.ListTournaments", "Tournaments, newest first."),
    *slices.ENDPOINTS,
    relay(
        f"{_TOURNAMENT}/crosstable",
        "tournaments.GetCrosstable",
        "Results between the entrants in `rows` and those in `columns`: up to 10,000 cells.",
    ),
    relay(f"{_TOURNAMENT}/audit", "tournaments.ListAuditEntries", "Who did what."),
    relay("/leaderboards", "leaderboards.ListLeaderboards", "Leaderboards and their tops."),
    relay("/leaderboards/{key:path}", "leaderboards.GetLeaderboard", "One leaderboard."),
    relay("/bots", "bots.ListBots", "Each bot's newest version."),
    relay("/bots/{bot:path}", "bots.GetBot", "A bot's versions, newest first."),
    relay("/matches", "tournaments.ListMatches", "Finished games of a tournament or a bot."),
    relay("/live-matches", "referee.ListLiveMatches", "Matches in play."),
    relay(_MATCH, "referee.GetMatch", "A match, as a viewer or a seat may see it."),
    relay(f"{_MATCH}/record", "referee.GetRecord", "The record, once the deal is over."),
    relay(f"{_MATCH}/logs", "bots.GetLogs", "The logs of the caller's bots."),
    *waiting.ENDPOINTS,
    relay("/workers", "hall.ListWorkers", "The workers heard from lately."),
    relay("/me", "accounts.GetCaller", "Whose token this is."),
    relay(
        "/matches",
        "referee.CreateMatch",
        "Start a friendly match.",
        writes=True,
        call=Visit.create_match,
    ),
    relay(f"{_MATCH}/moves", "referee.SubmitMove", "Make a move.", writes=True),
    relay(f"{_MATCH}/preview", "referee.PreviewMove", "Score a move unmade.", writes=True),
    relay("/tournaments", "tournaments.CreateTournament", "Create one.", writes=True),
    relay(
        f"{_TOURNAMENT}/changes",
        "tournaments.ChangeTournament",
        "Start, pause, resume, cancel or archive a tournament.",
        writes=True,
    ),
]


def _route(endpoint: Endpoint) -> Route:
    async def answer(request: Request) -> Response:
        visit = Visit(request)
        endpoint.check_query(visit)
        if endpoint.body:
            refuse_other_sites(request)
            visit.body = await limited_body(request, "document_mb").body()
        if inspect.iscoroutinefunction(endpoint.handler):
            response: Response = await endpoint.handler(visit)
            return response
        reply = await run_in_threadpool(lambda: json_bytes(endpoint.handler(visit)))
        return Response(reply, media_type="application/json")

    return Route(API_PATH + endpoint.path, answer, methods=[endpoint.method])


def api_routes() -> list[Route]:
    description = json_bytes(describe(ENDPOINTS))

    async def openapi(request: Request) -> Response:
        return Response(description, media_type="application/json")

    return [Route(f"{API_PATH}/openapi.json", openapi), *map(_route, ENDPOINTS)]
