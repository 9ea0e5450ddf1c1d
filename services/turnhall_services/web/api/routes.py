"""The table of endpoints, and its routes."""

import inspect

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from turnhall.client.proto_json import json_bytes
from turnhall_services.web import senders
from turnhall_services.web.api import slices, waiting
from turnhall_services.web.api.endpoint import Endpoint, relay
from turnhall_services.web.api.openapi import describe
from turnhall_services.web.visit import API_PATH, Visit

_TOURNAMENT = "/tournaments/{tournament_id}"
_CONTEST = "/contests/{contest}"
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
    relay("/contests", "contests.ListContests", "Contests, newest first."),
    relay(_CONTEST, "contests.GetContest", "A contest, with its teams."),
    relay(f"{_CONTEST}/marks", "contests.GetMarks", "Everyone's marks, or the caller's own."),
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
    relay("/workers", "hall.ListWorkers", "The workers, their slots' work, and what waits."),
    relay("/me", "accounts.GetCaller", "Whose token this is."),
    relay("/audit", "tournaments.ListAuditEntries", "Who did what to accounts, bots and matches."),
    # A ruleset can hold a whole word list, so these two take a document.
    relay(
        "/matches",
        "referee.CreateMatch",
        "Start a friendly match. The site fills in `visitor`.",
        method="POST",
        sender=senders.players,
        size_limit="document_mb",
        call=Visit.create_match,
    ),
    relay(
        "/tournaments",
        "tournaments.CreateTournament",
        "Create one.",
        method="POST",
        size_limit="document_mb",
    ),
    relay(
        f"{_MATCH}/moves",
        "referee.SubmitMove",
        "Make a move.",
        method="POST",
        sender=senders.anyone,
    ),
    relay(
        f"{_MATCH}/preview",
        "referee.PreviewMove",
        "Score a move unmade.",
        method="POST",
        sender=senders.anyone,
    ),
    relay(
        f"{_MATCH}/seat",
        "referee.TakeSeat",
        "Take a seat, and optionally give a name.",
        method="POST",
        sender=senders.anyone,
    ),
    relay(
        f"{_MATCH}/again",
        "referee.PlayAgain",
        "Start or join the next match between the same players. The site fills in `visitor`.",
        method="POST",
        sender=senders.players,
        call=Visit.play_again,
    ),
    relay(f"{_MATCH}/cancel", "referee.CancelMatch", "End it with no winner.", method="POST"),
    relay(
        f"{_TOURNAMENT}/changes",
        "tournaments.ChangeTournament",
        "Start, pause, resume, cancel or archive a tournament, or finish a ladder.",
        method="POST",
    ),
    relay(
        f"{_TOURNAMENT}/corrections",
        "jury.CorrectTournament",
        "Edit, disqualify, reinstate, replay, finish or delete; or with `dry_run`, preview that.",
        method="POST",
        size_limit="document_mb",
    ),
    relay("/bots/{bot:path}", "bots.DeleteBot", "Delete a bot, or one version.", method="DELETE"),
]


def _route(endpoint: Endpoint) -> Route:
    async def reply(visit: Visit) -> Response:
        if inspect.iscoroutinefunction(endpoint.handler):
            response: Response = await endpoint.handler(visit)
            return response
        body = await run_in_threadpool(lambda: json_bytes(endpoint.handler(visit)))
        return Response(body, media_type="application/json")

    async def answer(request: Request) -> Response:
        visit = Visit(request)
        endpoint.check_query(visit)
        if endpoint.method == "GET":
            return await reply(visit)
        async with senders.admitted(visit, endpoint.sender, endpoint.size_limit) as limited:
            visit.body = await limited.body()
            return await reply(visit)

    return Route(API_PATH + endpoint.path, answer, methods=[endpoint.method])


def api_routes() -> list[Route]:
    description = json_bytes(describe(ENDPOINTS))

    async def openapi(request: Request) -> Response:
        return Response(description, media_type="application/json")

    return [Route(f"{API_PATH}/openapi.json", openapi), *map(_route, ENDPOINTS)]
