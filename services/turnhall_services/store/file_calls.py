"""Keeps a file store that hangs from holding the threads that call it.

A call to a dead network mount can't be interrupted, so each call gets a thread that can be left
behind. Once one has timed out, all calls fail at once until the store answers again.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from turnhall.errors import Unreachable
from turnhall.runtime.limits import limit

T = TypeVar("T")

# With those left behind. It is half of a server's threads, so calls that need no file get a turn.
MAX_CALLS = 16
# A call waits for one of those places only while other calls keep ending.
_STALLED_S = 1.0
_PING_EVERY_S = 0.25


class FileStoreOutage(Unreachable):
    """Only work that needs a file has to wait."""


class FileCalls:
    def __init__(self, shown_url: str, ping: Callable[[], object]) -> None:
        self._shown_url = shown_url
        self._ping = ping
        self._places = threading.Semaphore(MAX_CALLS)
        self._pinging = threading.Lock()
        self._admitted_at = time.monotonic()

    def run(self, call: Callable[[], T], extra_s: float = 0) -> T:
        """Raises `FileStoreOutage` after the limit and `extra_s`. The call may still happen."""
        timeout_s = limit("file_store_seconds") + extra_s
        self._admit()
        outcome: Future[T] = Future()
        threading.Thread(target=self._work, args=(call, outcome), name="file", daemon=True).start()
        if not wait([outcome], timeout_s).done:
            if self._pinging.acquire(blocking=False):
                threading.Thread(target=self._await_answer, name="file-ping", daemon=True).start()
            raise self._outage()
        return outcome.result()

    def _admit(self) -> None:
        while not self._pinging.locked():
            wait_s = max(0, self._admitted_at + _STALLED_S - time.monotonic())
            if self._places.acquire(timeout=wait_s):
                self._admitted_at = time.monotonic()
                return
            if time.monotonic() >= self._admitted_at + _STALLED_S:
                break
        raise self._outage()

    def _work(self, call: Callable[[], T], outcome: Future[T]) -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            self._places.release()

    def _await_answer(self) -> None:
        """A prompt refusal counts as an answer, since callers then learn the real cause."""
        while True:
            asked_at = time.monotonic()
            with contextlib.suppress(Exception):
                self._ping()
            if time.monotonic() - asked_at < limit("file_store_seconds"):
                break
            time.sleep(_PING_EVERY_S)
        self._pinging.release()

    def _outage(self) -> FileStoreOutage:
        return FileStoreOutage(
            f"the file store {self._shown_url} doesn't answer. Nothing is lost; try again once "
            "it does."
        )
