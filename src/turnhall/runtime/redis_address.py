"""Reads TURNHALL_REDIS_URL once, for the store and for Celery, which parse URLs differently.

    redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]         rediss:// is the same with TLS
    redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT],HOST[:PORT]/MASTER[/DB]     or rediss+sentinel://
    unix://[[USER]:PASSWORD@]/PATH[?db=DB]

No message quotes the URL: in a mistyped one, any part may be the password.
"""

import os
import re
import socket
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from turnhall.errors import InputError

SOCKET_TIMEOUT_S = 5
# Begins the name of the folder that holds a local hall's sockets.
LOCAL_SOCKETS_PREFIX = "turnhall-hall-"

_SCHEMES = ("redis", "rediss", "redis+sentinel", "rediss+sentinel", "unix")
# redis-py's names for them, which a URL may use instead.
_TLS_FILES = {
    "ssl_ca_certs": "TURNHALL_REDIS_CA",
    "ssl_certfile": "TURNHALL_REDIS_CERT",
    "ssl_keyfile": "TURNHALL_REDIS_KEY",
}
_OPTIONS = (
    "db",
    "password",
    "sentinel_username",
    "sentinel_password",
    "ssl_cert_reqs",
    *_TLS_FILES,
)
_OPTION = f"(?=(?:{'|'.join(_OPTIONS)})=)"
_HOST = re.compile(
    r"(?:\[([0-9a-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*\.?))(?::([0-9]{1,5}))?", re.ASCII
)
_WRONG_PASSWORD = re.compile("username-password|invalid password|any password|authenticat")
# A machine that has lost its power closes no connection, and by default we would wait for hours.
_KEEPALIVE = {
    "TCP_KEEPIDLE": 4,
    "TCP_KEEPINTVL": 2,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 10_000,
}


class RedisAddress(Struct, frozen=True, kw_only=True):
    scheme: str
    hosts: tuple[tuple[str, int], ...] = ()
    """Redis itself, or its Sentinels."""
    path: str = ""
    """A unix socket's."""
    master: str = ""
    """The name under which Sentinels know it."""
    db: int = 0
    username: str = ""
    password: str = ""
    sentinel_username: str = ""
    sentinel_password: str = ""
    tls: dict[str, Any] = {}
    """redis-py's `ssl_*` arguments. Empty without TLS."""

    def __repr__(self) -> str:
        """Without secrets."""
        place = self.path or ",".join(self.host_texts())
        tail = [str(part) for part in (self.master, not self.path and self.db) if part]
        return "/".join([f"{self.scheme}://{place}", *tail])

    @property
    def is_local_hall(self) -> bool:
        return f"/{LOCAL_SOCKETS_PREFIX}" in self.path

    def host_texts(self) -> list[str]:
        return [
            f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in self.hosts
        ]

    def socket_options(self) -> dict[str, Any]:
        """redis-py and kombu have the same names for these."""
        timeouts = {"socket_timeout": SOCKET_TIMEOUT_S, "socket_connect_timeout": SOCKET_TIMEOUT_S}
        if self.path:
            return timeouts
        known = {getattr(socket, k): v for k, v in _KEEPALIVE.items() if hasattr(socket, k)}
        return timeouts | {"socket_keepalive": True, "socket_keepalive_options": known}

    def sentinel_options(self) -> dict[str, Any]:
        """For the connections to the Sentinels. A silent one is soon passed over for the next."""
        return {
            "socket_timeout": 1,
            "socket_connect_timeout": 1,
            "protocol": 2,
            "username": self.sentinel_username or None,
            "password": self.sentinel_password or None,
            "ssl": bool(self.tls),
            **self.tls,
        }

    @staticmethod
    def is_loading(error: BaseException) -> bool:
        return "is loading the dataset" in str(error)

    @staticmethod
    def is_denial(error: BaseException) -> bool:
        """Whether an ACL user lacks the right to a command or a key."""
        return "no permissions" in str(error).lower()

    def why_unreachable(self, error: BaseException, *, has_answered: bool = False) -> str:
        """Goes by the error's text, which is all that is left of it behind kombu or a Sentinel."""
        text, where = str(error).lower(), f"Redis at {self}"
        if "certificate verify failed" in text:
            cause = re.split(r"certificate verify failed: | \(_ssl", str(error))[1].rstrip(".")
            return (
                f"{where} has a certificate that can't be trusted ({cause}). "
                "If its issuer is private, name the issuer's certificate in TURNHALL_REDIS_CA."
            )
        if "certificate required" in text or "alert unknown ca" in text:
            return (
                f"{where} wants a client certificate of its own issuer. "
                "Set TURNHALL_REDIS_CERT and TURNHALL_REDIS_KEY."
            )
        if _WRONG_PASSWORD.search(text):
            if "no master found" in text:
                return (
                    f"the Sentinels at {self} refused the password. "
                    "Theirs is the option ?sentinel_password= of TURNHALL_REDIS_URL."
                )
            return f"{where} refused the password. Check TURNHALL_REDIS_URL."
        if "no master found" in text and self.is_denial(error):
            return f'the Sentinels at {self} deny their user the right "+sentinel|masters".'
        if "no master found" in text:
            return (
                f"no Sentinel at {self} names a working master. "
                "Check the master's name, and that they are running."
            )
        if self.is_loading(error):
            return f"{where} is still loading its data."
        if "db index" in text:
            return f"{where} has no database of that number. Check TURNHALL_REDIS_URL."
        if (
            self.path
            or has_answered
            or re.search("connecting to .*(refused|no such|not known|resolut)", text)
        ):
            return f"{where} can't be reached. Is it running?"
        hint = "One with TLS is rediss://."
        if self.tls:
            hint = "It may also have no TLS, or want a certificate in TURNHALL_REDIS_CERT."
        return f"{where} can't be reached. Is it running? {hint}"


def parse_redis_url(url: str) -> RedisAddress:
    scheme, _, rest = url.strip().partition("://")
    if (scheme := scheme.lower()) not in _SCHEMES:
        raise _bad(f"must begin with one of: {', '.join(f'{each}://' for each in _SCHEMES)}.")
    rest, *query = re.split(rf"\?{_OPTION}", rest, maxsplit=1)
    pairs = [pair.split("=", 1) for text in query for pair in re.split(f"&{_OPTION}", text)]
    options = {name: _unescaped(value) for name, value in pairs}
    # Up to the last @, so that a password needs no escaping but for its % signs.
    login, _, place = rest.rpartition("@")
    if scheme == "unix" and rest.startswith("/"):
        login, place = "", rest
    if "?" in place:
        raise _bad(f"has an unknown option. It takes: {', '.join(_OPTIONS)}.")
    username, password = login.split(":", 1) if ":" in login else ("", login)
    path, hosts, master = "", "", ""
    if scheme == "unix":
        path, db = _unescaped(place), ""
        if not path.startswith("/"):
            raise _bad("must give a socket's whole path, as unix:///run/redis/redis.sock.")
    else:
        hosts, _, db = place.rstrip("/").partition("/")
    if has_sentinels := scheme.endswith("sentinel"):
        master, _, db = db.partition("/")
        if not master:
            raise _bad(f"must name the master, as {scheme}://:PASSWORD@HOST:26379,HOST:26379/NAME.")
    elif "," in hosts:
        raise _bad("has several hosts. Those must be Sentinels, after redis+sentinel://.")
    port = 26379 if has_sentinels else 6379
    addresses = () if path else tuple(_host(text, port) for text in hosts.split(","))
    if not re.fullmatch("[0-9]{0,5}", db := options.get("db", db)):
        raise _bad("must give its database as a number, as redis://:PASSWORD@HOST:6379/0.")
    return RedisAddress(
        scheme=scheme,
        hosts=addresses,
        path=path,
        master=_unescaped(master),
        db=int(db or 0),
        username=_unescaped(username),
        password=_unescaped(password) or options.get("password", ""),
        sentinel_username=options.get("sentinel_username", ""),
        sentinel_password=options.get("sentinel_password", ""),
        tls=_tls(options) if scheme.startswith("rediss") else {},
    )


def _bad(problem: str) -> InputError:
    return InputError(f"TURNHALL_REDIS_URL {problem}")


def _unescaped(text: str) -> str:
    try:
        return unquote(text.encode(), errors="strict")
    except UnicodeError:
        raise _bad("is not UTF-8 once its % escapes are read. Write a plain % as %25.") from None


def _host(text: str, default_port: int) -> tuple[str, int]:
    found = _HOST.fullmatch(text)
    if not found or not 0 < (port := int(found[3] or default_port)) < 2**16:
        raise _bad("has no HOST:PORT where one belongs, as in redis://:PASSWORD@HOST:6379.")
    return found[1] or found[2], port


def _tls(options: dict[str, str]) -> dict[str, Any]:
    import ssl

    wanted = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if wanted not in ("required", "none"):
        raise _bad("takes ssl_cert_reqs=required, which is the default, or ssl_cert_reqs=none.")
    files = {k: options.get(k) or os.environ.get(name) or None for k, name in _TLS_FILES.items()}
    issuer, certificate, key = files.values()
    context, problem = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ""
    try:
        if issuer:
            problem = f"TURNHALL_REDIS_CA: {issuer} is no readable certificate, as PEM."
            context.load_verify_locations(issuer)
        if certificate or key:
            problem = (
                "TURNHALL_REDIS_CERT and TURNHALL_REDIS_KEY must name a readable certificate and "
                "its key, as PEM with no password."
            )
            context.load_cert_chain(certificate or "", key, password="")
    except OSError:
        raise InputError(problem) from None
    return {"ssl_cert_reqs": wanted, "ssl_check_hostname": wanted == "required", **files}
