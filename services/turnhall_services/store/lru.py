"""A bounded memory of things that can be rebuilt from Redis."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

from turnhall_services.store.connection import Connection

Key = TypeVar("Key")
Value = TypeVar("Value")


class LruCache(Generic[Key, Value]):
    """Forgets what was used longest ago, and everything once Redis has restarted."""

    def __init__(self, connection: Connection, size: int) -> None:
        self._connection = connection
        self._size = size
        self._items: OrderedDict[Key, Value] = OrderedDict()
        self._run_id = connection.run_id
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if self._run_id != self._connection.run_id:
                self._run_id = self._connection.run_id
                self._items.clear()
            if key in self._items:
                self._items.move_to_end(key)
            return self._items.get(key)

    def put(self, key: Key, value: Value) -> Value:
        with self._lock:
            self._items[key] = value
            if len(self._items) > self._size:
                self._items.popitem(last=False)
        return value

    def forget(self, key: Key) -> None:
        with self._lock:
            self._items.pop(key, None)
