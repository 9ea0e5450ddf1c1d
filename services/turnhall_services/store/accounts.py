"""Users, the hashes of their tokens, and how much each has done lately."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Role, User, encode
from turnhall_services.store.timings import EpochClock

_decode = msgspec.msgpack.Decoder(User).decode


def new_token() -> str:
    return "th_" + secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    """Tokens are random and long, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def folded(name: str) -> str:
    """Two users can't differ by letter case alone."""
    return name.casefold()


class Accounts:
    def __init__(self, connection: Connection, clock: EpochClock) -> None:
        self._now_ms = clock
        self._connection = connection
        self._redis = connection.redis

    def add(self, users: Sequence[User]) -> list[str]:
        """Add all the users, or none and return the names that are taken."""

        def add(pipe: Any) -> list[str]:
            found = pipe.hmget(keys.USERS, [folded(user.name) for user in users])
            # The very same user, tokens and all, is this call's own work from a first try.
            pairs = zip(users, found, strict=True)
            taken = [user.name for user, raw in pairs if raw and raw != encode(user)]
            if not taken:
                pipe.multi()
                for user in users:
                    _write(pipe, user)
            return taken

        return self._connection.transact(add, keys.USERS)

    def change_tokens(self, name: str, edit: Callable[[list[str]], list[str]]) -> User | None:
        """Replace a user's token hashes, and return the user as they were."""

        def change(pipe: Any) -> User | None:
            raw = pipe.hget(keys.USERS, folded(name))
            if raw is None:
                return None
            user = _decode(raw)
            _replace_tokens(pipe, user, edit(user.token_hashes))
            return user

        return self._connection.transact(change, keys.USERS)

    def set_service_token(self, name: str, role: Role, token: str) -> None:
        """Make `token` the only one of an account that the operator's settings define."""

        def change(pipe: Any) -> None:
            raw = pipe.hget(keys.USERS, folded(name))
            user = _decode(raw) if raw else User(name, role, self._now_ms())
            if user.token_hashes != [token_hash(token)]:
                _replace_tokens(pipe, user, [token_hash(token)])

        self._connection.transact(change, keys.USERS)

    def get(self, name: str) -> User | None:
        raw = self._redis.hget(keys.USERS, folded(name))
        return _decode(raw) if raw else None

    def holder_of(self, token: str) -> User | None:
        name = self._redis.hget(keys.TOKENS, token_hash(token))
        return self.get(name.decode()) if name else None

    def all(self) -> list[User]:
        return sorted(map(_decode, self._redis.hvals(keys.USERS)), key=lambda u: folded(u.name))

    def count_this_minute(self, name: str, kind: str) -> int:
        """Count one more action of a kind, and return how many this minute has seen."""
        pipe = self._redis.pipeline()
        pipe.set(keys.rate(name, kind), 0, ex=60, nx=True)
        pipe.incr(keys.rate(name, kind))
        return int(pipe.execute()[1])


def _replace_tokens(pipe: Any, user: User, hashes: list[str]) -> None:
    pipe.multi()
    if user.token_hashes:
        pipe.hdel(keys.TOKENS, *user.token_hashes)
    _write(pipe, msgspec.structs.replace(user, token_hashes=hashes))


def _write(pipe: Any, user: User) -> None:
    pipe.hset(keys.USERS, folded(user.name), encode(user))
    for hashed in user.token_hashes:
        pipe.hset(keys.TOKENS, hashed, folded(user.name))
