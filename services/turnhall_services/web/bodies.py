"""Bounds what requests' bodies can cost: in size, in time, and in memory when many come at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from turnhall.runtime.limits import KB, MB, limit

SMALL_BYTES = 64 * KB
# A form's other fields and boundaries, around a file that is exactly at its limit.
_WRAPPING_BYTES = 16 * KB
_MIN_BYTES_PER_S = 8 * KB
_MAX_SMALL_BODIES = 500
# The room for large bodies, as a number of documents of the largest size.
_ROOM_FOR_ONE, _ROOM_FOR_VISITORS, _ROOM_FOR_USERS = 2, 4, 32
_RETRY = {"Retry-After": "10"}


class Sender(NamedTuple):
    name: str
    """A user's name, or a visitor's address."""
    is_user: bool


class Bodies:
    """The bodies that this process holds. Used only on the event loop, so it needs no lock."""

    def __init__(self) -> None:
        self._small: dict[asyncio.Timeout, None] = {}
        self._reserved: Counter[Sender] = Counter()

    @asynccontextmanager
    async def admitted(
        self, request: Request, sender: Sender, limit_name: str
    ) -> AsyncIterator[Request]:
        """The same request, whose body is refused once it is too large or too slow.

        `limit_name` is a stated limit in MB, or "" where a small body will do.
        """
        max_bytes = limit(limit_name) * MB + _WRAPPING_BYTES if limit_name else SMALL_BYTES
        is_chunked = "transfer-encoding" in request.headers
        size = max_bytes if is_chunked else int(request.headers.get("content-length", 0))
        if size > max_bytes:
            raise _too_large(limit_name)
        clock, grace_s = asyncio.get_running_loop().time, limit("stall_seconds")
        started, received = clock(), 0

        async def receive() -> Message:
            nonlocal received
            deadline = min(clock(), started + received / _MIN_BYTES_PER_S) + grace_s
            try:
                async with asyncio.timeout_at(deadline) as timeout:
                    with self._waiting(timeout, is_small=size <= SMALL_BYTES):
                        message = await request.receive()
            except TimeoutError:
                raise HTTPException(408, "this was sent too slowly. Send it again.") from None
            received += len(message.get("body", b""))
            if received > max_bytes:
                raise _too_large(limit_name)
            return message

        with self._room(sender, size):
            yield Request(request.scope, receive)

    @contextmanager
    def _waiting(self, timeout: asyncio.Timeout, *, is_small: bool) -> Iterator[None]:
        """Times out the oldest waiter, as refusing the newest would let a flood stop all moves."""
        if is_small:
            self._small[timeout] = None
        if len(self._small) > _MAX_SMALL_BODIES:
            oldest = next(iter(self._small))
            del self._small[oldest]
            if not oldest.expired():
                oldest.reschedule(0)
        try:
            yield
        finally:
            self._small.pop(timeout, None)

    @contextmanager
    def _room(self, sender: Sender, size: int) -> Iterator[None]:
        """Visitors have a room of their own, so that they can't keep users out."""
        document = limit("document_mb") * MB + _WRAPPING_BYTES
        # Only an upload is larger than a document, and that goes to a temporary file.
        wanted = min(size, document) if size > SMALL_BYTES else 0
        shared = sum(n for each, n in self._reserved.items() if each.is_user == sender.is_user)
        if self._reserved[sender] + wanted > _ROOM_FOR_ONE * document:
            raise HTTPException(429, "wait for your other large requests to end.", _RETRY)
        if shared + wanted > (_ROOM_FOR_USERS if sender.is_user else _ROOM_FOR_VISITORS) * document:
            raise HTTPException(503, "the site has many large requests. Try again soon.", _RETRY)
        self._reserved += Counter({sender: wanted})
        try:
            yield
        finally:
            self._reserved -= Counter({sender: wanted})


def _too_large(limit_name: str) -> HTTPException:
    stated = f"{SMALL_BYTES // KB} KB"
    if limit_name:
        stated = f"{limit(limit_name)} MB (TURNHALL_LIMIT_{limit_name.upper()})"
    return HTTPException(413, f"this is larger than the limit of {stated}.")


class LingeringClose:
    """Closes a connection that was answered before its body had all been read.

    uvicorn would keep it open for as long as the sender likes. The rest is first discarded for a
    while, because closing on unread data resets the connection, and the reply can be lost.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        is_unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        if not is_unread:
            await self._app(scope, receive, send)
            return

        async def receive_noting_end() -> Message:
            nonlocal is_unread
            message = await receive()
            is_unread = message.get("more_body", False)
            return message

        async def send_then_linger(message: Message) -> None:
            if is_unread and message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            elif is_unread and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(limit("stall_seconds")):
                        while is_unread:
                            await receive_noting_end()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_noting_end, send_then_linger)
