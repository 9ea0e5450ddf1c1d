"""Keeps a costly computation's result in Redis, and lets it trail while games pour in."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from turnhall.errors import Unreachable
from turnhall_services.store import Store
from turnhall_services.store.files import DataLoss
from turnhall_services.store.lru import LruCache
from turnhall_services.store.views import ViewHeader

log = logging.getLogger(__name__)

View = TypeVar("View")

# A reader waits for a computation this short. A longer one runs in the background.
_QUICK_MS = 25
# A slow view is renewed at this many times its cost in age, which bounds its share of a core.
_AGE_PER_COST = 10


class CachedViews(Generic[View]):
    def __init__(
        self, store: Store, kind: str, parse: Callable[[bytes], View], keep_s: int = 0
    ) -> None:
        """With `keep_s`, a view leaves Redis that long after it was computed."""
        self._store = store
        self._kind = kind
        self._parse = parse
        self._keep_s = keep_s
        self._parsed: LruCache[str, tuple[str, View]] = LruCache(store.connection, 32)
        self._computing: LruCache[str, threading.Lock] = LruCache(store.connection, 256)
        self._background = ThreadPoolExecutor(1, thread_name_prefix=kind)
        self._queued: set[str] = set()

    def get(self, name: str, stamp: str, compute: Callable[[], bytes], *, fresh: bool) -> View:
        """`stamp` names what the view would be computed from now: "EDITION:PROGRESS".

        A view may trail in progress unless `fresh`, but is never of another edition.
        """
        header = self._store.views.header(self._key(name))
        if header is None or header.stamp != stamp:
            is_usable = header and header.stamp.partition(":")[0] == stamp.partition(":")[0]
            if header is None or fresh or not is_usable or header.cost_ms <= _QUICK_MS:
                return self._refresh(name, stamp, compute)
            if self._store.now_ms() - header.made_ms > _AGE_PER_COST * header.cost_ms:
                self.refresh_later(name, stamp, compute)
        return self._stored(name, header.stamp) or self._refresh(name, stamp, compute)

    def last(self, name: str) -> View | None:
        header = self._store.views.header(self._key(name))
        return self._stored(name, header.stamp) if header else None

    def refresh_later(self, name: str, stamp: str, compute: Callable[[], bytes]) -> None:
        def refresh() -> None:
            try:
                self._refresh(name, stamp, compute)
            except Exception as error:
                outage = self._store.connection.explain(error)
                is_bug = not (outage or isinstance(error, Unreachable | DataLoss))
                log.error("%s of %s: %s", self._kind, name, outage or error, exc_info=is_bug)
            finally:
                self._queued.discard(name)

        if name not in self._queued:
            self._queued.add(name)
            self._background.submit(refresh)

    def _key(self, name: str) -> str:
        return f"{self._kind}:{name}"

    def _stored(self, name: str, stamp: str) -> View | None:
        known = self._parsed.get(name)
        if known and known[0] == stamp:
            return known[1]
        if stored := self._store.views.data(self._key(name)):
            return self._parsed.put(name, (stored[0], self._parse(stored[1])))[1]
        return None

    def _refresh(self, name: str, stamp: str, compute: Callable[[], bytes]) -> View:
        with self._computing.get(name) or self._computing.put(name, threading.Lock()):
            header = self._store.views.header(self._key(name))
            if header and header.stamp == stamp and (done := self._stored(name, stamp)):
                return done
            started = time.thread_time()
            data = compute()
            cost_ms = round(1000 * (time.thread_time() - started))
            with self._store.connection.unless_down():
                header = ViewHeader(stamp, self._store.now_ms(), cost_ms)
                self._store.views.save(self._key(name), header, data, self._keep_s)
            return self._parsed.put(name, (stamp, self._parse(data)))[1]
