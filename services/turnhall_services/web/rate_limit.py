"""Limits how often one address may do something, in this process."""

import threading
import time
from collections import Counter, deque

from starlette.exceptions import HTTPException

from turnhall.runtime.limits import limit

_WINDOW_S = 60


class RateLimit:
    """`name` is the configurable limit that gives the number of uses a minute."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._limit = limit(name)
        self._lock = threading.Lock()
        self._uses: deque[tuple[float, str]] = deque()
        self._counts: Counter[str] = Counter()

    def spend(self, client: str) -> None:
        now = time.monotonic()
        with self._lock:
            while self._uses and self._uses[0][0] <= now - _WINDOW_S:
                _, earlier = self._uses.popleft()
                self._counts[earlier] -= 1
                if not self._counts[earlier]:
                    del self._counts[earlier]
            if self._counts[client] >= self._limit:
                raise HTTPException(
                    429,
                    f"this address has reached the limit of {self._limit} "
                    f"{self._name.replace('_', ' ')}. Wait a minute, or sign in.",
                    {"Retry-After": str(_WINDOW_S)},
                )
            self._uses.append((now, client))
            self._counts[client] += 1
