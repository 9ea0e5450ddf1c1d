"""Turns that wait for remote bots, and whether those bots are there."""

import secrets
from typing import NamedTuple

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.ids import MatchId
from turnhall_services.store.timings import EpochClock


class Delivery(NamedTuple):
    delivered_ms: int
    """When the waiting turn was first sent; 0 if it has not been."""
    lag_ms: int
    """Time that the seat has lost to its connection in this match."""


class RemoteTurns:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._now_ms = clock
        self._redis = connection.redis
        self._deliver = connection.script("deliver_turn")

    def connect(self, version: str) -> str:
        """Make a new connection the only one that gets the version's turns."""
        connection = secrets.token_hex(16)
        self._redis.set(keys.remote(version, "connection"), connection)
        return connection

    def poll(self, version: str, connection: str, count: int, ttl_ms: int) -> list[MatchId] | None:
        """The matches that wait for the version, oldest first; None if the connection is stale."""
        pipe = self._redis.pipeline()
        pipe.get(keys.remote(version, "connection"))
        pipe.zrange(keys.remote(version, "turns"), 0, count - 1)
        pipe.set(keys.remote(version, "polling"), 1, px=ttl_ms)
        newest, waiting, _ = pipe.execute()
        if newest != connection.encode():
            return None
        return [match_id for raw in waiting if (match_id := MatchId.parse(raw.decode()))]

    def is_polling(self, version: str) -> bool:
        return bool(self._redis.exists(keys.remote(version, "polling")))

    def is_wanted(self, version: str) -> bool:
        """Whether it is there, or a match waits for it."""
        return bool(self._redis.exists(*(keys.remote(version, p) for p in ("polling", "turns"))))

    def is_playing(self, version: str) -> bool:
        """Whether it has taken a turn so lately that its other turns are right to wait."""
        return bool(self._redis.exists(keys.remote(version, "playing")))

    def deliver(self, version: str, match_id: MatchId, after_move: int, within_ms: int) -> bool:
        """Start the turn's clock, unless it runs already. False if the match has moved on."""
        playing = keys.remote(version, "playing")
        return bool(self._deliver(str(match_id), after_move, self._now_ms(), within_ms, playing))

    def take_back(self, match_id: MatchId) -> None:
        """Stop the turn's clock. It starts anew when the turn is sent again."""
        self._redis.hdel(keys.match(str(match_id)), "delivered")

    def delivery(self, match_id: MatchId, seat: int) -> Delivery:
        values = self._redis.hmget(keys.match(str(match_id)), "delivered", f"lag:{seat}")
        return Delivery(*(int(value or 0) for value in values))
