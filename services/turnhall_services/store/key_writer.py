"""Writes a backup's keys into an empty hall."""

import time
from collections.abc import Iterable

from turnhall_services.store import keys
from turnhall_services.store.changed_keys import Overtaken
from turnhall_services.store.connection import RESTORING, Connection
from turnhall_services.store.snapshot import KeyPiece

_PAGE = 2000
_WRITE = {"string": "APPEND", "list": "RPUSH", "set": "SADD", "hash": "HSET", "zset": "ZADD"}


class KeyWriter:
    """Fills an empty hall. No server opens it between `begin` and `finish`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    def why_not_empty(self, service_accounts: Iterable[str]) -> str:
        """A hall that has only been started counts as empty, and so does a restore cut short."""
        if self._redis.get(keys.FORMAT) == RESTORING:
            return ""
        is_stamped = self._connection.holds_a_hall()
        if set(self._redis.hkeys(keys.USERS)) - {name.encode() for name in service_accounts}:
            return "it has users"
        if self._redis.exists(keys.BOTS):
            return "it has bots"
        if self._redis.exists(keys.CONTESTS):
            return "it has contests"
        if any(self._redis.scan_iter(keys.tournament("*", "document"), count=_PAGE)):
            return "it has tournaments or matches"
        return "its servers are running" if is_stamped and self._has_coordinator() else ""

    def _has_coordinator(self) -> bool:
        # One that has just been killed counts until Redis has seen its socket close.
        for _ in range(5):
            if not self._redis.pubsub_numsub(self._connection.channel("work"))[0][1]:
                return False
            time.sleep(0.1)
        return True

    def begin(self) -> None:
        # Deleting comes first, so that a restore that filled Redis can be run again.
        for key in self._redis.scan_iter(keys.PREFIX + "*", count=_PAGE):
            if key != keys.FORMAT.encode():
                self._redis.delete(key)
        self._redis.set(keys.FORMAT, RESTORING)
        self._run_id = self._connection.run_id

    def write(self, piece: KeyPiece) -> None:
        """Raises `Overtaken`."""
        items = piece.items
        if piece.kind == "string":
            items = [b"".join(items)]
        elif piece.kind == "zset":
            items = items[::-1]
        connects = self._connection.connects
        self._redis.execute_command(_WRITE[piece.kind], piece.key, *items)
        # It was then sent again, and may have been done twice.
        if self._connection.connects != connects:
            raise Overtaken
        if piece.expires_in_ms:
            self._redis.pexpire(piece.key, piece.expires_in_ms)

    def finish(self, hall_format: int) -> None:
        """Raises `Overtaken` if Redis has restarted, which may have lost writes."""
        self._connection.ping()
        if self._connection.run_id != self._run_id:
            raise Overtaken
        self._redis.set(keys.FORMAT, hall_format)
