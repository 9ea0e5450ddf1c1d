"""Turns a plain class into a gRPC service.

The call `GetMatch` is the method `get_match(request, caller)`. A plain method runs on a thread, a
coroutine on the event loop; a generator of either kind streams its replies.
"""

import asyncio
import inspect
import logging
import re
import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from turnhall.client.errors import REASON_KEY
from turnhall.errors import TurnhallError, Unreachable
from turnhall_services.rpc.access import ACCESS, SEAT_HOLDER, Caller, admit
from turnhall_services.rpc.errors import RpcError
from turnhall_services.rpc.timing import TIMED
from turnhall_services.store import Store

log = logging.getLogger(__name__)

# How long a stream that writes may outlive the revocation of its token.
_READMIT_S = 2.0
# A status message travels in a header, and clients refuse headers past 8 KB once escaped.
_MAX_MESSAGE_CHARACTERS = 800

CallTimer = Callable[[str, float], None]


def service_handler(
    store: Store, service: ServiceDescriptor, implementation: object, timer: CallTimer | None = None
) -> Any:
    calls = {
        method.name: _Call(store, method, implementation).handler(timer)
        for method in service.methods
    }
    return grpc.method_handlers_generic_handler(service.full_name, calls)


class _Call:
    def __init__(self, store: Store, method: MethodDescriptor, implementation: object) -> None:
        self._store = store
        self._method = method
        self._name = method.name
        self._needs_no_account = ACCESS[method.name] is SEAT_HOLDER
        self._request_class = GetMessageClass(method.input_type)
        attribute = re.sub("(?<!^)(?=[A-Z])", "_", method.name).lower()
        self._answer: Callable[..., Any] = getattr(implementation, attribute)
        self._is_coroutine = inspect.iscoroutinefunction(self._answer)

    def handler(self, timer: CallTimer | None) -> Any:
        sides = (self._method.client_streaming, self._method.server_streaming)
        kind = "_".join("stream" if streams else "unary" for streams in sides)
        answer: Callable[..., Any] = self._many if self._method.server_streaming else self._one
        # An upload or a watch takes as long as its caller likes.
        if timer and kind in TIMED:
            answer = TIMED[kind](answer, partial(timer, self._name))
        return getattr(grpc, f"{kind}_rpc_method_handler")(
            answer,
            response_serializer=GetMessageClass(self._method.output_type).SerializeToString,
        )

    async def _one(self, raw: Any, context: Any) -> Any:
        try:
            if self._is_coroutine:
                return await self._answer(*await self._admitted(raw, context))
            return await asyncio.to_thread(self._answer_on_thread, raw, _token(context))
        except Exception as error:
            await self._fail(error, context)

    def _answer_on_thread(self, raw: bytes, token: str) -> Any:
        caller = admit(self._store, self._name, token)
        return self._answer(self._request_class.FromString(raw), caller)

    async def _many(self, raw: Any, context: Any) -> AsyncIterator[Any]:
        try:
            replies = self._answer(*await self._admitted(raw, context))
            if inspect.isasyncgen(replies):
                try:
                    async for reply in replies:
                        yield reply
                finally:
                    await replies.aclose()
            else:
                while (reply := await asyncio.to_thread(next, replies, None)) is not None:
                    yield reply
        except Exception as error:
            await self._fail(error, context)

    async def _admitted(self, raw: Any, context: Any) -> tuple[Any, Caller]:
        if self._needs_no_account:
            return self._request_class.FromString(raw), Caller()
        token = _token(context)
        caller = await asyncio.to_thread(admit, self._store, self._name, token)
        if self._method.client_streaming:
            return self._requests(raw, token), caller
        return self._request_class.FromString(raw), caller

    async def _requests(self, raws: AsyncIterator[bytes], token: str) -> AsyncIterator[Any]:
        admitted_at = time.monotonic()
        async for raw in raws:
            if self._method.server_streaming and time.monotonic() - admitted_at > _READMIT_S:
                await asyncio.to_thread(admit, self._store, self._name, token)
                admitted_at = time.monotonic()
            yield self._request_class.FromString(raw)

    async def _fail(self, error: Exception, context: Any) -> None:
        code, reason, message = grpc.StatusCode.INVALID_ARGUMENT, "BAD_INPUT", str(error)
        if isinstance(error, RpcError):
            code, reason = error.code, error.reason
        elif isinstance(error, Unreachable):
            code, reason = grpc.StatusCode.UNAVAILABLE, "OUT_OF_SERVICE"
        elif outage := self._store.connection.explain(error):
            code, reason, message = grpc.StatusCode.UNAVAILABLE, "OUT_OF_SERVICE", outage
        elif isinstance(error, DecodeError):
            message = f"the request is no {self._request_class.__name__}."
        elif not isinstance(error, TurnhallError):
            log.exception("%s failed", self._name)
            code, reason = grpc.StatusCode.INTERNAL, "INTERNAL"
            message = f"the hall failed at {self._name}. Its log says why."
        shown = message[:_MAX_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        await context.abort(code, shown, ((REASON_KEY, reason),))


def _token(context: Any) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            return str(value).removeprefix("Bearer ").strip()
    return ""
