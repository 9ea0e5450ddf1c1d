"""What happens around every handler: admitting the caller, timing the call, and failing it.

A plain handler runs on a thread. A coroutine runs on the event loop, so it may only wait.
"""

import asyncio
import contextlib
import inspect
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from typing import Any
from urllib.parse import quote

import grpc
from google.protobuf.message import DecodeError

from turnhall.client.errors import FIELD_KEY, REASON_KEY
from turnhall.errors import TurnhallError, Unreachable
from turnhall.games.faults import game_fault
from turnhall_services.rpc.access import CALLER, Caller, admit, identify
from turnhall_services.rpc.errors import RpcError, WrongState
from turnhall_services.store import Store
from turnhall_services.store.files import DataLoss

log = logging.getLogger(__name__)

# A status message travels in a header, and clients refuse headers past 8 KB once escaped.
_MAX_MESSAGE_CHARACTERS = 800

Replies = AsyncGenerator[Any, None]
Admit = Callable[[Store, str, str], Caller]
CallTimer = Callable[[str, float], None]


class Interceptor(grpc.aio.ServerInterceptor):
    def __init__(self, store: Store, timer: CallTimer | None, admit: Admit = admit) -> None:
        self._store = store
        self._admit = admit
        self._timer = timer
        self._handlers: dict[str, Any] = {}

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        path = handler_call_details.method
        if path not in self._handlers:
            handler = await continuation(handler_call_details)
            if handler is None or not path.startswith("/turnhall."):
                return handler
            call = _Call(self._store, path.rpartition("/")[2], handler, self._timer, self._admit)
            self._handlers[path] = call.handler
        return self._handlers[path]


class _Call:
    def __init__(
        self, store: Store, name: str, handler: Any, timer: CallTimer | None, admit: Admit
    ) -> None:
        self._store = store
        self._admit = admit
        self._name = name
        sides = (handler.request_streaming, handler.response_streaming)
        kind = "_".join("stream" if streams else "unary" for streams in sides)
        self._answer = getattr(handler, kind)
        self._is_coroutine = inspect.iscoroutinefunction(self._answer)
        # Requests are parsed here, after the caller is admitted, so that bad bytes get our error.
        self._parse = handler.request_deserializer
        self._takes_stream, gives_stream = sides
        # An upload or a watch takes as long as its caller likes, so those are not timed.
        self._timer = timer if self._takes_stream == gives_stream else None
        self.handler = getattr(grpc, f"{kind}_rpc_method_handler")(
            self._many if gives_stream else self._one,
            response_serializer=handler.response_serializer,
        )

    async def _one(self, raw: Any, context: Any) -> Any:
        asked_at = time.perf_counter()
        try:
            if self._is_coroutine:
                reply = await self._answer(await self._admitted(raw, context), context)
                # A long poll may have outlasted its token.
                waited_s = 0 if self._takes_stream else time.perf_counter() - asked_at
                if waited_s > self._store.timings.readmit_s:
                    await asyncio.to_thread(identify, self._store, self._name, _token(context))
                return reply
            return await asyncio.to_thread(self._answer_on_thread, raw, context, _token(context))
        except Exception as error:
            await self._fail(error, context)
        finally:
            self._report(asked_at)

    def _answer_on_thread(self, raw: bytes, context: Any, token: str) -> Any:
        CALLER.set(self._admit(self._store, self._name, token))
        return self._answer(self._parse(raw), context)

    async def _many(self, raw: Any, context: Any) -> AsyncIterator[Any]:
        try:
            replies = self._answer(await self._admitted(raw, context), context)
            if not inspect.isasyncgen(replies):
                replies = _from_thread(replies)
            if not self._takes_stream and (token := _token(context)):
                replies = self._while_admitted(replies, token)
            async with contextlib.aclosing(replies):
                async for reply in replies:
                    yield reply
        except Exception as error:
            await self._fail(error, context)

    async def _while_admitted(self, replies: Replies, token: str) -> Replies:
        """End a watch or a download once its token is revoked, even while it has nothing to say."""
        every_s = self._store.timings.readmit_s
        due = time.monotonic() + every_s
        async with contextlib.aclosing(replies):
            while True:
                coming = asyncio.ensure_future(anext(replies, None))
                try:
                    while True:
                        await asyncio.wait([coming], timeout=max(0, due - time.monotonic()))
                        if time.monotonic() >= due:
                            await asyncio.to_thread(identify, self._store, self._name, token)
                            due = time.monotonic() + every_s
                        if coming.done():
                            break
                finally:
                    if coming.cancel():
                        await asyncio.wait([coming])
                if (reply := coming.result()) is None:
                    return
                yield reply

    async def _admitted(self, raw: Any, context: Any) -> Any:
        """The request, or the stream of them."""
        token = _token(context)
        CALLER.set(caller := await asyncio.to_thread(self._admit, self._store, self._name, token))
        return self._requests(raw, token, caller.name) if self._takes_stream else self._parse(raw)

    async def _requests(
        self, raws: AsyncIterator[bytes], token: str, name: str
    ) -> AsyncIterator[Any]:
        admitted_at = time.perf_counter()
        async for raw in raws:
            asked_at = time.perf_counter()
            if asked_at - admitted_at > self._store.timings.readmit_s:
                caller = await asyncio.to_thread(identify, self._store, self._name, token)
                if caller.name != name:
                    raise WrongState(f"{name} has just been renamed. Send it again.")
                admitted_at = asked_at
            # The handler asks for the next request once it has answered this one.
            yield self._parse(raw)
            self._report(asked_at)

    def _report(self, asked_at: float) -> None:
        if self._timer:
            self._timer(self._name, time.perf_counter() - asked_at)

    async def _fail(self, error: Exception, context: Any) -> None:
        code, reason, message = grpc.StatusCode.INVALID_ARGUMENT, "BAD_INPUT", str(error)
        if isinstance(error, RpcError):
            code, reason = error.code, error.reason
        elif isinstance(error, DataLoss):
            code, reason = grpc.StatusCode.DATA_LOSS, "DATA_LOSS"
        elif isinstance(error, Unreachable):
            code, reason = grpc.StatusCode.UNAVAILABLE, "OUT_OF_SERVICE"
        elif outage := self._store.connection.explain(error):
            code, reason, message = grpc.StatusCode.UNAVAILABLE, "OUT_OF_SERVICE", outage
        elif isinstance(error, DecodeError):
            message = f"the request is no {self._name}Request."
        elif fault := game_fault(error):
            log.exception("%s failed", self._name)
            code, reason, message = grpc.StatusCode.FAILED_PRECONDITION, "BROKEN_GAME", fault
        elif not isinstance(error, TurnhallError):
            log.exception("%s failed", self._name)
            code, reason = grpc.StatusCode.INTERNAL, "INTERNAL"
            message = f"the hall failed at {self._name}. Its log says why."
        shown = message[:_MAX_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        field = quote(getattr(error, "key", "")[:200], errors="replace")
        await context.abort(code, shown, ((REASON_KEY, reason), (FIELD_KEY, field)))


async def _from_thread(replies: Iterator[Any]) -> Replies:
    while (reply := await asyncio.to_thread(next, replies, None)) is not None:
        yield reply


def _token(context: Any) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            return str(value).removeprefix("Bearer ").strip()
    return ""
