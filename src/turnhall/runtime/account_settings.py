"""The coordinator's settings for accounts: the site's address, sign-up, and OpenID Connect."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from turnhall.errors import InputError

LINK_PATH = "/set-password/"
CALLBACK_PATH = "/sign-in/callback"
# Tells a session from a token, which never begins with it.
SESSION_PREFIX = "ths_"
ANY_HOST = ("0.0.0.0", "::")

ACCOUNT_VARIABLES = (
    *("TURNHALL_SITE_URL", "TURNHALL_SIGN_UP", "TURNHALL_OIDC_ISSUER", "TURNHALL_OIDC_NAME"),
    *("TURNHALL_OIDC_CLIENT_ID", "TURNHALL_OIDC_CLIENT_SECRET"),
)
_SIGN_UP = ("closed", "provider", "open")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ProviderSettings(NamedTuple):
    issuer: str
    name: str
    client_id: str
    client_secret: str
    redirect_uri: str


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def site_url() -> str:
    """With no slash at its end. Empty if it is not known."""
    url = _setting("TURNHALL_SITE_URL").rstrip("/")
    if url and not (_host(url) and url.count("/") == 2):
        raise InputError(
            f'TURNHALL_SITE_URL is "{url}". Write it as https://HOST or http://HOST:PORT, '
            "with no path."
        )
    return url


def sign_up_policy() -> str:
    policy = _setting("TURNHALL_SIGN_UP").lower() or _SIGN_UP[0]
    if policy not in _SIGN_UP:
        raise InputError(f'TURNHALL_SIGN_UP is "{policy}". It is one of: {", ".join(_SIGN_UP)}.')
    return policy


def provider_settings() -> ProviderSettings | None:
    issuer, client_id = _setting("TURNHALL_OIDC_ISSUER"), _setting("TURNHALL_OIDC_CLIENT_ID")
    if not (issuer or client_id or sign_up_policy() == "provider"):
        return None
    if not (issuer and client_id):
        raise InputError("OpenID Connect needs TURNHALL_OIDC_ISSUER and TURNHALL_OIDC_CLIENT_ID.")
    if not is_private_url(issuer):
        raise InputError(f'TURNHALL_OIDC_ISSUER is "{issuer}". It must be an https:// address.')
    if _host(site_url()) in ("", *ANY_HOST):
        raise InputError(
            "OpenID Connect needs TURNHALL_SITE_URL: the address to send people back to."
        )
    name = _setting("TURNHALL_OIDC_NAME") or _host(issuer)
    secret = _setting("TURNHALL_OIDC_CLIENT_SECRET")
    return ProviderSettings(issuer, name, client_id, secret, site_url() + CALLBACK_PATH)


def is_private_url(url: str) -> bool:
    """Whether nobody on the way can read or change what is sent there."""
    return bool(_host(url)) and (url.startswith("https://") or _host(url) in _LOOPBACK)


def _host(url: str) -> str:
    """Empty unless it is a web address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    is_plain = url.isprintable() and " " not in url and not parts.fragment
    return (parts.hostname or "") if parts.scheme in ("http", "https") and is_plain else ""


def check_account_settings() -> None:
    """For a coordinator's start."""
    site_url()
    sign_up_policy()
    provider_settings()
