"""Lets a stream sleep until the store signals a change."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from turnhall_services.store import Store


@contextlib.asynccontextmanager
async def changes(store: Store, topic: str) -> AsyncIterator[Callable[[float], Awaitable[None]]]:
    """Yield `wait(seconds)`, which returns at a signal since the last wait, or after that long."""
    loop, event = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        if not event.is_set() and not loop.is_closed():
            loop.call_soon_threadsafe(event.set)

    async def wait(seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)
        event.clear()

    with store.signals.listening(topic, wake):
        yield wait
