"""Moves games out of Redis, a segment at a time. Redis lets go only once the files are written.

Each step is one script that begins with a deletion, so it works on a full Redis.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from turnhall.tournaments.blocks import decode_block
from turnhall.tournaments.results import Result
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Tournament, encode
from turnhall_services.store.files import Files, Shelf
from turnhall_services.store.ids import MatchId
from turnhall_services.store.results import Results, list_name
from turnhall_services.store.segments import THOUSAND, Segments, decode_result

SEGMENT_GAMES = 1000
_PACKED_AT_ONCE = 1000


class _Taken(Struct):
    """What a segment takes from the head of one list."""

    dropped: int = 0
    games: int = 0
    forfeits: int = 0


class _Commit(Struct):
    """What commit_segment.lua must know."""

    tournament: str
    file: str
    start: int
    count: int
    games: list[str]
    lists: dict[str, _Taken]
    spans: dict[int, str]
    """By thousand: the lowest and the highest game number in it."""


class Archive:
    def __init__(
        self, connection: Connection, files: Files, segments: Segments, results: Results
    ) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._files = files
        self._segments = segments
        self._results = results
        self._commit = connection.script("commit_segment", "archive_index")
        self._pack = connection.script("pack_fingerprints", "fingerprints")

    def ended_before(self, time_ms: int) -> list[str]:
        """Tournaments whose games may still be in Redis."""
        return [raw.decode() for raw in self._redis.zrangebyscore(keys.UNARCHIVED, 0, time_ms)]

    def note_done(self, tournament_id: str) -> None:
        self._redis.unlink(keys.view(f"standings:{tournament_id}"))
        self._redis.zrem(keys.UNARCHIVED, tournament_id)

    def is_backup_running(self) -> bool:
        return bool(self._redis.exists(keys.JOURNAL))

    def steps(self, tournament: Tournament, stop: int) -> Iterator[None]:
        """Archive its first `stop` results. It yields before each step, and can be left there."""
        while (start := self._results.archived(tournament.id)) < stop:
            yield
            if not self._move_segment(tournament, start, min(stop - start, SEGMENT_GAMES)):
                return
        sets = [keys.tournament(tournament.id, part) for part in ("seen-games", "seen-deals")]
        for key in (*sets, keys.ruleset(tournament.ruleset.id, "seen-deals")):
            # Only as many as there are now, since play may add more as fast as they go.
            for _ in range(0, self._redis.scard(key), _PACKED_AT_ONCE):
                yield
                self._pack(key, _PACKED_AT_ONCE)

    def _move_segment(self, tournament: Tournament, start: int, count: int) -> bool:
        """False if there is nothing left to move. Another coordinator may have moved these."""
        id_, run_id = tournament.id, self._connection.run_id
        stored = self._redis.lrange(keys.tournament(id_, "results"), 0, count - 1)
        if not stored:
            return False
        results = [decode_result(raw) for raw in stored]
        games = [
            MatchId(id_, r.number, n, r.take).game for r in results for n in range(r.replays + 1)
        ]
        found = self._redis.hmget(keys.tournament(id_, "records"), games)
        blocks = self._blocks_before(id_, start + len(stored)) if tournament.plan.is_ladder else []
        if self._results.archived(id_) != start or self._connection.run_id != run_id:
            return True
        records = {game: record for game, record in zip(games, found, strict=True) if record}
        file = self._segments.write(id_, stored, blocks, records)
        lists = _taken_from_lists(results)
        if blocks:
            lists["blocks"] = _Taken(len(blocks), sum(decode_block(raw).count for raw in blocks))
        commit = _Commit(id_, file, start, len(stored), games, lists, _spans(results))
        is_committed = self._commit(encode(commit), stored[-1])
        if not is_committed and not self._redis.exists(keys.tournament(id_)):
            # It was deleted meanwhile, and nothing else would remove the new files.
            self._files.remove(Shelf.ARCHIVES, id_)
        return True

    def _blocks_before(self, ladder_id: str, number: int) -> list[bytes]:
        """Never the last, from which the next ones follow."""
        stored = self._redis.lrange(keys.tournament(ladder_id, "blocks"), 0, SEGMENT_GAMES)[:-1]
        return [raw for raw in stored if decode_block(raw).stop <= number]


def _taken_from_lists(results: list[Result]) -> dict[str, _Taken]:
    lists: dict[str, _Taken] = defaultdict(_Taken)
    for result in results:
        for entrant in (None, *result.seats):
            taken = lists[list_name(entrant)]
            taken.dropped = taken.games = taken.games + 1
            taken.forfeits += result.has_forfeit
    return dict(lists)


def _spans(results: list[Result]) -> dict[int, str]:
    spans = {}
    for thousand, group in groupby(sorted(r.number for r in results), lambda n: n // THOUSAND):
        numbers = list(group)
        spans[thousand] = f"{numbers[0]} {numbers[-1]}"
    return spans
