"""Turns gRPC's errors into ours."""

import re
from typing import Any
from urllib.parse import unquote

import grpc

from turnhall.client.proxies import proxy_variable
from turnhall.errors import TurnhallError, Unreachable

REASON_KEY = "turnhall-reason"
FIELD_KEY = "turnhall-field"

_NO_CONNECTION = re.compile("failed to connect to all|errors resolving|DNS resolution failed")
# gRPC's words for a failed handshake, and ours.
_TLS_CAUSES = {
    "certificate has expired": "Its certificate has expired.",
    "certificate is not yet valid": "Its certificate is not valid yet. Is your clock right?",
    "hostname verification": "Its certificate is for another name. Use the name that it gives.",
    "public_key_decode_error": "Its certificate's issuer has a kind of key that gRPC can't use.",
}
_OUT_OF_SERVICE = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.UNIMPLEMENTED,
}


class Refused(TurnhallError):
    """The hall won't do what was asked. `reason` is for programs, such as `NOT_FOUND`."""

    def __init__(self, code: grpc.StatusCode, reason: str, message: str, field: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.field = field
        """The setting at fault, if one is: `openings`, `stages.0.games`, `bots.3`."""


class HallFault(Unreachable):
    """The hall is there but at fault, by a bug or a damaged file. Waiting won't mend it."""


def was_never_sent(error: Any) -> bool:
    """gRPC tells this from a connection that broke in mid-call only in its words."""
    return bool(_NO_CONNECTION.search(error.details() or ""))


def translate(error: Any, address: str, *, is_repeatable: bool = True) -> TurnhallError:
    """Take a failed call of either the blocking or the asyncio API."""
    trailers = dict(tuple(error.trailing_metadata() or ()))
    reason = trailers.get(REASON_KEY)
    if error.code() not in _OUT_OF_SERVICE:
        field = unquote(trailers.get(FIELD_KEY, ""))
        return Refused(error.code(), reason or error.code().name, error.details(), field)
    if reason:
        return (HallFault if reason == "INTERNAL" else Unreachable)(error.details())
    details = (error.details() or "").lower()
    # A web server's 404 has the same code, and says nothing of a hall's age.
    if error.code() == grpc.StatusCode.UNIMPLEMENTED and "http2" not in details:
        return Unreachable(_older_hall_text(address))
    if cause := next((ours for words, ours in _TLS_CAUSES.items() if words in details), ""):
        return Unreachable(f"no TLS connection to {address}. {cause}")
    # gRPC also calls a plain connection that times out a failed handshake.
    if address.startswith("grpcs://") and "handshake" in details and "proxy" not in details:
        return Unreachable(
            f"no TLS connection to {address}. If the hall has no certificate, leave out "
            "grpcs://; if its certificate is private, name the issuer's in TURNHALL_TLS_CA."
        )
    if not is_repeatable:
        return Unreachable(
            f"the hall at {address} did not answer, but the request may have been carried out. "
            "Look before you send it again."
        )
    if address.startswith("unix:"):
        return Unreachable(f"no answer from the hall at {address}. Is it running?")
    # gRPC reports only the last of a name's addresses, which can hide a failed handshake.
    advice = (
        "If its certificate is private, name the issuer's in TURNHALL_TLS_CA."
        if address.startswith("grpcs://")
        else "One that uses TLS is grpcs://HOST:PORT."
    )
    if variable := proxy_variable(address):
        advice += f" The proxy in {variable} is used, unless no_proxy names the hall."
    return Unreachable(f"no answer from a hall at {address}. Is it running? {advice}")


def _older_hall_text(address: str) -> str:
    if address.startswith("unix:"):
        return (
            "the running hall is older than this Turnhall, and can't do that. Restart it: stop "
            "`turnhall serve` and any other command that uses it, and start them again."
        )
    return (
        f"the hall at {address} is older than this Turnhall, and can't do that. Its operator can "
        "upgrade it. If it is up to date, check that this address is the right role's."
    )
