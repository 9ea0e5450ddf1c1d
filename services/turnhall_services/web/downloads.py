"""Files that are made while they are sent: few at once, and none waits long for its reader."""

import asyncio
import logging
from collections.abc import AsyncIterator, Generator
from contextlib import asynccontextmanager
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from turnhall.errors import TurnhallError
from turnhall.runtime.limits import limit
from turnhall_services.web.bodies import Sender
from turnhall_services.web.feeds import disconnected

log = logging.getLogger(__name__)

Chunks = Generator[bytes, None, None]

# For users, and as many again for visitors, so that those can't keep users out.
_MAX_AT_ONCE = 2
_WAIT_S = 5


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}


class Downloads:
    """Those that this process is making: one at a time for each user or address."""

    def __init__(self) -> None:
        self._readers: set[Sender] = set()
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def admitted(self, reader: Sender) -> AsyncIterator[None]:
        def has_room() -> bool:
            alike = sum(each.is_user == reader.is_user for each in self._readers)
            return reader not in self._readers and alike < _MAX_AT_ONCE

        try:
            async with asyncio.timeout(_WAIT_S), self._changed:
                await self._changed.wait_for(has_room)
                self._readers.add(reader)
        except TimeoutError:
            raise HTTPException(
                429, "other downloads are being made. Try again when they are done."
            ) from None
        try:
            yield
        finally:
            self._readers.discard(reader)
            async with self._changed:
                self._changed.notify_all()


class Download(Response):
    """An error before the first chunk gets its page. A later one breaks the connection off, so
    that no reader takes part of a file for the whole."""

    def __init__(
        self, downloads: Downloads, reader: Sender, file_name: str, media_type: str, chunks: Chunks
    ) -> None:
        self._downloads, self._reader, self._chunks = downloads, reader, chunks
        self.status_code, self.media_type = 200, media_type
        self.init_headers(attachment(file_name))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._downloads.admitted(self._reader):
            left = asyncio.create_task(disconnected(receive))
            try:
                await self._send_all(send, left, has_body=scope["method"] != "HEAD")
            finally:
                left.cancel()
                self._chunks.close()

    async def _send_all(self, send: Send, left: asyncio.Task[None], *, has_body: bool) -> None:
        chunk = await self._next_chunk() if has_body else None
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        try:
            while chunk is not None and not left.done():
                async with asyncio.timeout(limit("stall_seconds")):
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
                chunk = await self._next_chunk()
        except (TimeoutError, TurnhallError) as error:
            log.warning("a download was broken off: %s", str(error) or "its reader stalled.")
            return
        await send({"type": "http.response.body", "body": b""})

    async def _next_chunk(self) -> bytes | None:
        return await run_in_threadpool(lambda: next(self._chunks, None))
