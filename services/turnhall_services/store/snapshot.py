"""Reads all of a hall's keys as they were at one moment, while play goes on.

1. Every key is copied, a few at a time, while Redis tells us which keys are written meanwhile.
2. One script (lua/cut.lua) reads those again. That is the moment, and Redis's only pause. If a key
   that it didn't read turns out to have been written just before, it is run again with that one.
3. Of a large key, the cut takes only the size. Those only ever grow, so they are paged through
   afterwards: a list up to its size then, and a set or a hash without the members that
   store_moves.lua has since noted in the journal. Archiving does shrink them. The hall's own waits
   while there is a journal, and any other makes the backup begin again. So does a correction by
   the jury, which can delete any of them.
"""

import contextlib
import logging
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, Literal, get_args

import msgspec
import redis
from msgspec import Struct

from turnhall.runtime.limits import MB
from turnhall_services.store import keys
from turnhall_services.store.changed_keys import ChangedKeys, Overtaken, tracking
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import encode
from turnhall_services.store.key_spool import KeySpool, key_spool

Kind = Literal["string", "list", "set", "hash", "zset"]

# What can be computed again, or tells of processes that a restored hall won't have.
_LEFT_OUT = re.compile(
    rb"th:(format|journal|workers|receiving|upgrade-lock|probe|file:.*:lock"
    rb"|(view|rate|failed-on|sign-in):.*|remote:.*(?<!:turns))"
)
_FOUND_BY_THE_CUT = re.compile(rb"th:(m:[^:]+(:log)?|lease:[^:]+)")

_PAGE = 2000
_KEYS_AT_ONCE = 500
_FEW_CHANGED = 500
_MAX_ROUNDS = 5
_MAX_CUTS = 100
_BETWEEN_CUTS_S = 0.05
_PIECE_BYTES = MB
_MAX_MEMBERS_IN_CUT = 5000
# A friendly match's, which may expire at any moment.
_MAX_RECORDS_IN_CUT = 1
# The journal of a backup that was killed goes by itself.
_JOURNAL_S = 60
_LEFT_JOURNAL_S = 3
_PAIRED = ("hash", "zset")
_KINDS = get_args(Kind)

_notices = logging.getLogger("turnhall.notices")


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


_decode_piece = msgspec.msgpack.Decoder(KeyPiece).decode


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
    with key_spool() as spool:
        with tracking(connection, _is_copied) as changed:
            run_id = connection.run_id
            if changed:
                _copy_all(connection, journal, changed, spool)
            journal.place, archive_steps, *cut = _cut(connection, changed)
        # First what a tournament's end deletes, then the rest of what needs the journal.
        cut.sort(key=lambda entry: (entry[1] != b"set", entry[1] != b"hash", entry[0]))
        for key, kind, ttl_ms, content in cut:
            if not _LEFT_OUT.fullmatch(key):
                pages = _pages_at_cut(client, journal, key, kind.decode(), content)
                yield from _pieces(key, kind.decode(), ttl_ms, pages)
        if client.hget(keys.STATS, "archive_steps") != archive_steps or connection.run_id != run_id:
            raise Overtaken
        spool.forget(changed.names if changed else ())
        yield from map(_decode_piece, spool.pieces())


def _is_copied(key: bytes) -> bool:
    return not (_LEFT_OUT.fullmatch(key) or _FOUND_BY_THE_CUT.fullmatch(key))


def _copy_all(
    connection: Connection, journal: Journal, changed: ChangedKeys, spool: KeySpool
) -> None:
    """Afterwards, every key that is not among the changed is in the spool as it is now."""
    client, copy_keys = connection.redis, connection.script("copy_keys", "read_whole")

    def pages_until_changed(key: bytes, kind: str, size: int) -> Iterator[list[bytes]]:
        for page in _plain_pages(client, key, kind, size):
            yield page
            journal.renew()
            changed.catch_up()
            if key in changed.names:
                return

    def copies(found: list[Any]) -> Iterator[tuple[bytes, bytes]]:
        for key, raw_kind, ttl_ms, content in found:
            if (kind := raw_kind.decode()) in _KINDS:
                is_large = isinstance(content, int)
                pages = pages_until_changed(key, kind, content) if is_large else _page(content)
                yield from ((key, encode(piece)) for piece in _pieces(key, kind, ttl_ms, pages))

    def copy(names: Iterator[bytes]) -> None:
        while batch := set(islice(names, _KEYS_AT_ONCE)):
            # A scan can give a key twice.
            spool.forget(batch)
            left = list(batch - changed.names)
            while left:
                spool.add(copies(found := copy_keys(_PAGE, *left)))
                del left[: len(found)]
            changed.catch_up()
            journal.renew()

    copy(filter(_is_copied, client.scan_iter(keys.PREFIX + "*", count=_PAGE)))
    # Each round is shorter than the last, so what is left doesn't depend on the hall's size.
    for _ in range(_MAX_ROUNDS):
        if len(changed.names) > _FEW_CHANGED:
            again, changed.names = changed.names, set()
            copy(iter(again))


def _cut(connection: Connection, changed: ChangedKeys | None) -> list[Any]:
    cut = partial(connection.script("cut", "read_whole"), _MAX_MEMBERS_IN_CUT, _MAX_RECORDS_IN_CUT)
    if changed is None:
        _notices.warning(
            f"Redis at {connection.shown_url} doesn't allow CLIENT TRACKING, so it pauses while "
            "the backup reads all its keys."
        )
        return list(cut("*"))
    for _ in range(_MAX_CUTS):
        changed.catch_up()
        known = len(changed.names)
        found = cut(*changed.names)
        changed.catch_up()
        if len(changed.names) == known:
            return list(found)
        time.sleep(_BETWEEN_CUTS_S)
    raise Overtaken


def _pieces(
    key: bytes, kind: Kind, ttl_ms: int, pages: Iterable[list[bytes]]
) -> Iterator[KeyPiece]:
    for page in pages:
        for items in _of_bounded_size(page, 2 if kind in _PAIRED else 1):
            yield KeyPiece(key.decode(), kind, items, 0 if ttl_ms < 0 else ttl_ms or 1)


def _page(content: bytes | list[bytes]) -> list[list[bytes]]:
    if isinstance(content, list):
        return [content]
    return [[content[i : i + _PIECE_BYTES] for i in range(0, len(content) or 1, _PIECE_BYTES)]]


def _plain_pages(client: Any, key: bytes, kind: str, size: int) -> Iterator[list[bytes]]:
    """They add up to the key only if nothing writes to it meanwhile."""
    if kind == "string":
        yield from _page(client.get(key) or b"")
    elif kind in ("list", "zset"):
        command, *options = ("LRANGE",) if kind == "list" else ("ZRANGE", "WITHSCORES")
        for start in range(0, size, _PAGE):
            yield client.execute_command(command, key, start, start + _PAGE - 1, *options)
    else:
        cursor = None
        while cursor != 0:
            scan = client.hscan if kind == "hash" else client.sscan
            cursor, found = scan(key, cursor or 0, count=_PAGE)
            yield [*chain(*found.items())] if kind == "hash" else found


def _pages_at_cut(
    client: Any, journal: Journal, key: bytes, kind: str, content: Any
) -> Iterable[list[bytes]]:
    if not isinstance(content, int):
        return _page(content)
    if kind == "string":
        if len(text := client.get(key) or b"") != content:
            raise Overtaken
        return _page(text)
    if kind == "list":
        return _list_pages(client, key, content)
    if key.endswith(b":holders"):
        return _holders_pages(client, key, content)
    return _scanned_pages(client, journal, key, kind, content)


def _holders_pages(client: Any, key: bytes, size: int) -> Iterator[list[bytes]]:
    """A word list has one for each friendly match. Later ones do no harm: tidying drops them."""
    for page in _plain_pages(client, key, "set", size):
        size -= len(page)
        yield page
    if size > 0:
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
