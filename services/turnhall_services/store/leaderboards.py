"""Which rulesets have leaderboards, what counts for each, and each bot's rating history."""

from collections.abc import Mapping
from typing import Any

import msgspec

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import RatingPoint, StoredRuleset, encode

_MAX_HISTORY_POINTS = 500
FOLDED = "folded"


class Leaderboards:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    def rulesets(self) -> list[StoredRuleset]:
        stored = self._redis.hvals(keys.RULESETS)
        return [msgspec.msgpack.decode(raw, type=StoredRuleset) for raw in stored]

    def ids_by_name(self) -> dict[str, str]:
        return {n.decode(): i.decode() for n, i in self._redis.hgetall(keys.RULESET_NAMES).items()}

    def rated_games(self) -> dict[str, int]:
        """By ruleset id."""
        return {i.decode(): int(n) for i, n in self._redis.hgetall(keys.RULESET_GAMES).items()}

    def edition(self, ruleset_id: str) -> int:
        """It grows whenever the jury changes which games count."""
        return int(self._redis.get(keys.ruleset(ruleset_id, "edition")) or 0)

    def doubted(self, ruleset_id: str) -> set[int]:
        """The marks of the pairs of versions whose repeats must be counted from their moves."""
        return {int(mark) for mark in self._redis.smembers(keys.ruleset(ruleset_id, "doubted"))}

    def tournaments(self, ruleset_id: str) -> list[str]:
        found = self._redis.smembers(keys.ruleset(ruleset_id, "tournaments"))
        return sorted(raw.decode() for raw in found)

    def folded(self, ruleset_id: str) -> tuple[bytes, list[str]]:
        """The stored totals, which may be empty, and the rated tournaments that they lack."""
        others = self._redis.hgetall(keys.ruleset(ruleset_id, "totals"))
        if not (folded := others.pop(FOLDED.encode(), b"")):
            return folded, self.tournaments(ruleset_id)
        return folded, sorted(raw.decode() for raw in others)

    def fold(
        self,
        ruleset_id: str,
        edition: int,
        before: bytes,
        after: bytes,
        added: list[str],
        left: list[str],
        names_edition: int,
    ) -> None:
        """Store new totals, unless another coordinator has since those `before`, or the jury."""
        key, edition_key = (keys.ruleset(ruleset_id, part) for part in ("totals", "edition"))

        def fold(pipe: Any) -> None:
            # They would keep a name that has changed, or have a version under both.
            is_renamed = int(pipe.get(keys.NAMES_EDITION) or 0) != names_edition
            if is_renamed or pipe.exists(keys.NAME_CHANGES):
                return
            if (pipe.hget(key, FOLDED) or b"", int(pipe.get(edition_key) or 0)) == (
                before,
                edition,
            ):
                pipe.multi()
                pipe.hset(key, mapping={FOLDED: after, **dict.fromkeys(left, "")})
                pipe.hdel(key, *added)

        self._connection.transact(fold, key, edition_key, keys.NAME_CHANGES)

    def rulesets_of(self, bot: str) -> set[str]:
        return {raw.decode() for raw in self._redis.smembers(keys.bot(bot, "rulesets"))}

    def history(self, ruleset_id: str, bot: str) -> list[RatingPoint]:
        stored = self._redis.lrange(keys.bot(bot, f"history:{ruleset_id}"), 0, -1)
        return [msgspec.msgpack.decode(raw, type=RatingPoint) for raw in stored]

    def extend_histories(self, ruleset_id: str, points: Mapping[str, list[RatingPoint]]) -> None:
        """Add points, by bot. A long history is thinned to every other point, not cut short."""
        pipe = self._redis.pipeline()
        for bot, added in points.items():
            pipe.rpush(keys.bot(bot, f"history:{ruleset_id}"), *map(encode, added))
        for bot, length in zip(points, pipe.execute(), strict=True):
            if length > _MAX_HISTORY_POINTS:
                key = keys.bot(bot, f"history:{ruleset_id}")
                kept = self._redis.lrange(key, 0, -1)[::-2][::-1]
                self._redis.pipeline().delete(key).rpush(key, *kept).execute()
