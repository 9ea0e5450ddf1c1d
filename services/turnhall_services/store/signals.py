"""Wakes whoever waits for a change. A signal can be lost, so every waiter also has a timeout."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import redis

from turnhall_services.store.connection import Connection

_RECONNECT_S = 0.5
_PING_S = 5.0


class Signals:
    """Topics: `work`, `match:ID`, `tournament:ID`, and the key of a remote bot's turns.

    Only topics that someone waits for are subscribed to, since a busy hall signals thousands of
    matches a second.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._pubsub = connection.redis.pubsub()
        self._listeners: dict[bytes, list[Callable[[], None]]] = {}
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._listen, name="signals", daemon=True)
        self._connected = False
        self._closed = threading.Event()

    @contextlib.contextmanager
    def listening(self, topic: str, wake: Callable[[], None]) -> Iterator[None]:
        """Call `wake`, on another thread, at each signal and once the subscription is in force."""
        channel = self._connection.channel(topic).encode()
        with self._lock:
            self._listeners.setdefault(channel, []).append(wake)
            self._send(self._pubsub.subscribe, channel)
            if self._thread.ident is None:
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._listeners[channel].remove(wake)
                if not self._listeners[channel]:
                    del self._listeners[channel]
                    self._send(self._pubsub.unsubscribe, channel)

    def close(self) -> None:
        """End the listening thread, which then gives its connection back."""
        self._closed.set()
        with self._lock:
            # Redis's answer wakes the thread.
            self._send(self._pubsub.unsubscribe, self._connection.channel("").encode())

    def _send(self, command: Callable[[bytes], object], channel: bytes) -> None:
        if self._connected:
            # The listening thread sees the same failure, and subscribes anew.
            with contextlib.suppress(redis.RedisError, OSError):
                command(channel)

    def _listen(self) -> None:
        while not self._closed.is_set():
            # redis-py raises assorted errors when one thread closes the socket under another.
            with contextlib.suppress(Exception):
                with self._lock:
                    self._pubsub.reset()
                    self._pubsub.subscribe(self._connection.channel(""), *self._listeners)
                    self._connected = True
                self._relay()
            self._connected = False
            self._closed.wait(_RECONNECT_S)
        with self._lock:
            self._pubsub.reset()

    def _relay(self) -> None:
        pinged, run_id = False, self._connection.run_id
        # A demoted node keeps its subscribers, whom the new master doesn't count as watching.
        while not self._closed.is_set() and run_id == self._connection.run_id:
            message = self._pubsub.get_message(timeout=_PING_S)
            if message is None:
                if pinged:
                    return
                with self._lock:
                    self._pubsub.ping()
            else:
                for wake in tuple(self._listeners.get(message["channel"], ())):
                    wake()
            pinged = message is None
