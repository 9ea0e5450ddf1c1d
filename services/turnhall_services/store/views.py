"""Standings and leaderboards as last computed, shared by every coordinator."""

from typing import NamedTuple

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection


class ViewHeader(NamedTuple):
    stamp: str
    """Names the state that the view was computed from."""
    made_ms: int
    cost_ms: int


class Views:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    def header(self, name: str) -> ViewHeader | None:
        stamp, made_ms, cost_ms = self._redis.hmget(keys.view(name), *ViewHeader._fields)
        return ViewHeader(stamp.decode(), int(made_ms), int(cost_ms)) if stamp else None

    def data(self, name: str) -> tuple[str, bytes] | None:
        """The stamp and the view, read together."""
        stamp, data = self._redis.hmget(keys.view(name), "stamp", "data")
        return (stamp.decode(), data) if stamp else None

    def save(self, name: str, header: ViewHeader, data: bytes, keep_s: int = 0) -> None:
        self._redis.hset(keys.view(name), mapping={**header._asdict(), "data": data})
        if keep_s:
            self._redis.expire(keys.view(name), keep_s)
