"""Puts the site together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from turnhall.client.health import is_serving
from turnhall.client.proto_json import json_bytes
from turnhall.errors import TurnhallError
from turnhall_services.web.api.routes import api_routes
from turnhall_services.web.assets import static_files
from turnhall_services.web.bodies import LingeringClose
from turnhall_services.web.failures import failure_of
from turnhall_services.web.languages.catalog import CODES, language_of
from turnhall_services.web.languages.choosing import ChooseLanguage
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.pages.routes import PAGE_ROUTES
from turnhall_services.web.punctuation import ForgivePunctuation
from turnhall_services.web.security import SecurityHeaders
from turnhall_services.web.site import Site
from turnhall_services.web.visit import Visit

_HEALTH_TIMEOUT_S = 2


def _healthz(request: Request) -> Response:
    hall = request.app.state.site.hall
    with suppress(TurnhallError):
        if all(
            is_serving(each, _HEALTH_TIMEOUT_S) for each in {hall.address, hall.referee_address}
        ):
            return PlainTextResponse("ok\n")
    return PlainTextResponse("not ready\n", 503)


def _answer_failure(request: Request, error: Exception) -> Response:
    failure, visit = failure_of(error), Visit(request)
    if visit.is_api:
        body = json_bytes({"error": failure._asdict()})
        response = Response(body, failure.status, media_type="application/json")
    else:
        # If the hall is down, looking up the user would only fail again, and slowly.
        visit.user = None
        if failure.status < 500:
            with suppress(TurnhallError):
                visit.user = Visit(request).user
        visit.failure = failure
        response = visit.with_cookies(render(visit, "failure.html"))
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _client_left(request: Request, error: Exception) -> Response:
    return Response(status_code=400)


def build_app(site: Site) -> ASGIApp:
    for code in CODES:
        # So that no reader waits for a catalogue to be read.
        language_of(code)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await site.close()

    app = Starlette(
        routes=[Route("/healthz", _healthz), static_files(), *api_routes(), *PAGE_ROUTES],
        exception_handlers={
            HTTPException: _answer_failure,
            TurnhallError: _answer_failure,
            Exception: _answer_failure,
            ClientDisconnect: _client_left,
        },
        lifespan=lifespan,
    )
    app.state.site = site
    return LingeringClose(SecurityHeaders(ForgivePunctuation(ChooseLanguage(app))))
