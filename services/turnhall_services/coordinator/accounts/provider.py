"""The hall as a client of an OpenID Connect provider: the code flow, with PKCE.

The coordinator makes the state, the nonce and the verifier, redeems the code and checks the ID
token. The site only sends the browser there and back, and is not trusted to say who a user is.
"""

import json
import logging
import secrets
import ssl
from asyncio import to_thread
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from turnhall.errors import InputError
from turnhall.files.user_names import user_name
from turnhall.runtime.account_settings import ProviderSettings, is_private_url, provider_settings
from turnhall_services.rpc.errors import WrongState
from turnhall_services.store import Store
from turnhall_services.store.accounts import new_token, token_hash
from turnhall_services.store.documents import encode

log = logging.getLogger(__name__)

_STEP_S = 15 * 60
_TIMEOUT_S = 10
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_TOO_LATE = "this sign-in took too long, or was begun in another browser. Start it again."


class Purpose(Struct):
    """What to do once the provider has said who this is."""

    linking: str
    """The hash of the session whose account is to get the identity; empty for a sign-in."""
    next: str
    contest: str
    code: str


class _PendingSignIn(Struct):
    purpose: Purpose
    nonce: str
    verifier: str


class Verified(NamedTuple):
    identity: str
    suggested_name: str
    purpose: Purpose


async def begin(store: Store, purpose: Purpose) -> tuple[str, str]:
    """Return the provider's page, and the secret that the browser must come back with."""
    settings, secret = _settings(), new_token()
    pending = _PendingSignIn(purpose, secrets.token_urlsafe(24), secrets.token_urlsafe(48))
    client = await to_thread(_client, settings)
    with _provider_errors(settings):
        metadata = await client.load_server_metadata()
        if exposed := [key for key in _ENDPOINTS if not is_private_url(metadata.get(key, ""))]:
            raise ValueError(f"its {exposed[0]} is no https:// address")
        made = await client.create_authorization_url(
            settings.redirect_uri,
            state=token_hash(secret),
            nonce=pending.nonce,
            code_verifier=pending.verifier,
        )
    await to_thread(store.accounts.keep_step, f"away {secret}", encode(pending), _STEP_S)
    return made["url"], secret


async def finish(store: Store, browser_secret: str, state: str, code: str) -> Verified:
    settings, step = _settings(), f"away {browser_secret}"
    is_ours = state == token_hash(browser_secret)
    if not (is_ours and (stored := await to_thread(store.accounts.take_step, step))):
        raise WrongState(_TOO_LATE)
    pending = msgspec.msgpack.decode(stored, type=_PendingSignIn)
    client = await to_thread(_client, settings)
    with _provider_errors(settings):
        token = await client.fetch_access_token(
            settings.redirect_uri, code=code, code_verifier=pending.verifier
        )
        required = {
            "sub": {"essential": True},
            "aud": {"essential": True, "value": settings.client_id},
        }
        if not (claims := await client.parse_id_token(token, pending.nonce, required)):
            raise ValueError("it gave no ID token")
    # Names and mail addresses can be chosen, changed and reused, so they count for nothing.
    identity = token_hash(json.dumps([claims["iss"], claims["sub"]]))
    return Verified(identity, _suggested_name(claims), pending.purpose)


def new_ticket(store: Store, identity: str) -> str:
    """Stands for a verified identity while its owner chooses a name."""
    store.accounts.keep_step(f"ticket {(ticket := new_token())}", identity.encode(), _STEP_S)
    return ticket


def identity_of(store: Store, ticket: str) -> str:
    """A ticket isn't used up, since its identity can belong to only one account anyway."""
    if identity := store.accounts.step(f"ticket {ticket}"):
        return identity.decode()
    raise WrongState(_TOO_LATE)


def _suggested_name(claims: Mapping[str, Any]) -> str:
    for claim in ("preferred_username", "name", "email"):
        with suppress(InputError):
            return user_name(str(claims.get(claim) or "").partition("@")[0])
    return ""


def _settings() -> ProviderSettings:
    if settings := provider_settings():
        return settings
    raise WrongState("this hall has no provider to sign in through.")


@lru_cache(maxsize=1)
def _client(settings: ProviderSettings) -> Any:
    """It remembers the provider's endpoints and keys."""
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=settings.client_secret or None,
        server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "timeout": _TIMEOUT_S,
            # Made once, since each request would load the certificates on the event loop.
            "verify": ssl.create_default_context(),
            # A provider on loopback is not behind the environment's proxy.
            "trust_env": settings.issuer.startswith("https://"),
        },
    )


@contextmanager
def _provider_errors(settings: ProviderSettings) -> Iterator[None]:
    """Catches everything, since HTTP, JSON, OAuth and token errors have no common base class."""
    try:
        yield
    except Exception as error:
        log.warning("OpenID Connect at %s: %s: %s", settings.issuer, type(error).__name__, error)
        raise WrongState(
            f"signing in through {settings.name} failed. Try again; the hall's log says why."
        ) from None
