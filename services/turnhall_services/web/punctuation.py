"""Mends a link that was copied out of a sentence together with the punctuation after it."""

import re
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnhall_services.web.security import local_path
from turnhall_services.web.visit import API_PATH

_MARKS = ".,;:!?)]}>\"'»”’…"
_SPELLINGS = [each for mark in _MARKS for each in (mark, quote(mark), quote(mark).lower())]
# Pages don't refuse a bad value of these, and no good one ends in a mark.
_NEVER_REFUSED = re.compile(r"[?&](lang=[\w-]+|game=\w+|bot=(house(:|%3A)\w+|[^&]+(@|%40)\d+))")


def without_last_mark(scope: Scope) -> str:
    """The request's address, shortened. Empty if it ends in no mark."""
    address = _address(scope)
    for mark in _SPELLINGS:
        if address.endswith(mark):
            while address.endswith(mark):
                address = address.removesuffix(mark)
            return local_path(address)
    return ""


def _address(scope: Scope) -> str:
    path, query = scope["raw_path"].decode("latin1"), scope["query_string"].decode("latin1")
    return f"{path}?{query}" if query else str(path)


def _is_surely_stray(address: str) -> bool:
    last = max(address.find("?"), address.rfind("&"))
    return last >= 0 and _NEVER_REFUSED.match(address, last) is not None


class ForgivePunctuation:
    """The address is first tried as it is, since a name can end in a full stop or a bracket."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        shorter = without_last_mark(scope) if _is_a_followed_link(scope) else ""
        if not shorter:
            await self._app(scope, receive, send)
            return
        is_stray = _is_surely_stray(shorter)

        async def send_unless_refused(message: Message) -> None:
            nonlocal is_stray
            is_stray |= message["type"] == "http.response.start" and message["status"] in (400, 404)
            if not is_stray:
                await send(message)

        if not is_stray:
            await self._app(scope, receive, send_unless_refused)
        if is_stray:
            await RedirectResponse(shorter, 303)(scope, receive, send)


def _is_a_followed_link(scope: Scope) -> bool:
    """A program that calls the API is told of its mistake instead."""
    if scope.get("method") not in ("GET", "HEAD"):
        return False
    is_api = scope["path"].startswith(API_PATH + "/")
    return not is_api or "text/html" in Headers(scope=scope).get("accept", "")
