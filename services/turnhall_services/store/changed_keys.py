"""Learns from Redis which keys are written, by the tracking that it offers to clients' caches."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import redis

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection


class Overtaken(Exception):
    """A key went before it was read, or Redis restarted. Another try starts from a new moment."""


class ChangedKeys:
    """It also hears of other databases' keys of the same names, which only costs a second read."""

    def __init__(self, listener: Any, is_wanted: Callable[[bytes], bool]) -> None:
        self.names: set[bytes] = set()
        self._listener = listener
        self._is_wanted = is_wanted

    def catch_up(self) -> None:
        """Add the keys of all writes that have been answered by now. Raises `Overtaken`."""
        self.names.update(filter(self._is_wanted, _heard(self._listener)))


@contextlib.contextmanager
def tracking(
    connection: Connection, is_wanted: Callable[[bytes], bool]
) -> Iterator[ChangedKeys | None]:
    """None where Redis, a proxy before it or its user's rights don't allow that."""
    pool = connection.redis.connection_pool
    listener = pool.get_connection()
    try:
        yield ChangedKeys(listener, is_wanted) if _start(connection, listener) else None
    finally:
        listener.disconnect()
        pool.release(listener)


def _start(connection: Connection, listener: Any) -> bool:
    def ask(*command: object) -> Any:
        listener.send_command(*command)
        return listener.read_response()

    try:
        own_id = ask("CLIENT", "ID")
        ask("CLIENT", "TRACKING", "ON", "REDIRECT", own_id, "BCAST", "PREFIX", keys.PREFIX)
        # Any subscriber is told, and the hall's user may have the right to no other channels.
        ask("SUBSCRIBE", connection.channel("backup"))
    except redis.ResponseError as error:
        if connection.explain(error):
            raise
        return False
    try:
        connection.redis.set(keys.PROBE, 1, px=1)
    except redis.ResponseError:
        # It is full, so this can't be tried out.
        return True
    return keys.PROBE.encode() in _heard(listener)


def _heard(listener: Any) -> set[bytes]:
    """What was sent before the answer to a ping."""
    names: set[bytes] = set()
    try:
        listener.send_command("PING", check_health=False)
        while (message := listener.read_response())[0] != b"pong":
            if message[2] is None:
                # A database was emptied.
                raise Overtaken
            if isinstance(message[2], list):
                names.update(message[2])
    except redis.ConnectionError:
        raise Overtaken from None
    return names
