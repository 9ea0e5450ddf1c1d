"""Who did what: in one tournament, or with "" for its id, elsewhere in the hall."""

import logging

import msgspec

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import AuditEntry, encode
from turnhall_services.store.timings import EpochClock

log = logging.getLogger(__name__)


def _key(tournament_id: str) -> str:
    return keys.tournament(tournament_id, "audit") if tournament_id else keys.AUDIT


class AuditLog:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._redis = connection.redis
        self._now_ms = clock

    def add(self, user: str, action: str, *details: str, tournament_id: str = "") -> None:
        """One entry for each detail. A change to a tournament's document writes its own."""
        entries = [encode(AuditEntry(self._now_ms(), user, action, each)) for each in details]
        self._redis.rpush(_key(tournament_id), *entries)
        log.info("%s by %s: %s", action, user or "the hall", ", ".join(details[:10]))

    def read(self, tournament_id: str, start: int, count: int) -> list[AuditEntry]:
        raw = self._redis.lrange(_key(tournament_id), start, start + count - 1)
        return [msgspec.msgpack.decode(entry, type=AuditEntry) for entry in raw]
