"""Chooses each request's language: by `?lang=`, then its cookie, then `Accept-Language`."""

import re
from contextvars import ContextVar

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnhall_services.web.languages.catalog import CODES, ENGLISH, Language, language_of

_COOKIE = "turnhall_lang"
_YEAR_S = 365 * 24 * 3600
_RANGE = re.compile(r"\s*([a-z]+(?:-\w+)*)\s*(?:;\s*q=([01](?:\.[0-9]*)?))?\s*")
_MAX_RANGES = 20

CHOSEN = ContextVar("language", default=ENGLISH)


def current_language() -> Language:
    return language_of(CHOSEN.get())


def _known(tag: str) -> str:
    """Such as "uk" for "uk-UA". Empty if the site lacks that language."""
    codes = {code.lower(): code for code in CODES}
    tag = tag.lower().replace("-", "_")
    return codes.get(tag) or codes.get(tag.partition("_")[0], "")


def _accepted(header: str) -> str:
    ranges = filter(None, map(_RANGE.fullmatch, header.lower().split(",")[:_MAX_RANGES]))
    offers = [(float(each[2] or 1), code) for each in ranges if (code := _known(each[1]))]
    weight, code = max(offers, key=lambda offer: offer[0], default=(0, ENGLISH))
    return code if weight else ENGLISH


class ChooseLanguage:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        asked = _known(request.query_params.get("lang", ""))
        kept = _known(request.cookies.get(_COOKIE, ""))

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and asked:
                secure = "; Secure" if scope["scheme"] == "https" else ""
                cookie = f"{_COOKIE}={asked}; Max-Age={_YEAR_S}; Path=/; SameSite=lax{secure}"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        code = asked or kept or _accepted(request.headers.get("accept-language", ""))
        earlier = CHOSEN.set(code)
        try:
            await self._app(scope, receive, send_with_cookie)
        finally:
            CHOSEN.reset(earlier)
