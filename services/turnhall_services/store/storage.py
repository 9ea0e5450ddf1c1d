"""Who uses each bundle and word list, who is charged for it, and deleting those that nothing uses.

A file's name here is "SHELF/HASH". Its holders are the versions, events and contests that need it.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from redis.exceptions import LockError

from turnhall.runtime.limits import DAY_MS, limit
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Contest, Event, NameChange, Version, VersionState
from turnhall_services.store.file_calls import FileStoreOutage
from turnhall_services.store.files import Files, Shelf
from turnhall_services.store.ids import TOURNAMENT_ID
from turnhall_services.store.timings import EpochClock

FILE_HASH = re.compile("[0-9a-f]{64}")
# Time for a file that was just uploaded, or just found to be there, to get a holder.
_GRACE_MS = 3600 * 1000
# A friendly match expires without a word, so its ruleset's files are looked at this often.
_LOOK_AGAIN_MS = DAY_MS
# How long a lock lasts, in time limits of the file store.
_LOCK_WAITS = 6

AdmitBytes = Callable[[int, int], None]
"""Is given an owner's new total, and their deleted bytes that are still there. Raises to refuse."""


class Storage:
    def __init__(self, connection: Connection, clock: EpochClock, files: Files) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._now_ms = clock
        self._files = files

    def used_bytes(self, owner: str) -> int:
        return sum(map(int, self._redis.hvals(keys.stored(owner))))

    def charge(self, owner: str, sizes: Mapping[str, int], admit: AdmitBytes) -> None:
        """A file counts once for each owner."""

        def charge(pipe: Any) -> None:
            had = {name.decode(): int(n) for name, n in pipe.hgetall(keys.stored(owner)).items()}
            if sizes.keys() - had.keys():
                deleted = pipe.hgetall(keys.released(owner)).items()
                lingering = sum(int(n) for name, n in deleted if name.decode() not in sizes)
                admit(sum({**had, **sizes}.values()), lingering)
            pipe.multi()
            pipe.hdel(keys.released(owner), *sizes)
            pipe.hset(keys.stored(owner), mapping=sizes)
            for name in sizes:
                pipe.sadd(keys.file(name, "payers"), owner)
            self.spare(sizes, pipe)

        self._connection.transact(charge, keys.stored(owner))

    def spare(self, names: Iterable[str], pipe: Any = None) -> None:
        """Look at these files after the grace, and not before."""
        looks = dict.fromkeys(names, self._now_ms() + _GRACE_MS)
        (self._redis if pipe is None else pipe).zadd(keys.FILES, looks)

    def has(self, name: str) -> bool:
        """Whether a file is there. If so, it stays for the grace."""
        shelf, file_hash = _place(name)
        if not self._files.exists(shelf, file_hash):
            return False
        with self._lock(name):
            self.spare([name])
            return self._files.exists(shelf, file_hash)

    def keep(self, name: str, content: bytes | Path) -> None:
        if not self.has(name):
            self._files.write(*_place(name), content)

    def set_pieces(self, bundle_hash: str, piece_hashes: list[str]) -> None:
        key = keys.file(f"{Shelf.BUNDLES}/{bundle_hash}", "pieces")
        self._redis.pipeline().delete(key).rpush(key, *piece_hashes).execute()

    def pieces(self, bundle_hash: str) -> list[str]:
        """The hashes of the files that make up a bundle, in order."""
        found = self._redis.lrange(keys.file(f"{Shelf.BUNDLES}/{bundle_hash}", "pieces"), 0, -1)
        return [raw.decode() for raw in found] or [bundle_hash]

    def hold(self, holder: Version | Event | Contest) -> None:
        member = holder.reference if isinstance(holder, Version) else holder.id
        pipe = self._redis.pipeline()
        for name in self._names(holder):
            pipe.sadd(keys.file(name, "holders"), member)
        pipe.execute()

    def release(self, version: Version) -> None:
        """Its owner stops paying for the files that no other version of theirs has."""
        for name in self._names(version):
            pipe, holders = self._redis.pipeline(), keys.file(name, "holders")
            self.spare([name], pipe)
            left = pipe.srem(holders, version.reference).smembers(holders).execute()[-1]
            is_own = any(each.decode().startswith(f"{version.owner}/") for each in left)
            if not is_own and (size := self._redis.hget(keys.stored(version.owner), name)):
                pipe.hdel(keys.stored(version.owner), name)
                pipe.hset(keys.released(version.owner), name, size).execute()

    def charged_to(self, owner: str) -> list[str]:
        """With those that they have deleted, and that are still there."""
        found = [*self._redis.hkeys(keys.stored(owner)), *self._redis.hkeys(keys.released(owner))]
        return sorted({raw.decode() for raw in found})

    def hand_over(self, pipe: Any, change: NameChange, versions: Iterable[Version]) -> None:
        """A renamed user holds and pays for the same files, and a deleted one for none."""
        for version in versions:
            for name in self._names(version):
                pipe.srem(keys.file(name, "holders"), version.reference)
                if (moved := change.version(version)).state is not VersionState.DELETED:
                    pipe.sadd(keys.file(name, "holders"), moved.reference)
        for name in self.charged_to(change.old):
            pipe.srem(keys.file(name, "payers"), change.old)
            if change.is_deletion:
                self.spare([name], pipe)
            else:
                pipe.sadd(keys.file(name, "payers"), change.new)
        for key in () if change.is_deletion else (keys.stored, keys.released):
            pipe.copy(key(change.old), key(change.new))

    def collect_unused(self, names: Iterable[str]) -> None:
        """Delete bundles without their grace. Whoever is uploading one pays for it by now."""
        for name in names:
            if name.startswith(Shelf.BUNDLES) and not self._redis.exists(keys.JOURNAL):
                with self._lock(name, to_delete=True):
                    if not self._redis.exists(keys.file(name, "payers")):
                        self._look_at(name)

    def collect(self) -> None:
        """Delete the files that are due for a look, and that nothing holds."""
        for raw in self._redis.zrangebyscore(keys.FILES, 0, self._now_ms()):
            # A backup must find every file that its keys named when it began.
            if self._redis.exists(keys.JOURNAL):
                return
            self._forget_gone_events(name := raw.decode())
            with self._lock(name, to_delete=True):
                if (self._redis.zscore(keys.FILES, name) or 0) <= self._now_ms():
                    self._look_at(name)

    def _forget_gone_events(self, name: str) -> None:
        holders = keys.file(name, "holders")
        for member in self._redis.sscan_iter(holders, count=1000):
            is_event = TOURNAMENT_ID.fullmatch(holder := member.decode())
            if is_event and not self._redis.exists(keys.tournament(holder)):
                self._redis.srem(holders, member)

    def _look_at(self, name: str) -> None:
        pipe = self._redis.pipeline()
        payers = [raw.decode() for raw in self._redis.smembers(keys.file(name, "payers"))]
        for payer in payers:
            pipe.hdel(keys.released(payer), name)
        if not self._redis.exists(keys.file(name, "holders")):
            self._files.remove(*_place(name))
            for payer in payers:
                pipe.hdel(keys.stored(payer), name)
            pipe.delete(keys.file(name, "payers"), keys.file(name, "pieces")).zrem(keys.FILES, name)
        elif name.startswith(Shelf.RULESETS):
            pipe.zadd(keys.FILES, {name: self._now_ms() + _LOOK_AGAIN_MS})
        else:
            pipe.zrem(keys.FILES, name)
        pipe.execute()

    def _names(self, holder: Version | Event | Contest) -> set[str]:
        if not isinstance(holder, Version):
            hashes = FILE_HASH.findall(holder.ruleset.options_json)
            return {f"{Shelf.RULESETS}/{each}" for each in hashes}
        hashes = [] if holder.remote else [holder.content_hash, *self.pieces(holder.content_hash)]
        return {f"{Shelf.BUNDLES}/{each}" for each in hashes}

    @contextlib.contextmanager
    def _lock(self, name: str, *, to_delete: bool = False) -> Iterator[None]:
        """Keeps a file from being deleted just as an upload finds it there."""
        wait_s = limit("file_store_seconds")
        lock = self._redis.lock(keys.file(name, "lock"), _LOCK_WAITS * wait_s, sleep=0.005)
        if not lock.acquire(blocking_timeout=wait_s):
            raise FileStoreOutage(f"the file store is still busy with {name}. Try again.")
        may_yet_delete = False
        try:
            yield
        except FileStoreOutage:
            # A deletion that timed out can still happen, so its lock is left to expire.
            may_yet_delete = to_delete
            raise
        finally:
            if not may_yet_delete:
                with contextlib.suppress(LockError):
                    lock.release()


def _place(name: str) -> tuple[Shelf, str]:
    shelf, _, file_hash = name.partition("/")
    return Shelf(shelf), file_hash
