"""Bots and their versions. A version's number is its place in its bot's list."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec.structs import replace

from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall_services.store import keys
from turnhall_services.store.accounts import decode_user, folded
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Version, VersionState, WorkClass, encode
from turnhall_services.store.needs import needs_of_check
from turnhall_services.store.timings import EpochClock

_decode = msgspec.msgpack.Decoder(Version).decode

# Places are times of submission, negated.
_FIRST_PLACE = -(2**53)
# An upload that its coordinator never finished with stops holding anything up after this long.
_RECEIVING_MS = 120_000


class Bots:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._now_ms = clock
        self._offer = connection.script("offer")

    def put(
        self,
        owner: str,
        bot: str,
        choose: Callable[[list[Version]], Version],
        admit: Callable[[int], None] = lambda _: None,
    ) -> Version:
        """Store what `choose` makes of the bot's versions: one of them changed, or a new one.

        A new one has the number 0. `admit` is given how many its owner has, and raises to refuse.
        """
        key, usage = keys.bot(bot, "versions"), keys.usage(owner)

        def put(pipe: Any) -> Version:
            earlier = [_decode(raw) for raw in pipe.lrange(key, 0, -1)]
            version = choose(earlier)
            before = earlier[version.number - 1] if version.number else None
            if before is None:
                _check_owner(pipe, owner)
                admit(int(pipe.hget(usage, "versions") or 0))
                version = replace(version, number=len(earlier) + 1, id=secrets.token_hex(8))
            else:
                version = replace(version, id=before.id)
            pipe.multi()
            if before is None:
                pipe.rpush(key, encode(version))
                pipe.zadd(keys.BOTS, {bot: 0})
            else:
                pipe.lset(key, version.number - 1, encode(version))
            pipe.hincrby(usage, "versions", _is_kept(version) - _is_kept(before))
            self.index(pipe, version, is_in_new_state=not before or before.state != version.state)
            return version

        return self._connection.transact(put, key, usage)

    def change(self, version: Version, **changes: Any) -> Version:
        """Set fields of a version, unless it has been deleted."""

        def changed(versions: list[Version]) -> Version:
            stored = versions[version.number - 1]
            return replace(stored, **changes) if _is_kept(stored) else stored

        return self.put(version.owner, version.bot, changed)

    def index(self, pipe: Any, version: Version, *, is_in_new_state: bool = True) -> None:
        reference = version.reference
        if version.private and _is_kept(version):
            pipe.zadd(keys.PRIVATE_VERSIONS, {reference: self._now_ms()})
        else:
            pipe.zrem(keys.PRIVATE_VERSIONS, reference)
        if not is_in_new_state:
            return
        if version.state is VersionState.CHECKING:
            pipe.zadd(keys.UNCHECKED, {reference: version.created_ms})
        else:
            pipe.zrem(keys.UNCHECKED, reference)
            pipe.hdel(keys.CHECK_FAILURES, reference, f"{reference}:expired")
        if not _is_kept(version):
            pipe.hdel(keys.CHECK_OUTPUTS, reference)
        pipe.hincrby(keys.STATS, "version_changes", 1)
        self._offer(reference, *_line_of(version), pipe=pipe)

    def check_first(self, versions: Sequence[Version]) -> None:
        """Before their owners' others, or new uploads could put off a start for ever."""
        pipe = self._redis.pipeline(transaction=False)
        for version in versions:
            pipe.zadd(keys.waiting(*_line_of(version)), {version.reference: _FIRST_PLACE}, xx=True)
        pipe.execute()

    def settle(self, version: Version, output: str, **changes: Any) -> None:
        """Store what came of a check."""
        self._redis.hset(keys.CHECK_OUTPUTS, version.reference, output)
        self.change(version, **changes)

    @contextmanager
    def receiving(self, owner: str, waited_ms: int = 0) -> Iterator[int]:
        """Yield the time. Until the block ends, a deadline that the upload beat waits for it."""
        member, now_ms = f"{owner}/{secrets.token_hex(8)}", self._now_ms()
        pipe = self._redis.pipeline().zremrangebyscore(keys.RECEIVING, 0, now_ms - _RECEIVING_MS)
        pipe.zadd(keys.RECEIVING, {member: now_ms - waited_ms}).execute()
        try:
            yield now_ms
        finally:
            self._redis.zrem(keys.RECEIVING, member)

    def uploaders(self, until_ms: int) -> set[str]:
        """Those with an upload that came by then, and is not yet a version."""
        found = self._redis.zrangebyscore(keys.RECEIVING, self._now_ms() - _RECEIVING_MS, until_ms)
        return {raw.decode().partition("/")[0] for raw in found}

    def owners_of(self, name: str) -> set[str]:
        """Everyone who has a bot of that name, in any letter case."""
        found = self._redis.zscan_iter(keys.BOTS, count=5000)
        bots = (bot.decode().partition("/") for bot, _ in found)
        return {owner for owner, _, own_name in bots if own_name.casefold() == name.casefold()}

    def owners(self) -> set[str]:
        found = self._redis.zscan_iter(keys.BOTS, count=5000)
        return {bot.decode().partition("/")[0] for bot, _ in found}

    def owned_by(self, owner: str) -> list[Version]:
        """Every version of each of their bots, deleted ones too."""
        bots = self._redis.zrangebylex(keys.BOTS, f"[{owner}/", f"({owner}0")
        return [version for bot in bots for version in self.versions(bot.decode())]

    def deleted_among(self, versions: Sequence[Version]) -> set[str]:
        pipe = self._redis.pipeline(transaction=False)
        for version in versions:
            pipe.lindex(keys.bot(version.bot, "versions"), version.number - 1)
        stored = map(_decode, filter(None, pipe.execute()))
        return {version.reference for version in stored if not _is_kept(version)}

    def idle_private(self, before_ms: int) -> list[str]:
        return [
            raw.decode() for raw in self._redis.zrangebyscore(keys.PRIVATE_VERSIONS, 0, before_ms)
        ]

    def versions(self, bot: str) -> list[Version]:
        """Oldest first."""
        return [_decode(raw) for raw in self._redis.lrange(keys.bot(bot, "versions"), 0, -1)]

    def versions_of(self, bots: Sequence[str]) -> list[list[Version]]:
        pipe = self._redis.pipeline(transaction=False)
        for bot in bots:
            pipe.lrange(keys.bot(bot, "versions"), 0, -1)
        return [[_decode(raw) for raw in found] for found in pipe.execute()]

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

    def count(self, owner: str) -> int:
        """Of versions that are not deleted."""
        return int(self._redis.hget(keys.usage(owner), "versions") or 0)


def _check_owner(pipe: Any, owner: str) -> None:
    """An upload can outlast its sender's name. A rename changes `usage`, which is watched."""
    user = pipe.hget(keys.USERS, folded(owner))
    if not (contest_of(owner) or (user and decode_user(user).name == owner)):
        raise InputError(f"{owner} has just been renamed or deleted. Send it again.")


def _line_of(version: Version) -> tuple[str, str]:
    return keys.share(WorkClass.CHECK, version.owner), needs_of_check(version)


def _is_kept(version: Version | None) -> bool:
    return version is not None and version.state is not VersionState.DELETED
