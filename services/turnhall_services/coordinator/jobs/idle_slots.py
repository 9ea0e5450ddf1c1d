"""Wakes the idle slots of invited workers, which take no tasks from Celery."""

import asyncio
import contextlib
from collections.abc import Sequence

from turnhall_services.store import Store
from turnhall_services.store.lines import Line
from turnhall_services.store.periodic import PeriodicJob

# Short, since a worker that is told to stop waits for it to end.
_WAIT_S = 1.5


class IdleSlots:
    """One look at the lines serves all the slots that wait."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Event, tuple[asyncio.AbstractEventLoop, frozenset[str]]] = {}
        self.job = PeriodicJob(store, "idle slots", self._step, 1.0, topic="work", is_vital=False)

    async def await_work(self, abilities: frozenset[str]) -> bool:
        woken = asyncio.Event()
        self._waiting[woken] = asyncio.get_running_loop(), abilities
        try:
            if _can_do_any(abilities, await asyncio.to_thread(self._store.lines.all)):
                return True
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), _WAIT_S)
            return woken.is_set()
        finally:
            del self._waiting[woken]

    def _step(self) -> None:
        if waiting := self._waiting.copy():
            lines = self._store.lines.all()
            for woken, (loop, abilities) in waiting.items():
                if _can_do_any(abilities, lines):
                    loop.call_soon_threadsafe(woken.set)


def _can_do_any(abilities: frozenset[str], lines: Sequence[Line]) -> bool:
    return any(abilities.issuperset(line.needs.split()) for line in lines)
