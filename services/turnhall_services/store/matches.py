"""Matches: the logs of those in play, and the records of those that are finished."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

import msgspec
from msgspec import Struct

from turnhall.runtime.limits import DAY_MS
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import (
    Event,
    MoveLog,
    Tournament,
    decode_move_log,
    joined,
    unpack_move_log,
)
from turnhall_services.store.files import DataLoss
from turnhall_services.store.ids import MatchId
from turnhall_services.store.segments import Segments
from turnhall_services.store.timings import EpochClock


class Ending(Struct, gc=False):
    deal: int
    deal_size: int
    fingerprint: int
    entrants: tuple[int, ...]
    forfeits: list[str]
    play_again: bool = False
    keep_ms: int = 0
    """How long a friendly match is kept."""
    is_dropped: bool = False
    """It is over, and has no result."""


class Write(Struct, omit_defaults=True, gc=False):
    """What store_moves.lua must know about one batch."""

    tournament: str
    number: int
    rematch: int
    game: str
    after: int
    count: int
    scores: str = ""
    ending: Ending | None = None
    deadline_ms: int | None = None
    """Set to park the match until an external seat moves."""
    turns_key: str | None = None
    """From `turns_key_of`, where that seat is a remote bot's."""
    lag: tuple[int, int] | None = None
    remotes: list[str] = []
    """With an ending: the same key for each remote bot in the match."""
    take: int = 0
    revision: int | None = None
    """Of a friendly's document, so that no move slips past a resignation."""


def turns_key_of(version: str) -> str:
    """It is also the topic on which the version is woken."""
    return keys.remote(version, "turns")


class Batch(NamedTuple):
    write: Write
    moves: bytes
    """The new moves; or, with an ending, the whole packed record."""
    result: bytes = b""


class Stored(Enum):
    STORED = b"stored"
    STORED_AND_WATCHED = b"watched"
    OVER = b"over"
    CANCELLED = b"cancelled"
    LEASE_LOST = b"lease_lost"
    STALE = b"stale"


class StoredMatch(NamedTuple):
    log: MoveLog
    since_ms: int = 0
    """When the last batch was stored; 0 once the match is finished."""


class Matches:
    def __init__(self, connection: Connection, clock: EpochClock, segments: Segments) -> None:
        self._now_ms = clock
        self._connection = connection
        self._redis = connection.redis
        self._segments = segments
        self._load = connection.script("load_match")
        self._store_moves = connection.script("store_moves", "fingerprints")

    def store(self, lease: str, now_ms: int, batches: Sequence[Batch]) -> list[Stored]:
        """Store each batch, or refuse it, in one atomic step."""
        arguments: list[bytes] = []
        for write, moves, result in batches:
            arguments += (msgspec.json.encode(write), moves, result)
        return [Stored(word) for word in self._store_moves(lease, now_ms, *arguments)]

    def load(self, match_id: MatchId, known: StoredMatch | None = None) -> StoredMatch | None:
        """None if it has not begun, or is archived. If it is still as `known`, nothing is read."""
        stamp = f"{len(known.log.moves)} {known.since_ms}" if known else ""
        found = self._load(match_id.tournament, match_id.game, str(match_id), stamp)
        if not found:
            return known
        record, batches, since_ms = found
        if record is not None:
            return StoredMatch(unpack_move_log(record))
        if not batches:
            return None
        return StoredMatch(joined(map(decode_move_log, batches)), int(since_ms))

    def records(self, event: Event, ids: Sequence[MatchId]) -> list[MoveLog | None]:
        """The records of finished matches, wherever they are kept."""
        packed = self._redis.hmget(keys.tournament(event.id, "records"), [i.game for i in ids])
        found = dict(zip(ids, packed, strict=True))
        # Redis is asked first, since a record can move only from there to the archive.
        if isinstance(event, Tournament) and (missing := [i for i in ids if found[i] is None]):
            for match_id, records in zip(missing, self._segments.records(missing), strict=True):
                if records and match_id.game in records:
                    found[match_id] = records[match_id.game]
                elif not match_id.take and (event.was_archived or (event.archived and not records)):
                    found[match_id] = self._format_1_record(match_id)
        return [unpack_move_log(record) if (record := found[i]) else None for i in ids]

    def _format_1_record(self, match_id: MatchId) -> bytes | None:
        try:
            return self._segments.format_1_records(match_id).get(match_id.game)
        except DataLoss:
            # A game that was never finished needs no file.
            if self.are_counted(match_id.tournament, range(match_id.number, match_id.number + 1)):
                raise
            return None

    def rematches_begun(self, tournament_id: str, numbers: Sequence[int]) -> dict[int, int]:
        """For those of the games that have a past, which rematch is being played."""
        rematches = self._redis.hmget(keys.tournament(tournament_id, "begun"), numbers)
        return {n: int(r) for n, r in zip(numbers, rematches, strict=True) if r is not None}

    def dropped(self, ladder_id: str) -> int:
        """How many of its games ended with no result, since a bot had been withdrawn."""
        return int(self._redis.hget(keys.tournament(ladder_id), "dropped") or 0)

    def are_counted(self, tournament_id: str, numbers: Iterable[int]) -> bool:
        pipe = self._redis.pipeline(transaction=False)
        for number in numbers:
            pipe.getbit(keys.tournament(tournament_id, "done"), number)
        return all(pipe.execute())

    def live(self, start: int, count: int) -> list[tuple[MatchId, list[int], int]]:
        """Matches in play, with their scores and when each last moved. The latest comes first."""
        found = self._redis.zrevrange(keys.LIVE, start, start + count - 1, withscores=True)
        pipe = self._redis.pipeline(transaction=False)
        for raw, _ in found:
            pipe.hget(keys.match(raw.decode()), "scores")
        return [
            (match_id, [int(score) for score in (scores or b"").split()], int(moved_ms))
            for (raw, moved_ms), scores in zip(found, pipe.execute(), strict=True)
            if (match_id := MatchId.parse(raw.decode()))
        ]

    def idle_for(self, days: int) -> list[MatchId]:
        found = self._redis.zrangebyscore(keys.LIVE, 0, self._now_ms() - days * DAY_MS)
        return [match_id for raw in found if (match_id := MatchId.parse(raw.decode()))]

    def overdue(self) -> list[MatchId]:
        """Parked matches whose external seat has had its time."""
        found = self._redis.zrangebyscore(keys.MOVE_DEADLINES, 0, self._now_ms(), start=0, num=500)
        return [match_id for raw in found if (match_id := MatchId.parse(raw.decode()))]

    def is_overdue(self, match_id: MatchId) -> bool:
        deadline_ms = self._redis.zscore(keys.MOVE_DEADLINES, str(match_id))
        return deadline_ms is not None and deadline_ms <= self._now_ms()

    def postpone(self, match_id: MatchId, deadline_ms: int) -> None:
        self._redis.zadd(keys.MOVE_DEADLINES, {str(match_id): deadline_ms}, xx=True, gt=True)

    def drop_unfinished(self, tournament_id: str) -> None:
        """Delete what a cancelled tournament's unfinished matches left."""
        begun = keys.tournament(tournament_id, "begun")
        # A full Redis may refuse any transaction. If this is cut short, it can be done again.
        pipe = self._redis.pipeline(transaction=False)
        for number, rematch in self._redis.hgetall(begun).items():
            take = self._redis.hget(keys.tournament(tournament_id, "takes"), number) or 0
            text = str(MatchId(tournament_id, int(number), int(rematch), int(take)))
            if turns_key := self._redis.hget(keys.match(text), "remote"):
                pipe.zrem(turns_key, text)
            pipe.delete(keys.match(text), keys.match_log(text))
            pipe.zrem(keys.LIVE, text)
            pipe.zrem(keys.MOVE_DEADLINES, text)
            pipe.publish(self._connection.channel(f"match:{text}"), "")
        pipe.delete(begun, keys.tournament(tournament_id, "parked"))
        pipe.execute()
