"""Bots and their versions. A version's number is its place in its bot's list."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Version, VersionState, encode

_decode = msgspec.msgpack.Decoder(Version).decode


class Usage(NamedTuple):
    stored_bytes: int
    versions: int


class Bots:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    def add(
        self, version: Version, twin_among: Callable[[list[Version]], Version | None]
    ) -> Version:
        """Number and store a version, unless `twin_among` finds it among the earlier ones."""
        key = keys.bot(version.bot, "versions")

        def add(pipe: Any) -> Version:
            earlier = [_decode(raw) for raw in pipe.lrange(key, 0, -1)]
            if twin := twin_among(earlier):
                return twin
            numbered = replace(version, number=len(earlier) + 1)
            pipe.multi()
            pipe.rpush(key, encode(numbered))
            pipe.zadd(keys.BOTS, {version.bot: 0})
            pipe.hincrby(keys.STATS, "version_changes", 1)
            pipe.hincrby(keys.usage(version.owner), "bytes", version.size)
            pipe.hincrby(keys.usage(version.owner), "versions", 1)
            if version.state is VersionState.CHECKING:
                pipe.rpush(keys.CHECKS, numbered.reference)
                pipe.zadd(keys.RUNNABLE, {keys.CHECKS_MEMBER: 0}, nx=True)
                pipe.publish(keys.SIGNAL + "work", "")
            return numbered

        return self._connection.transact(add, key)

    def settle(self, version: Version, output: str, lease: str = "") -> None:
        """Store what came of a check, and end the lease that it was made under."""
        pipe = self._redis.pipeline()
        pipe.lset(keys.bot(version.bot, "versions"), version.number - 1, encode(version))
        pipe.hset(keys.CHECK_OUTPUTS, version.reference, output)
        pipe.hdel(keys.CHECK_FAILURES, version.reference, f"{version.reference}:expired")
        pipe.lrem(keys.CHECKS, 0, version.reference)
        pipe.delete(keys.lease(lease))
        pipe.zrem(keys.LEASES, lease)
        pipe.hincrby(keys.STATS, "version_changes", 1)
        pipe.execute()

    def versions(self, bot: str) -> list[Version]:
        """Oldest first."""
        return [_decode(raw) for raw in self._redis.lrange(keys.bot(bot, "versions"), 0, -1)]

    def newest_of(self, owner: str, start: int, count: int) -> list[Version]:
        """Each bot's newest version, by owner and name; everybody's where `owner` is empty."""
        # "0" follows "/" in byte order.
        low, high = (f"[{owner}/", f"({owner}0") if owner else ("-", "+")
        pipe = self._redis.pipeline(transaction=False)
        for bot in self._redis.zrangebylex(keys.BOTS, low, high, start, count):
            pipe.lindex(keys.bot(bot.decode(), "versions"), -1)
        return [_decode(raw) for raw in pipe.execute()]

    def check_outputs(self, versions: Sequence[Version]) -> list[str]:
        found = self._redis.hmget(keys.CHECK_OUTPUTS, [v.reference for v in versions])
        return [(output or b"").decode() for output in found]

    def usage(self, owner: str) -> Usage:
        values = self._redis.hmget(keys.usage(owner), "bytes", "versions")
        return Usage(*(int(value or 0) for value in values))

    def charge(self, owner: str, size: int) -> None:
        self._redis.hincrby(keys.usage(owner), "bytes", size)
