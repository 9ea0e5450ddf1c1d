"""Wraps a call's handler so that it reports the seconds from each request to its answer."""

from collections.abc import AsyncIterator, Callable
from time import perf_counter
from typing import Any

Handler = Callable[..., Any]


def _timed_call(handler: Handler, report: Callable[[float], None]) -> Handler:
    async def timed(request: Any, context: Any) -> Any:
        asked_at = perf_counter()
        try:
            return await handler(request, context)
        finally:
            report(perf_counter() - asked_at)

    return timed


def _timed_exchanges(handler: Handler, report: Callable[[float], None]) -> Handler:
    async def timed(requests: AsyncIterator[Any], context: Any) -> AsyncIterator[Any]:
        asked_at = perf_counter()

        async def noted() -> AsyncIterator[Any]:
            nonlocal asked_at
            async for request in requests:
                asked_at = perf_counter()
                yield request

        async for reply in handler(noted(), context):
            report(perf_counter() - asked_at)
            yield reply

    return timed


TIMED = {"unary_unary": _timed_call, "stream_stream": _timed_exchanges}
