"""Hashes and checks passwords."""

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from turnhall.errors import InputError
from turnhall.files.user_names import as_read
from turnhall_services.rpc.errors import OverLimit
from turnhall_services.store.accounts import new_token

if TYPE_CHECKING:
    from argon2 import PasswordHasher

T = TypeVar("T")

_MIN_CHARACTERS = 8
_MAX_CHARACTERS = 256
_MAX_WAITING = 1000


def check_new_password(password: str, name: str) -> None:
    if not _MIN_CHARACTERS <= len(password) <= _MAX_CHARACTERS:
        raise InputError(f"a password has {_MIN_CHARACTERS} to {_MAX_CHARACTERS} characters.")
    if as_read(password) == as_read(name) or len(set(password)) < 3:
        raise InputError("that password is too easy to guess. A few words make a good one.")


class Hasher:
    """Argon2id on one thread of its own, so that a flood holds no thread that other calls need.

    Used only on the event loop.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="passwords")
        self._waiting = 0

    @cached_property
    def _argon2(self) -> "PasswordHasher":
        # Every command that uses a local hall starts a coordinator, and few of them need this.
        from argon2 import PasswordHasher

        # OWASP's Password Storage Cheat Sheet: 19 MiB, two passes, one lane.
        return PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

    async def hash(self, password: str) -> str:
        return await self._run(lambda: self._argon2.hash(_normalized(password)))

    async def matches(self, stored: str, password: str) -> bool:
        """With nothing stored it takes as long, so its time doesn't tell who has an account."""

        def matches() -> bool:
            from argon2.exceptions import VerificationError

            if not stored:
                self._argon2.hash(new_token())
                return False
            try:
                return self._argon2.verify(stored, _normalized(password))
            except VerificationError:
                return False

        return await self._run(matches)

    async def _run(self, work: Callable[[], T]) -> T:
        if self._waiting >= _MAX_WAITING:
            raise OverLimit("too many people are signing in just now. Try again in a minute.")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            self._waiting -= 1


def _normalized(password: str) -> str:
    """Keyboards spell an accented letter in different ways."""
    return unicodedata.normalize("NFKC", password[: _MAX_CHARACTERS + 1])
