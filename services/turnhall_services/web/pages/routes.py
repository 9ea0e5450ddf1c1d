"""The table of pages and forms."""

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from turnhall.errors import TurnhallError
from turnhall.runtime.limits import MB, limit
from turnhall_services.web.failures import failure_of
from turnhall_services.web.pages import (
    accounts,
    bots,
    lists,
    matches,
    organizing,
    play,
    rules,
    tournaments,
)
from turnhall_services.web.security import limited_body, refuse_other_sites
from turnhall_services.web.visit import Fields, Visit

Handler = Callable[[Visit], Response]

_MAX_FIELDS = 64


def _page(path: str, handler: Handler) -> Route:
    async def answer(request: Request) -> Response:
        visit = Visit(request)
        return visit.with_cookies(await run_in_threadpool(handler, visit))

    return Route(path, answer)


def _live_page(path: str, handler: Handler) -> Route:
    """Open pages refresh themselves, and anonymous viewers of one share each rendering."""

    async def answer(request: Request) -> Response:
        visit = Visit(request)
        if visit.token or "x-refresh" not in request.headers:
            return visit.with_cookies(await run_in_threadpool(handler, visit))
        address = repr((request.scope["path"], request.scope["query_string"]))
        body = await visit.site.live_pages.result(
            address, lambda: run_in_threadpool(lambda: bytes(handler(visit).body))
        )
        return HTMLResponse(body)

    return Route(path, answer)


def _form(
    path: str, handler: Handler, show_again: Handler | None = None, most: str = "document_mb"
) -> Route:
    """A refused form is shown again with what was typed, so that nothing is lost."""

    def handle(visit: Visit) -> Response:
        visit.check_form_token()
        try:
            return handler(visit)
        except (TurnhallError, HTTPException) as error:
            if show_again is None:
                raise
            visit.failure = failure_of(error)
            return show_again(visit)

    async def answer(request: Request) -> Response:
        refuse_other_sites(request)
        visit = Visit(request)
        async with limited_body(request, most).form(
            max_files=1, max_fields=_MAX_FIELDS, max_part_size=limit("document_mb") * MB
        ) as form:
            visit.form = Fields(form)
            return visit.with_cookies(await run_in_threadpool(handle, visit))

    return Route(path, answer, methods=["POST"])


_TOURNAMENT = "/tournaments/{tournament_id}"
_MATCH = "/matches/{match_id}"

PAGE_ROUTES = [
    _live_page("/", lists.home),
    _live_page("/live", lists.live_matches),
    _live_page("/workers", lists.workers),
    _live_page("/tournaments", lists.tournaments),
    _page("/leaderboards", lists.leaderboards),
    _live_page("/leaderboards/{key:path}", lists.leaderboard),
    _page("/tournaments/new", organizing.tournament_form),
    _form("/tournaments/new", organizing.create, organizing.tournament_form),
    _live_page(_TOURNAMENT, tournaments.overview),
    _live_page(f"{_TOURNAMENT}/standings", tournaments.standings),
    _live_page(f"{_TOURNAMENT}/crosstable", tournaments.crosstable),
    _live_page(f"{_TOURNAMENT}/stage", tournaments.stage),
    _live_page(f"{_TOURNAMENT}/games", tournaments.games),
    _live_page(f"{_TOURNAMENT}/details", tournaments.details),
    _form(f"{_TOURNAMENT}/change", organizing.change),
    _form(f"{_TOURNAMENT}/enter", organizing.enter),
    _form(f"{_TOURNAMENT}/withdraw", organizing.withdraw),
    _page("/bots", bots.bot_list),
    _page("/bots/{bot:path}", bots.bot),
    _page("/bot-games/{bot:path}", bots.bot_games),
    _page("/upload", bots.upload_form),
    _form("/upload", bots.upload, bots.upload_form, "upload_mb"),
    _page(_MATCH, matches.match),
    _page(f"{_MATCH}/logs", matches.logs),
    _page(f"{_MATCH}/download/{{kind}}", matches.download),
    _page("/play", play.match_form),
    _form("/play", play.create, play.match_form),
    _page("/rules", rules.rules_page),
    _page("/rules/{game}", rules.rules_page),
    _page("/rule/{rule}", rules.find_rule),
    _page("/print/{game}", rules.blank_board),
    _page("/sign-in", accounts.sign_in_form),
    _form("/sign-in", accounts.sign_in, accounts.sign_in_form),
    _form("/sign-out", accounts.sign_out),
]
