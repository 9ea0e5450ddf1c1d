"""Reads all of a hall's keys as they were at one moment, while play goes on, and writes them back.

One script (lua/cut.lua) reads the small keys and the sizes of the large ones. Those only ever grow,
so they are paged through afterwards: a list up to its size then, and a set or a hash without the
members that store_moves.lua has since noted in the journal. Archiving does shrink them. The hall's
own waits while there is a journal, and any other makes the backup begin again. So does a
correction by the jury, which can delete any of them.
"""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Literal

import redis
from msgspec import Struct

from turnhall.runtime.limits import MB
from turnhall_services.store import keys
from turnhall_services.store.connection import RESTORING, Connection

Kind = Literal["string", "list", "set", "hash", "zset"]

_PAGE = 2000
_PIECE_BYTES = MB
_MAX_MEMBERS_IN_CUT = 5000
# A friendly match's, which may expire at any moment.
_MAX_RECORDS_IN_CUT = 1
# The journal of a backup that was killed goes by itself.
_JOURNAL_S = 60
_LEFT_JOURNAL_S = 3
_PAIRED = ("hash", "zset")
_WRITE = {"string": "APPEND", "list": "RPUSH", "set": "SADD", "hash": "HSET", "zset": "ZADD"}


class KeyPiece(Struct, tag="key"):
    """A key, or the next part of it. This is part of a backup's format."""

    key: str
    kind: Kind
    items: list[bytes]
    """A hash's fields alternate with their values, and a sorted set's members with their scores."""
    expires_in_ms: int = 0

    def __post_init__(self) -> None:
        is_whole = self.items and not (self.kind in _PAIRED and len(self.items) % 2)
        if not (is_whole and self.key.startswith(keys.PREFIX) and self.key != keys.FORMAT):
            raise ValueError("no piece of a hall's key")


class Overtaken(Exception):
    """A key went before it was read, or Redis restarted. Another try starts from a new moment."""


class Journal:
    """Also the sign that a backup is running. Several can share it, each from its own place."""

    def __init__(self, connection: Connection) -> None:
        self._redis = client = connection.redis
        self._read = connection.script("read_journal")
        self._added: defaultdict[bytes, set[bytes]] = defaultdict(set)
        self.place = 0
        self._renewed_at = time.monotonic()
        # A full Redis is the one most in need of a backup, and nothing is added to it.
        with contextlib.suppress(redis.ResponseError):
            client.pipeline().rpush(keys.JOURNAL, " ").expire(keys.JOURNAL, _JOURNAL_S).execute()

    def catch_up(self, key: bytes, size_command: str) -> tuple[set[bytes], int]:
        """What has been added to the key since the cut, and its size with that."""
        entries, size = self._read(self.place, _JOURNAL_S, size_command, key)
        self.place += len(entries)
        for entry in entries:
            where, _, member = entry.partition(b" ")
            self._added[where].add(member)
        return self._added[key], size

    def renew(self) -> None:
        if time.monotonic() - self._renewed_at > _LEFT_JOURNAL_S / 3:
            self._renewed_at = time.monotonic()
            with contextlib.suppress(redis.ResponseError):
                self._redis.expire(keys.JOURNAL, _JOURNAL_S)

    def leave(self) -> None:
        """Another backup that still needs it will have renewed it by then."""
        with contextlib.suppress(redis.ResponseError):
            self._redis.expire(keys.JOURNAL, _LEFT_JOURNAL_S)


def read_keys(connection: Connection, journal: Journal) -> Iterator[KeyPiece]:
    """Raises `Overtaken`."""
    client = connection.redis
    journal.place, archive_steps, *cut = connection.script("cut")(
        _MAX_MEMBERS_IN_CUT, _MAX_RECORDS_IN_CUT
    )
    run_id = connection.run_id
    # First what a tournament's end deletes, then the rest of what needs the journal.
    cut.sort(key=lambda entry: (entry[1] != b"set", entry[1] != b"hash", entry[0]))
    for key, raw_kind, ttl_ms, content in cut:
        kind = raw_kind.decode()
        pages: Iterable[list[bytes]]
        if kind == "string":
            text = client.get(key) if isinstance(content, int) else content
            if text is None:
                raise Overtaken
            pages = ([text[i : i + _PIECE_BYTES]] for i in range(0, len(text) or 1, _PIECE_BYTES))
        elif not isinstance(content, int):
            pages = [content]
        elif kind == "list":
            pages = _list_pages(client, key, content)
        else:
            pages = _scanned_pages(client, journal, key, kind, content)
        for page in pages:
            for items in _of_bounded_size(page, 2 if kind in _PAIRED else 1):
                yield KeyPiece(key.decode(), kind, items, 0 if ttl_ms < 0 else ttl_ms or 1)
    if client.hget(keys.STATS, "archive_steps") != archive_steps or connection.run_id != run_id:
        raise Overtaken


def _list_pages(client: Any, key: bytes, size: int) -> Iterator[list[bytes]]:
    for start in range(0, size, _PAGE):
        stop = min(start + _PAGE, size)
        if len(page := client.lrange(key, start, stop - 1)) != stop - start:
            raise Overtaken
        yield page


def _scanned_pages(
    client: Any, journal: Journal, key: bytes, kind: str, size: int
) -> Iterator[list[bytes]]:
    scan, size_command = (client.hscan, "HLEN") if kind == "hash" else (client.sscan, "SCARD")
    cursor = None
    while cursor != 0:
        cursor, found = scan(key, cursor or 0, count=_PAGE)
        added, present_size = journal.catch_up(key, size_command)
        if present_size - len(added) != size:
            raise Overtaken
        kept = [member for member in found if member not in added]
        yield [*chain(*((field, found[field]) for field in kept))] if kind == "hash" else kept


def _of_bounded_size(items: list[bytes], step: int) -> Iterator[list[bytes]]:
    start, size = 0, 0
    for stop in range(step, len(items) + 1, step):
        size += sum(map(len, items[stop - step : stop])) + 8
        if size >= _PIECE_BYTES or stop == len(items):
            yield items[start:stop]
            start, size = stop, 0


class KeyWriter:
    """Fills an empty hall. No server opens it between `begin` and `finish`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    def why_not_empty(self, service_accounts: Iterable[str]) -> str:
        """A hall that has only been started counts as empty, and so does a restore cut short."""
        if self._redis.get(keys.FORMAT) == RESTORING:
            return ""
        is_stamped = self._connection.holds_a_hall()
        if set(self._redis.hkeys(keys.USERS)) - {name.encode() for name in service_accounts}:
            return "it has users"
        if self._redis.exists(keys.BOTS):
            return "it has bots"
        if any(self._redis.scan_iter(keys.tournament("*", "document"), count=_PAGE)):
            return "it has tournaments or matches"
        return "its servers are running" if is_stamped and self._has_coordinator() else ""

    def _has_coordinator(self) -> bool:
        # One that has just been killed counts until Redis has seen its socket close.
        for _ in range(5):
            if not self._redis.pubsub_numsub(self._connection.channel("work"))[0][1]:
                return False
            time.sleep(0.1)
        return True

    def begin(self) -> None:
        # Deleting comes first, so that a restore that filled Redis can be run again.
        for key in self._redis.scan_iter(keys.PREFIX + "*", count=_PAGE):
            if key != keys.FORMAT.encode():
                self._redis.delete(key)
        self._redis.set(keys.FORMAT, RESTORING)
        self._run_id = self._connection.run_id

    def write(self, piece: KeyPiece) -> None:
        """Raises `Overtaken`."""
        items = piece.items
        if piece.kind == "string":
            items = [b"".join(items)]
        elif piece.kind == "zset":
            items = items[::-1]
        connects = self._connection.connects
        self._redis.execute_command(_WRITE[piece.kind], piece.key, *items)
        # It was then sent again, and may have been done twice.
        if self._connection.connects != connects:
            raise Overtaken
        if piece.expires_in_ms:
            self._redis.pexpire(piece.key, piece.expires_in_ms)

    def finish(self, hall_format: int) -> None:
        """Raises `Overtaken` if Redis has restarted, which may have lost writes."""
        self._connection.ping()
        if self._connection.run_id != self._run_id:
            raise Overtaken
        self._redis.set(keys.FORMAT, hall_format)
