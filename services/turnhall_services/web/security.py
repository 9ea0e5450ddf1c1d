"""The headers of every response, and the checks that a write came from this site's own pages."""

import hmac

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnhall.runtime.limits import limit
from turnhall_services.web.assets import STATIC_PATH

TOKEN_COOKIE = "turnhall_token"
FORM_COOKIE = "turnhall_form"
PROVIDER_COOKIE = "turnhall_provider"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    # With "no-referrer", browsers would send our own forms with "Origin: null".
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_CACHE_FOREVER = (b"cache-control", b"max-age=31536000, immutable")
_NO_CACHE = (b"cache-control", b"no-store")


class SecurityHeaders:
    """Also keeps replies out of shared caches, since they depend on who asks."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope.get("path", "").startswith(STATIC_PATH + "/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = _CACHE_FOREVER if is_static and message["status"] < 400 else _NO_CACHE
                message["headers"] = [*message["headers"], *_HEADERS, caching]
            await send(message)

        await self._app(scope, receive, send_with_headers)


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    response.set_cookie(
        name,
        value,
        max_age=limit("session_days") * 24 * 3600,
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )


def form_token(form_cookie: str, user_token: str) -> str:
    """Bound to the user too, since a neighbouring site can plant a cookie that it knows."""
    return hmac.new(f"{form_cookie} {user_token}".encode(), b"form", "sha256").hexdigest()


def refuse_other_sites(request: Request) -> None:
    """Programs send neither header. Browsers send the first only over HTTPS or to localhost."""
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_ours:
        raise HTTPException(403, "this request came from another site, and was not carried out.")


def local_path(target: str) -> str:
    """Where to send a browser that asked for `target`: never to another site."""
    is_local = target.startswith("/") and target[1:2] not in ("/", "\\") and target.isprintable()
    return target if is_local else "/"
