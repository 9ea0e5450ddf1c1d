"""Opens a channel whose every call carries a token and a deadline, and raises our errors."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import grpc

from turnhall.client.errors import translate, was_never_sent
from turnhall.client.invitations import CERTIFICATE_NAME
from turnhall.client.proxies import proxy_variable
from turnhall.errors import HallEnded, InputError, TurnhallError
from turnhall.runtime.limits import MB

CHUNK_BYTES = MB
_DEADLINE_S = 60.0
UPLOAD_DEADLINE_S = 900.0
_RETRY_PAUSE_S = 0.1
_RETRY_AFTER_CTRL_C_S = 2.0
_TLS_SCHEME = "grpcs://"
# A second copy would be refused, or would answer as if the first had done nothing.
_NOT_REPEATABLE = (
    "AddRosterRequest",
    "AddUsersRequest",
    "ChangePasswordRequest",
    "DeleteBotRequest",
    "DeleteUserRequest",
    "EndSessionsRequest",
    "FinishProviderSignInRequest",
    "IssueTokenRequest",
    "RenameUserRequest",
    "RevokeTokensRequest",
    "SignUpRequest",
    "UseLinkRequest",
    "WithdrawBotRequest",
)

_OPTIONS = (
    # The default backoff grows to two minutes, long after a restarted server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # This one is also how long a connection attempt may take, 20 s by default.
    ("grpc.min_reconnect_backoff_ms", 2000),
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 5000),
    ("grpc.http2.max_pings_without_data", 0),
    # A restarted server may come back at another address; the default looks again after 30 s.
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.max_receive_message_length", 64 * MB),
)


def check_address(address: str) -> bytes | None:
    """Return the private issuer that it is to trust, if there is one.

    This starts nothing of gRPC's, so it may come before a fork.
    """
    if address.startswith(("http://", "https://")):
        raise InputError(
            f"{address} is a web address. Give the hall's gRPC one: HOST:PORT or grpcs://HOST:PORT."
        )
    path = os.environ.get("TURNHALL_TLS_CA")
    if not (path and address.startswith(_TLS_SCHEME)):
        return None
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"TURNHALL_TLS_CA names {path}: {error.strerror}.") from None


def target_and_credentials(address: str) -> tuple[str, grpc.ChannelCredentials | None]:
    """Read `HOST:PORT`, `grpcs://HOST:PORT` for TLS, or `unix:PATH`."""
    issuer = check_address(address)
    if not address.startswith(_TLS_SCHEME):
        return address.removeprefix("grpc://"), None
    return address.removeprefix(_TLS_SCHEME), grpc.ssl_channel_credentials(issuer)


def token_metadata(token: str) -> tuple[tuple[str, str], ...]:
    if not (token.isascii() and token.isprintable()):
        raise InputError("that is no token: a token has only Latin letters, digits, - and _.")
    return (("authorization", f"Bearer {token}"),) if token else ()


class Replies:
    """The replies of a streaming call."""

    def __init__(self, call: Any, explain: Callable[[grpc.RpcError], TurnhallError]) -> None:
        self._call = call
        self._explain = explain

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        try:
            return next(self._call)
        except grpc.RpcError as error:
            raise self._explain(error) from None

    def cancel(self) -> None:
        self._call.cancel()


def channel_options(address: str) -> tuple[tuple[str, Any], ...]:
    return (*_OPTIONS, ("grpc.enable_http_proxy", int(bool(proxy_variable(address)))))


def open_channel(address: str, pinned: bytes | None = None) -> grpc.Channel:
    """`pinned` is the certificate of a port for workers. It alone is trusted then."""
    if pinned:
        options = (*channel_options(""), ("grpc.ssl_target_name_override", CERTIFICATE_NAME))
        target = address.removeprefix(_TLS_SCHEME)
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(pinned), options)
    target, credentials = target_and_credentials(address)
    if credentials is None:
        return grpc.insecure_channel(target, channel_options(address))
    return grpc.secure_channel(target, credentials, channel_options(address))


def _is_repeatable(request: Any) -> bool:
    """Whether a second copy of a request that was carried out does no harm."""
    kind = type(request).__name__
    if kind == "SubmitMoveRequest":
        return bool(request.HasField("after_move"))
    return kind not in _NOT_REPEATABLE and bool(getattr(request, "request_id", True))


class CallingChannel:
    """What the generated stubs are built on, in place of the bare channel.

    A unary call is sent again for up to `patience_s` while the server is away. One that is not
    safe to repeat is sent again only if it never left this machine.
    """

    def __init__(
        self,
        channel: grpc.Channel,
        address: str,
        token: str,
        patience_s: float,
        has_ended: Callable[[], bool] = lambda: False,
    ) -> None:
        self._channel = channel
        self._address = address
        self._metadata = token_metadata(token)
        self._patience_s = patience_s
        self._has_ended = has_ended

    def _explain(self, error: grpc.RpcError, *, is_repeatable: bool = True) -> TurnhallError:
        if self._has_ended():
            return HallEnded()
        return translate(error, self._address, is_repeatable=is_repeatable)

    def unary_unary(self, *args: Any, **kwargs: Any) -> Callable[..., Any]:
        method = self._channel.unary_unary(*args, **kwargs)
        return self._with_retries(method, _DEADLINE_S, self._patience_s)

    def stream_unary(self, *args: Any, **kwargs: Any) -> Callable[..., Any]:
        return self._with_retries(self._channel.stream_unary(*args, **kwargs), UPLOAD_DEADLINE_S, 0)

    def unary_stream(self, *args: Any, **kwargs: Any) -> Callable[..., Replies]:
        return self._streamed(self._channel.unary_stream(*args, **kwargs))

    def stream_stream(self, *args: Any, **kwargs: Any) -> Callable[..., Replies]:
        return self._streamed(self._channel.stream_stream(*args, **kwargs))

    def _with_retries(
        self, method: Any, deadline_s: float, patience_s: float
    ) -> Callable[..., Any]:
        def call(request: Any, timeout: float = deadline_s) -> Any:
            # A command that tidies up after Ctrl-C has a user who is waiting for it to end.
            is_leaving = isinstance(sys.exception(), KeyboardInterrupt)
            wait_s = min(patience_s, _RETRY_AFTER_CTRL_C_S) if is_leaving else patience_s
            give_up = monotonic() + wait_s
            while True:
                try:
                    return method(request, timeout=timeout, metadata=self._metadata)
                except grpc.RpcError as error:
                    is_away = error.code() == grpc.StatusCode.UNAVAILABLE
                    is_safe = _is_repeatable(request) or was_never_sent(error)
                    if not (is_away and is_safe) or monotonic() >= give_up or self._has_ended():
                        raise self._explain(error, is_repeatable=is_safe) from None
                sleep(_RETRY_PAUSE_S)

        return call

    def _streamed(self, method: Any) -> Callable[..., Replies]:
        def call(request: Any, timeout: float | None = None) -> Replies:
            return Replies(method(request, timeout=timeout, metadata=self._metadata), self._explain)

        return call
