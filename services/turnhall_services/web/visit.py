"""One request: who is asking, what they sent, and the hall as they may see it."""

import hmac
import re
import secrets
import time
from functools import cached_property, partial
from urllib.parse import quote

from grpc import StatusCode
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from turnhall.client import HallClient, Refused
from turnhall.client.calls import get_caller
from turnhall.client.transfers import fetch_file
from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall.gamekit import Fetch
from turnhall.runtime.account_settings import LINK_PATH
from turnhall.runtime.addresses import client_of
from turnhall.v1 import accounts_pb2, referee_pb2, tournaments_pb2
from turnhall_services.web.bodies import Sender
from turnhall_services.web.downloads import Chunks, Download
from turnhall_services.web.failures import Failure
from turnhall_services.web.fields import Fields
from turnhall_services.web.security import FORM_COOKIE, TOKEN_COOKIE, form_token, set_cookie
from turnhall_services.web.site import Site

API_PATH = "/api/v1"
_SIGN_IN_PATHS = ("/sign-in", "/sign-up", LINK_PATH)
_TOKEN = re.compile(r"[!-~]{1,512}")


def is_token(text: str) -> bool:
    return _TOKEN.fullmatch(text) is not None


class Visit:
    """Its calls to the hall block, so handlers that make them run in a thread."""

    is_published = False
    """The page is for a static site, where nothing is live and nobody can sign in."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.path: dict[str, str] = request.path_params
        self.query = Fields(request.query_params)
        self.form = Fields({})
        self.body = b""
        self.sent_at = time.time()
        """When the request was all sent, not counting the time that it waited for the site."""
        self.failure: Failure | None = None
        self.failed_field = ""
        self.remarks: list[str] = []
        self.remarked = ""
        """The digest of the rules whose remarks its sender has been shown."""
        self.is_api = request.scope["path"].startswith(API_PATH + "/")
        self._form_cookie = request.cookies.get(FORM_COOKIE, "")
        self._has_stale_cookie = False

    @cached_property
    def token(self) -> str:
        """A write to the API ignores the cookie, so another site can't forge one."""
        if self.is_api and (header := self.request.headers.get("authorization")):
            scheme, _, token = header.partition(" ")
            if scheme.lower() != "bearer" or not is_token(token.strip()):
                raise HTTPException(401, 'send a token as "Authorization: Bearer TOKEN".')
            return token.strip()
        if self.is_api and self.request.method not in ("GET", "HEAD"):
            return ""
        token = self.request.cookies.get(TOKEN_COOKIE, "")
        return token if is_token(token) else ""

    @cached_property
    def user(self) -> accounts_pb2.User | None:
        """A page treats a revoked token as no token, so that its holder isn't locked out."""
        if not self.token:
            return None
        try:
            return get_caller(self.site.hall.as_user(self.token))
        except Refused as refusal:
            if refusal.code != StatusCode.UNAUTHENTICATED:
                raise
        self._has_stale_cookie = True
        return None

    @cached_property
    def hall(self) -> HallClient:
        is_known = self.token if self.is_api else self.user is not None
        return self.site.hall.as_user(self.token) if is_known else self.site.hall

    @cached_property
    def report(self) -> tournaments_pb2.GetTournamentResponse:
        """Of the tournament in the address."""
        request = tournaments_pb2.GetTournamentRequest(tournament_id=self.path["tournament_id"])
        return self.hall.tournaments.GetTournament(request)

    @property
    def address(self) -> str:
        """What tells visitors apart."""
        return client_of(self.request.client.host if self.request.client else "")

    @property
    def is_organizer(self) -> bool:
        roles = (accounts_pb2.ROLE_ORGANIZER, accounts_pb2.ROLE_ADMIN)
        return self.user is not None and self.user.role in roles

    @property
    def sign_in_link(self) -> str:
        """Signing in returns to this page, unless it is the response to a form."""
        path, query = quote(self.request.scope["path"]), self.request.scope["query_string"]
        if path == "/sign-up" and (target := self.request.query_params.get("next")):
            return "/sign-in?next=" + quote(target)
        if self.request.method != "GET" or path == "/" or path.startswith(_SIGN_IN_PATHS):
            return "/sign-in"
        return "/sign-in?next=" + quote(f"{path}?{query.decode('latin1')}".rstrip("?"))

    @property
    def fetch(self) -> Fetch:
        """Downloads a ruleset's file. That takes a token: the guest's, if the site has one."""
        return partial(fetch_file, self.site.guest if self.site.guest_token else self.hall)

    def require_user(self, to_do: str) -> accounts_pb2.User:
        if self.user is None:
            raise HTTPException(401, f"sign in to {to_do}.")
        return self.user

    def require_organizer(self, to_do: str) -> None:
        self.require_user(to_do)
        if not self.is_organizer:
            raise HTTPException(403, f"only an organizer can {to_do}.")

    def manages(self, contest: str) -> bool:
        """A contest and its tournaments. With "", those that belong to no contest."""
        return self.is_organizer or (self.user is not None and contest in self.user.assists)

    def acts_for(self, owner: str) -> bool:
        is_own = self.user is not None and owner in (self.user.name, *self.user.teams)
        return is_own or self.manages(contest_of(owner))

    def download(self, file_name: str, media_type: str, chunks: Chunks) -> Download:
        """It counts against the downloads of this user, or else of this address."""
        reader = Sender(self.user.name if self.user else self.address, is_user=bool(self.user))
        return Download(self.site.downloads, reader, file_name, media_type, chunks)

    def create_match(
        self, request: referee_pb2.CreateMatchRequest
    ) -> referee_pb2.CreateMatchResponse:
        """A visitor borrows the guest's token. The route must have checked `senders.players`."""
        request.visitor = self.address
        if self.hall.token:
            return self.hall.referee.CreateMatch(request)
        if 0 < len(request.request_id) < 22:
            # All visitors are one user to the hall, and repeating an id returns its seat tokens.
            raise InputError("without a token, request_id must be 22 random characters or more.")
        return self.site.guest.referee.CreateMatch(request)

    def play_again(self, request: referee_pb2.PlayAgainRequest) -> referee_pb2.PlayAgainResponse:
        """As `create_match`."""
        request.visitor = self.address
        return (self.hall if self.hall.token else self.site.guest).referee.PlayAgain(request)

    def form_token(self) -> str:
        self._form_cookie = self._form_cookie or secrets.token_urlsafe(16)
        return form_token(self._form_cookie, self.token if self.user else "")

    def check_form_token(self) -> None:
        if not hmac.compare_digest(self.form.text("csrf").encode(), self.form_token().encode()):
            raise HTTPException(403, "this form is out of date. Open its page again, and resend.")

    def with_cookies(self, response: Response) -> Response:
        if self._form_cookie != self.request.cookies.get(FORM_COOKIE, ""):
            set_cookie(self.request, response, FORM_COOKIE, self._form_cookie)
        is_renewed = any(c.startswith(TOKEN_COOKIE) for c in response.headers.getlist("set-cookie"))
        if self._has_stale_cookie and not is_renewed:
            response.delete_cookie(TOKEN_COOKIE)
        return response
