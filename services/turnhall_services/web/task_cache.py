"""Lets concurrent requests share one task, and caches its result."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class TaskCache(Generic[Key, Value]):
    """Failures are not cached. Callers who may see different things need different keys."""

    def __init__(self, max_results: int, keep_s: float = math.inf) -> None:
        self._max_results = max_results
        self._keep_s = keep_s
        self._tasks: dict[Key, asyncio.Future[Value]] = {}

    async def result(self, key: Key, work: Callable[[], Awaitable[Value]]) -> Value:
        if (task := self._tasks.get(key)) is None:
            task = self._tasks[key] = asyncio.ensure_future(work())
            task.add_done_callback(lambda done: self._keep(key, done))
            if len(self._tasks) > self._max_results:
                del self._tasks[next(iter(self._tasks))]
        return await asyncio.shield(task)

    def _keep(self, key: Key, task: asyncio.Future[Value]) -> None:
        if task.cancelled() or task.exception():
            self._forget(key, task)
        elif self._keep_s < math.inf:
            task.get_loop().call_later(self._keep_s, self._forget, key, task)

    def _forget(self, key: Key, task: asyncio.Future[Value]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
