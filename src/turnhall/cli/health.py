"""`turnhall health`: for a container's health check, so it imports little."""

import contextlib
import http.client
import os
import re
import ssl
from typing import Annotated
from urllib.parse import urlsplit

from typer import Argument

from turnhall.errors import CheckFailed, InputError, Unreachable
from turnhall.files.names import printable
from turnhall.runtime.addresses import EVERY_INTERFACE

_DEADLINE_S = 8


def health(
    address: Annotated[
        str,
        Argument(
            help="HOST:PORT of a web site, a metrics port or gRPC. "
            "With TLS, put https:// or grpcs:// first. "
            "Default: TURNHALL_METRICS, else TURNHALL_HTTP.",
            show_default=False,
        ),
    ] = "",
) -> None:
    """Ask one running role if it makes progress. Exit status: 0 yes, 1 no, 3 no answer."""
    address = address or _own_address()
    if problem := _ask(address):
        raise CheckFailed(f"{address} is not well: {problem}")
    print("ok")


class _NotHttp(Unreachable):
    """Something listens there, and speaks another protocol."""


def _ask(address: str) -> str:
    if address.startswith(("http://", "https://")):
        return _ask_http(address)
    if re.fullmatch(r"([\w.-]+|\[[\w:.]+\]):\d+", address):
        # HTTP goes first, since gRPC's greeting would leave a warning in a site's log.
        with contextlib.suppress(_NotHttp):
            return _ask_http(f"http://{address}")
    return _ask_grpc(address)


def _own_address() -> str:
    listens = os.environ.get("TURNHALL_METRICS") or os.environ.get("TURNHALL_HTTP")
    if not listens:
        raise InputError("give an address, or set TURNHALL_METRICS as it is set for the role.")
    host, _, port = listens.rpartition(":")
    return f"http://{EVERY_INTERFACE.get(host, host) or '127.0.0.1'}:{port}"


def _ask_http(address: str) -> str:
    try:
        url = urlsplit(address)
        if not (url.hostname and url.port != 0):
            raise ValueError
        if url.scheme == "https":
            context = ssl.create_default_context(cafile=os.environ.get("TURNHALL_TLS_CA") or None)
            connection: http.client.HTTPConnection = http.client.HTTPSConnection(
                url.netloc, timeout=_DEADLINE_S, context=context
            )
        else:
            connection = http.client.HTTPConnection(url.netloc, timeout=_DEADLINE_S)
    except (ValueError, http.client.InvalidURL):
        raise InputError(f'"{address}" is no address. Write http://HOST:PORT.') from None
    try:
        connection.request("GET", "/healthz")
        reply = connection.getresponse()
        said = printable(reply.read(500).decode(errors="replace").strip())
    except (OSError, UnicodeError, http.client.HTTPException) as error:
        cause = getattr(error, "strerror", "") or type(error).__name__
        is_there = isinstance(error, http.client.HTTPException | ConnectionResetError)
        kind = _NotHttp if is_there else Unreachable
        raise kind(f"no answer at {address} ({cause}). Is it running?") from None
    finally:
        connection.close()
    if reply.status == http.client.SERVICE_UNAVAILABLE:
        return said or reply.reason
    return "" if reply.status == http.client.OK else f"/healthz has the status {reply.status}."


def _ask_grpc(address: str) -> str:
    from turnhall.client.health import is_serving

    return "" if is_serving(address, _DEADLINE_S) else "it is not serving. Its log says why."
