"""The table of pages and forms."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from turnhall.errors import TurnhallError
from turnhall.runtime.account_settings import CALLBACK_PATH, LINK_PATH
from turnhall_services.web import senders
from turnhall_services.web.failures import failure_of, field_of
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages import (
    accounts,
    bots,
    jury,
    lists,
    matches,
    organizing,
    play,
    printing,
    results,
    rules,
    screen,
    signing_in,
    starters,
    tournaments,
)
from turnhall_services.web.pages.contests import managing
from turnhall_services.web.pages.contests import settings as contest_form
from turnhall_services.web.pages.contests import viewing as contests
from turnhall_services.web.pages.forms import UPLOAD_LIMIT, read_form
from turnhall_services.web.pages.publishing import download
from turnhall_services.web.visit import Visit

Handler = Callable[[Visit], Response]


async def _answered(visit: Visit, handler: Handler, queue: str) -> Response:
    """A handler that waits for a password's hash, or for another server, names a `queue`.

    Only a few of each queue hold a thread at once, so that a flood leaves other pages alone.
    """
    async with visit.site.queues[queue] if queue else nullcontext():
        return visit.with_cookies(await run_in_threadpool(handler, visit))


def _page(path: str, handler: Handler, is_live: bool = False, queue: str = "") -> Route:
    """A live page refreshes itself, and its anonymous viewers share each rendering."""

    async def answer(request: Request) -> Response:
        visit = Visit(request)
        if not is_live or visit.token or "x-refresh" not in request.headers:
            return await _answered(visit, handler, queue)
        address = repr((request.scope["path"], request.scope["query_string"], CHOSEN.get()))
        body = await visit.site.live_pages.result(
            address, lambda: run_in_threadpool(lambda: bytes(handler(visit).body))
        )
        return HTMLResponse(body)

    return Route(path, answer)


def _form(
    path: str,
    handler: Handler,
    show_again: Handler | None = None,
    *,
    sender: senders.SenderCheck = senders.users,
    size_limit: str = "",
    queue: str = "",
) -> Route:
    """A refused form is shown again with what was typed, so that nothing is lost."""

    def handle(visit: Visit) -> Response:
        visit.check_form_token()
        try:
            return handler(visit)
        except (TurnhallError, HTTPException) as error:
            if show_again is None:
                raise
            visit.failure, visit.failed_field = failure_of(error), field_of(error)
            return show_again(visit)

    async def answer(request: Request) -> Response:
        visit = Visit(request)
        async with read_form(visit, sender, size_limit) as form:
            visit.form = form
            return await _answered(visit, handle, queue)

    return Route(path, answer, methods=["POST"])


_TOURNAMENT = "/tournaments/{tournament_id}"
_CONTEST = "/contests/{contest}"
_USER = "/users/{name}"
_sign_in_form = partial(_form, sender=senders.anyone, queue="passwords")
_MATCH = "/matches/{match_id}"

PAGE_ROUTES = [
    _page("/", lists.home, is_live=True),
    _page("/live", lists.live_matches, is_live=True),
    _page("/workers", lists.workers, is_live=True),
    _page("/audit", lists.audit),
    _page("/tournaments", lists.tournaments, is_live=True),
    _page("/leaderboards", lists.leaderboards),
    _page("/leaderboards/{key:path}", lists.leaderboard, is_live=True),
    _page("/tournaments/new", organizing.tournament_form),
    _form(
        "/tournaments/new", organizing.create, organizing.tournament_form, size_limit="document_mb"
    ),
    _page(_TOURNAMENT, tournaments.overview, is_live=True),
    _page(f"{_TOURNAMENT}/standings", tournaments.standings, is_live=True),
    _page(f"{_TOURNAMENT}/crosstable", tournaments.crosstable, is_live=True),
    _page(f"{_TOURNAMENT}/stage", tournaments.stage, is_live=True),
    _page(f"{_TOURNAMENT}/games", tournaments.games, is_live=True),
    _page(f"{_TOURNAMENT}/details", tournaments.details, is_live=True),
    _page(f"{_TOURNAMENT}/screen", screen.screen, is_live=True),
    _page(f"{_TOURNAMENT}/download/site.zip", download.tournament_site),
    _form(f"{_TOURNAMENT}/change", organizing.change, tournaments.overview),
    _form(f"{_TOURNAMENT}/enter", organizing.enter, tournaments.overview),
    _form(f"{_TOURNAMENT}/withdraw", organizing.withdraw, tournaments.overview),
    _page(f"{_TOURNAMENT}/download/{{kind}}", results.download),
    _page(f"{_TOURNAMENT}/jury", jury.tab),
    _page(f"{_TOURNAMENT}/jury/edit", jury.edit_form),
    _form(f"{_TOURNAMENT}/jury/{{kind}}", jury.correct, jury.tab, size_limit="document_mb"),
    _page("/contests", contests.contest_list),
    _page("/contests/new", contest_form.new_form),
    _form("/contests/new", contest_form.create, contest_form.new_form, size_limit="document_mb"),
    _page(_CONTEST, contests.overview, is_live=True),
    _page(f"{_CONTEST}/teams", contests.teams, is_live=True),
    _page(f"{_CONTEST}/starters/{{language}}.zip", contests.starter),
    _page(f"{_CONTEST}/marks", contests.marks),
    _page(f"{_CONTEST}/marks.csv", contests.marks_file),
    _form(f"{_CONTEST}/join", contests.join, contests.overview),
    _form(f"{_CONTEST}/upload", contests.upload, contests.overview, size_limit=UPLOAD_LIMIT),
    _page(f"{_CONTEST}/manage", managing.manage),
    _page(f"{_CONTEST}/sources.zip", managing.sources),
    _page(f"{_CONTEST}/site.zip", managing.site),
    _form(f"{_CONTEST}/announce", managing.announce, managing.manage),
    _form(f"{_CONTEST}/roster", managing.roster, managing.manage, size_limit=UPLOAD_LIMIT),
    _form(f"{_CONTEST}/extend", managing.extend, managing.manage),
    _form(f"{_CONTEST}/freeze", managing.freeze, managing.manage),
    _form(f"{_CONTEST}/final", managing.start_final, managing.manage),
    _page(f"{_CONTEST}/settings", contest_form.edit_form),
    _form(
        f"{_CONTEST}/settings", contest_form.edit, contest_form.edit_form, size_limit="document_mb"
    ),
    _page("/bots", bots.bot_list),
    _page("/bots/{bot:path}", bots.bot),
    _form("/bots/{bot:path}", bots.delete, bots.bot),
    _page("/bot-downloads/{kind}/{bot:path}", results.download_bot_games),
    _page("/bot-games/{bot:path}", bots.bot_games),
    _page("/write-a-bot", starters.guide),
    _page("/starters/{game}/{language}.zip", starters.starter),
    _page("/upload", bots.upload_form),
    _form("/upload", bots.upload, bots.upload_form, size_limit=UPLOAD_LIMIT),
    _page(_MATCH, matches.match),
    _form(f"{_MATCH}/cancel", matches.cancel, matches.match),
    _form(f"{_MATCH}/again", play.again, matches.match, sender=senders.players),
    _page(f"{_MATCH}/logs", matches.logs),
    _page(f"{_MATCH}/download/{{kind}}", matches.download),
    _page("/play", play.match_form),
    _form("/play", play.create, play.match_form, sender=senders.players, size_limit="document_mb"),
    _page("/rules", rules.rules_page),
    _page("/rules/{game}", rules.rules_page),
    _page("/rule/{rule}", rules.find_rule),
    _page("/print", printing.blank_board),
    _page("/print/{game}", printing.blank_board),
    _page("/sign-in", signing_in.sign_in_form),
    _sign_in_form("/sign-in", signing_in.sign_in, signing_in.sign_in_form),
    _sign_in_form("/sign-in/provider", signing_in.go_to_provider, queue="provider"),
    _page(CALLBACK_PATH, signing_in.back_from_provider, queue="provider"),
    _form("/sign-out", signing_in.sign_out, sender=senders.anyone),
    _page("/sign-up", signing_in.sign_up_form),
    _sign_in_form("/sign-up", signing_in.sign_up, signing_in.sign_up_form),
    _page(LINK_PATH + "{key}", signing_in.link_form),
    _sign_in_form(LINK_PATH + "{key}", signing_in.use_link, signing_in.link_form),
    _page("/account", accounts.account),
    _form("/account/password", accounts.change_password, accounts.account, queue="passwords"),
    _page("/users", accounts.users),
    _form("/users", accounts.add_users, accounts.users),
    _page(_USER, accounts.account),
    _form(f"{_USER}/token", accounts.make_token, accounts.account),
    _form(f"{_USER}/revoke", accounts.revoke, accounts.account),
    _form(f"{_USER}/end-sessions", accounts.end_sessions, accounts.account),
    _form(f"{_USER}/link", accounts.make_link),
    _form(f"{_USER}/unlink", accounts.unlink, accounts.account),
    _form(f"{_USER}/role", accounts.change_role, accounts.account),
    _form(f"{_USER}/rename", accounts.rename, accounts.account),
    _form(f"{_USER}/delete", accounts.delete, accounts.account),
]
