"""Users, the hashes of their secrets, and how much each has done lately."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from turnhall.files.user_names import as_read
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Role, User, encode
from turnhall_services.store.timings import EpochClock

decode_user = msgspec.msgpack.Decoder(User).decode


def new_token(prefix: str = "th_") -> str:
    return prefix + secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    """Tokens are random and long, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def folded(name: str) -> str:
    """The field that a user is stored under."""
    return name.casefold()


class IdentityTaken(Exception):
    """Another account signs in with this identity of a provider's."""


class Accounts:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._now_ms = clock
        self._connection = connection
        self._redis = connection.redis

    def add(self, users: Sequence[User]) -> list[str]:
        """Add all the users, or none and return the names that are taken, as their holders'."""

        def add(pipe: Any) -> list[str]:
            holders = pipe.hmget(keys.USER_NAMES, [as_read(user.name) for user in users])
            fields = [held or folded(user.name) for user, held in zip(users, holders, strict=True)]
            found = zip(users, holders, pipe.hmget(keys.USERS, fields), strict=True)
            # The very same user, tokens and all, is this call's own work from a first try.
            taken = [
                decode_user(raw).name if raw else user.name
                for user, held, raw in found
                if (held or raw) and raw != encode(user)
            ]
            if not taken:
                for user in users:
                    _check_identity(pipe, user)
                pipe.multi()
                for user in users:
                    write_user(pipe, None, user)
            return taken

        return self._connection.transact(add, keys.USERS)

    def change(self, user: User, edit: Callable[[User], None]) -> User | None:
        """Edit the stored user in place, and return them. None if that user is gone.

        `edit` may run twice. Sessions that have expired, or whose token has gone, are dropped.
        """

        def change(pipe: Any) -> User | None:
            raw = pipe.hget(keys.USERS, folded(user.name))
            if raw is None or (before := decode_user(raw)).created_ms != user.created_ms:
                return None
            edit(after := decode_user(raw))
            tokens, now_ms = {"", *after.token_hashes}, self._now_ms()
            after.token_notes = {h: note for h, note in after.token_notes.items() if h in tokens}
            after.sessions = [
                each for each in after.sessions if each.expires_ms > now_ms and each.token in tokens
            ]
            if after != before:
                _check_identity(pipe, after)
                pipe.multi()
                write_user(pipe, before, after)
            return after

        return self._connection.transact(change, keys.USERS)

    def set_service_token(self, name: str, role: Role, token: str) -> None:
        """Make `token` the only one of an account that the operator's settings define."""

        def only_token(user: User) -> None:
            user.token_hashes = [token_hash(token)]

        if self.get(name) is None:
            self.add([User(name, role, self._now_ms())])
        if (user := self.get(name)) and user.name == name:
            self.change(user, only_token)

    def get(self, name: str) -> User | None:
        """By any spelling that reads the same. Release 1 let those differ, so the exact wins."""
        return self._stored(folded(name)) or self._indexed(keys.USER_NAMES, as_read(name))

    def holder_of(self, token: str) -> User | None:
        """Of a token, or of a session's secret."""
        return self.holder_of_hash(token_hash(token))

    def holder_of_hash(self, hashed: str) -> User | None:
        user = self._indexed(keys.TOKENS, hashed)
        if user is None or hashed in user.token_hashes:
            return user
        now_ms = self._now_ms()
        is_live = any(each.hash == hashed and each.expires_ms > now_ms for each in user.sessions)
        return user if is_live else None

    def holder_of_link(self, key: str) -> User | None:
        user = self._indexed(keys.LINKS, hashed := token_hash(key))
        is_live = user and user.link_hash == hashed and user.link_expires_ms > self._now_ms()
        return user if is_live else None

    def holder_of_identity(self, identity: str) -> User | None:
        user = self._indexed(keys.IDENTITIES, identity)
        return user if user and user.identity == identity else None

    def _indexed(self, index: str, entry: str) -> User | None:
        field = self._redis.hget(index, entry)
        return self._stored(field) if field else None

    def _stored(self, field: str | bytes) -> User | None:
        raw = self._redis.hget(keys.USERS, field)
        return decode_user(raw) if raw else None

    def all(self) -> list[User]:
        users = map(decode_user, self._redis.hvals(keys.USERS))
        return sorted(users, key=lambda user: folded(user.name))

    def count_this_minute(self, name: str, kind: str) -> int:
        """Count one more action of a kind, and return how many this minute has seen."""
        return self.count_within(60, name, kind)

    def count_within(self, seconds: int, name: str, kind: str) -> int:
        pipe = self._redis.pipeline()
        pipe.set(keys.rate(name, kind), 0, ex=seconds, nx=True)
        pipe.incr(keys.rate(name, kind))
        return int(pipe.execute()[1])

    def forget_count(self, name: str, kind: str) -> None:
        self._redis.delete(keys.rate(name, kind))

    def keep_step(self, secret: str, content: bytes, seconds: int) -> None:
        """Remember a sign-in that is half done."""
        self._redis.set(keys.sign_in_step(secret), content, ex=seconds)

    def step(self, secret: str) -> bytes | None:
        found: bytes | None = self._redis.get(keys.sign_in_step(secret))
        return found

    def take_step(self, secret: str) -> bytes | None:
        found: bytes | None = self._redis.getdel(keys.sign_in_step(secret))
        return found


def _check_identity(pipe: Any, user: User) -> None:
    holder = user.identity and pipe.hget(keys.IDENTITIES, user.identity)
    if holder and holder.decode() != folded(user.name):
        raise IdentityTaken


def _index_entries(user: User | None) -> set[tuple[str, str]]:
    if user is None:
        return set()
    hashes = (*user.token_hashes, *(session.hash for session in user.sessions))
    entries = [(keys.LINKS, user.link_hash), (keys.IDENTITIES, user.identity)]
    return {(keys.TOKENS, each) for each in hashes} | {each for each in entries if each[1]}


def write_user(pipe: Any, before: User | None, after: User | None) -> None:
    """Add, change, rename or remove a user, with every index but for freeing the name."""
    if before:
        pipe.hdel(keys.USERS, folded(before.name))
    for index, entry in _index_entries(before) - _index_entries(after):
        pipe.hdel(index, entry)
    if after:
        pipe.hset(keys.USERS, folded(after.name), encode(after))
        pipe.hsetnx(keys.USER_NAMES, as_read(after.name), folded(after.name))
        for index, entry in _index_entries(after):
            pipe.hset(index, entry, folded(after.name))
