"""Work that a server repeats in the background."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from turnhall.errors import Unreachable
from turnhall_services.store import Store

log = logging.getLogger(__name__)


class PeriodicJob:
    """Runs `step` on its own thread every `period_s`, and at each signal on `topic`."""

    def __init__(
        self,
        store: Store,
        name: str,
        step: Callable[[], None],
        period_s: float,
        topic: str = "",
        is_vital: bool = True,
    ) -> None:
        self.name = name
        self.is_vital = is_vital
        """Whether play stops without it, so that the server's health depends on it."""
        self.succeeded_at = time.monotonic()
        """By `time.monotonic`."""
        self.steady_since = time.monotonic()
        """When the present run of steps without a failure or a long gap began."""
        self._store = store
        self._step = step
        self._period_s = period_s
        self._topic = topic
        self._woken = threading.Event()
        self._is_stopped = False
        self._last_problem = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        signals = self._store.signals
        with signals.listening(self._topic, self._woken.set) if self._topic else nullcontext():
            threading.Thread(target=self._repeat, name=self.name, daemon=True).start()
            try:
                yield
            finally:
                self._is_stopped = True
                self._woken.set()

    def _repeat(self) -> None:
        while not self._is_stopped:
            self._woken.clear()
            if time.monotonic() - self.succeeded_at > self._period_s + 5:
                self.steady_since = time.monotonic()
            try:
                self._step()
            except Exception as error:
                self._report(error)
                self.steady_since = time.monotonic()
                time.sleep(0.25)
            else:
                if self._last_problem:
                    log.info("%s: works again", self.name)
                self.succeeded_at, self._last_problem = time.monotonic(), ""
                self._woken.wait(self._period_s)

    def _report(self, error: Exception) -> None:
        outage = self._store.connection.explain(error)
        problem = outage or str(error)
        if problem != self._last_problem:
            is_bug = not (outage or isinstance(error, Unreachable))
            log.error("%s: %s", self.name, problem, exc_info=is_bug)
        self._last_problem = problem
