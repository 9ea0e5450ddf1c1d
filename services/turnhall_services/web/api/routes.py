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
    relay("/tournaments", "TournamentService.ListTournaments", "Tournaments, newest first."),
    *slices.ENDPOINTS,
    relay(
        f"{_TOURNAMENT}/crosstable",
        "TournamentService.GetCrosstable",
        "Results between the entrants in `rows` and those in `columns`: up to 10,000 cells.",
    ),
    relay(f"{_TOURNAMENT}/audit", "TournamentService.ListAuditEntries", "Who did what."),
    relay("/leaderboards", "LeaderboardService.ListLeaderboards", "Leaderboards and their tops."),
    relay("/leaderboards/{key:path}", "LeaderboardService.GetLeaderboard", "One leaderboard."),
    relay("/bots", "BotService.ListBots", "Each bot's newest version."),
    relay("/bots/{bot:path}", "BotService.GetBot", "A bot's versions, newest first."),
    relay("/matches", "TournamentService.ListMatches", "Finished games of a tournament or a bot."),
    relay("/live-matches", "RefereeService.ListLiveMatches", "Matches in play."),
    relay(_MATCH, "RefereeService.GetMatch", "A match, as a viewer or a seat may see it."),
    relay(f"{_MATCH}/record", "RefereeService.GetRecord", "The record, once the deal is over."),
    relay(f"{_MATCH}/logs", "BotService.GetLogs", "The logs of the caller's bots."),
    *waiting.ENDPOINTS,
    relay("/workers", "HallService.ListWorkers", "The workers heard from lately."),
    relay("/me", "AccountService.GetCaller", "Whose token this is."),
    relay(
        "/matches",
        "RefereeService.CreateMatch",
        "Start a friendly match.",
        writes=True,
        call=Visit.create_match,
    ),
    relay(f"{_MATCH}/moves", "RefereeService.SubmitMove", "Make a move.", writes=True),
    relay(f"{_MATCH}/preview", "RefereeService.PreviewMove", "Score a move unmade.", writes=True),
    relay("/tournaments", "TournamentService.CreateTournament", "Create one.", writes=True),
    relay(
        f"{_TOURNAMENT}/changes",
        "TournamentService.ChangeTournament",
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
