"""OpenID Connect, against a real provider on loopback."""

import base64
import hashlib
import threading
from operator import attrgetter
from urllib.parse import parse_qsl, urlsplit

import flask
import httpx
import oidc_provider_mock
import pytest
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.accounts.people import Person, origin, refused, sign_up, whose
from tests.web.running import unique
from turnhall.v1 import sign_in_pb2 as pb
from turnhall.v1.accounts_pb2 import DeleteUserRequest, RenameUserRequest, UnlinkIdentityRequest

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


def fit_to_authlib(patch):
    """The mock's last release for Python 3.11 uses server classes as an older Authlib had them."""
    grant = oidc_provider_mock._app.OpenIDCode
    if "get_jwt_config" not in vars(grant):
        return

    def key(self, client):
        return self.get_jwt_config(None)["key"]

    def claims(self, client):
        return {"iss": self.get_jwt_config(None)["iss"], "aud": [client.get_client_id()]}

    patch.setattr(grant, "resolve_client_private_key", key)
    patch.setattr(grant, "get_client_claims", claims)
    for name in ("redirect_uri", "data"):
        moved = property(attrgetter(f"payload.{name}"))
        patch.setattr(FlaskOAuth2Request, name, moved, raising=False)


@pytest.fixture(scope="module")
def running_provider():
    app = oidc_provider_mock.app(require_nonce=True)
    # Without its debugger.
    app.wsgi_app, app.debug = getattr(app.wsgi_app, "app", app.wsgi_app), False
    app.token_requests = []

    @app.before_request
    def note():
        if flask.request.path.endswith("/token"):
            app.token_requests.append(flask.request.form.to_dict())

    @app.after_request
    def stay_on_loopback(response):
        # Its page would fetch a style sheet from the internet.
        response.headers["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline'"
        return response

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        fit_to_authlib(patch)
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        app.url = f"http://127.0.0.1:{server.server_port}"
        yield app
        server.shutdown()


@pytest.fixture(autouse=True)
def provider(running_provider, site, monkeypatch):
    settings = {
        "SITE_URL": site.url,
        "SIGN_UP": "provider",
        "OIDC_ISSUER": running_provider.url,
        "OIDC_NAME": "the University",
        "OIDC_CLIENT_ID": "hall",
        "OIDC_CLIENT_SECRET": "a secret",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"TURNHALL_{name}", value)
    return running_provider


class Trip:
    """A browser's way to the provider and back."""

    def __init__(self, hall, linking_as=""):
        self._service = hall.client(linking_as or hall.web_token).sign_in
        request = pb.BeginProviderSignInRequest(link_identity=bool(linking_as), origin=origin())
        begun = self._service.BeginProviderSignIn(request)
        self.secret, (self.page, _, query) = begun.browser_secret, begun.url.partition("?")
        self.asked = dict(parse_qsl(query))

    def authorize(self, subject, **changes):
        sent = {"params": self.asked | changes, "data": {"sub": subject}}
        reply = httpx.post(self.page, **sent, trust_env=False, verify=False)
        self.answer = dict(parse_qsl(urlsplit(reply.headers["location"]).query))
        return self

    def finish(self, **changes):
        fields = {"state": self.answer["state"], "authorization_code": self.answer["code"]}
        request = pb.FinishProviderSignInRequest(
            **fields | {"browser_secret": self.secret} | changes
        )
        return self._service.FinishProviderSignIn(request)


def describe(provider, subject, **claims):
    address = f"{provider.url}/users/{subject}"
    httpx.put(address, json=claims, trust_env=False, verify=False).raise_for_status()


def test_an_identity_is_its_subject_and_never_a_claimed_name(hall, provider):
    anna, subject, name = Person(hall), unique("subject"), unique("newcomer")
    describe(provider, subject, preferred_username=anna.name, email=f"{anna.name}@school.example")
    trip = Trip(hall).authorize(subject)
    done = trip.finish()
    assert (done.HasField("session"), done.suggested_name) == (False, anna.name)
    proof = hashlib.sha256(provider.token_requests[-1]["code_verifier"].encode()).digest()
    assert trip.asked["code_challenge"] == base64.urlsafe_b64encode(proof).decode().rstrip("=")
    with refused("is taken"):
        sign_up(hall, anna.name, "", ticket=done.ticket)
    assert whose(hall, sign_up(hall, name, "", ticket=done.ticket)) == name
    with refused("an account already"):
        sign_up(hall, unique("second"), "", ticket=done.ticket)

    describe(provider, subject, preferred_username="admin")
    hall.client().accounts.RenameUser(RenameUserRequest(name=name, new_name=f"{name} 2"))
    assert whose(hall, Trip(hall).authorize(subject).finish().session.secret) == f"{name} 2"
    hall.client().accounts.DeleteUser(DeleteUserRequest(name=f"{name} 2"))
    Person(hall, f"{name} 2")
    assert not Trip(hall).authorize(subject).finish().HasField("session")


def test_the_sites_word_makes_nobody_a_user(hall):
    trip, other = (Trip(hall).authorize(unique("subject")) for _ in range(2))
    with refused("another browser"):
        trip.finish(browser_secret=other.secret)
    with refused("failed"):
        other.finish(authorization_code="made up")
    with refused("failed"):
        Trip(hall).authorize(unique("subject"), nonce="of another sign-in").finish()
    for made_up in ("ticket", trip.secret):
        with refused("Start it again"):
            sign_up(hall, unique("forged"), "", ticket=made_up)
    assert trip.finish().ticket
    with refused("Start it again"):
        trip.finish()
    with refused("sign in first"):
        Trip(hall, linking_as=hall.web_token)


def test_a_closed_hall_admits_only_identities_that_were_linked(hall, monkeypatch):
    with refused("closed"):
        sign_up(hall, unique("by-password"))
    monkeypatch.setenv("TURNHALL_SIGN_UP", "closed")
    anna, subject = Person(hall), unique("subject")
    with refused("closed"):
        Trip(hall).authorize(subject).finish()
    Trip(hall, anna.token).authorize(subject).finish()
    assert whose(hall, Trip(hall).authorize(subject).finish().session.secret) == anna.name
    with refused("another account"):
        Trip(hall, Person(hall).token).authorize(subject).finish()
    with refused("set a password first"):
        anna.client.accounts.UnlinkIdentity(UnlinkIdentityRequest(name=anna.name))
    hall.client().accounts.UnlinkIdentity(UnlinkIdentityRequest(name=anna.name))
    with refused("closed"):
        Trip(hall).authorize(subject).finish()


def test_a_provider_that_is_not_there_is_a_plain_refusal(hall, provider, monkeypatch):
    monkeypatch.setenv("TURNHALL_OIDC_ISSUER", f"{provider.url}/nothing")
    with refused("through the University failed"):
        Trip(hall)


def test_a_browser_signs_up_links_and_signs_in(hall, open_page, console_errors):
    def authorize(page, subject):
        page.get_by_placeholder("sub").fill(subject)
        page.get_by_role("button", name="Authorize").click()

    name, anna = unique("student"), Person(hall)
    page = open_page("/sign-up?next=/bots")
    page.get_by_role("button", name="Continue with the University").click()
    authorize(page, f"{name}@school.example")
    expect(page.get_by_label("Name")).to_have_value(name)
    page.get_by_role("button", name="Sign up").click()
    expect(page.locator(".account")).to_contain_text(name)
    assert page.url.endswith("/bots")

    page = open_page("/account", anna.token)
    page.get_by_role("button", name="Link").click()
    authorize(page, subject := unique("subject"))
    expect(page.get_by_role("button", name="Unlink")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("button", name="Continue with the University").click()
    authorize(page, subject)
    expect(page.locator(".account")).to_contain_text(anna.name)
    console_errors[:] = [error for error in console_errors if error.startswith(page.url)]
