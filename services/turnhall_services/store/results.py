"""Counted games, in the order that they were counted. Standings are computed from these alone.

A result keeps its place in a list for good, whether it is in Redis or has been archived.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from turnhall.tournaments.results import Result
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.segments import Segments, decode_result

_PAGE = 2000
_NEAR = 250
_ZLIB = b"\x78"


class Piece(NamedTuple):
    """Consecutive results of one list."""

    first: int
    results: list[Result]
    is_archived: bool


def list_name(entrant: int | None) -> str:
    return "results" if entrant is None else f"by:{entrant}"


class Results:
    def __init__(self, connection: Connection, segments: Segments) -> None:
        self._redis = connection.redis
        self._segments = segments
        self._read = connection.script("read_results", "archive_index")
        self._read_progress = connection.script("read_progress", "archive_index")

    def progress(self, tournament_ids: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Each one's revision and count of results, in a call for every thousand."""
        for start in range(0, len(tournament_ids), 1000):
            yield from map(tuple, self._read_progress(*tournament_ids[start : start + 1000]))

    def count(self, tournament_id: str, entrant: int | None = None) -> int:
        return int(self._read(tournament_id, list_name(entrant), 0, 0)[0])

    def archived(self, tournament_id: str) -> int:
        return int(self._read(tournament_id, list_name(None), 0, 0)[1])

    def last_piece(
        self,
        tournament_id: str,
        start: int,
        stop: int,
        entrant: int | None = None,
        *,
        forfeits_only: bool = False,
    ) -> Piece:
        """The last of these places, from Redis or from one file; empty if there are none.

        A file's piece may begin before `start`. `forfeits_only` passes over files that have none.
        """
        arguments = (tournament_id, list_name(entrant), start, stop, int(forfeits_only))
        _, _, first, found = self._read(*arguments)
        if isinstance(found, list):
            return Piece(first, [decode_result(raw) for raw in found], False)
        results = self._segments.read(tournament_id, found.decode()).results
        if entrant is not None:
            results = [result for result in results if entrant in result.seats]
        return Piece(first, results[: stop - first], True)

    def between(self, tournament_id: str, start: int, stop: int) -> list[Result]:
        found: list[Result] = []
        while stop > start:
            stop, results, _ = self.last_piece(tournament_id, start, stop)
            found[:0] = results[max(0, start - stop) :]
        return found

    def at(self, tournament_id: str, places: Sequence[int]) -> list[Result]:
        """Reads places that are near each other at once."""
        found: dict[int, Result] = {}
        for _, group in groupby(sorted(places), lambda place: place // _NEAR):
            near = list(group)
            found.update(enumerate(self.between(tournament_id, near[0], near[-1] + 1), near[0]))
        return [found[place] for place in places]

    def since(self, tournament_id: str, start: int) -> Iterator[Result]:
        while True:
            page = self.between(tournament_id, start, start + _PAGE)
            yield from page
            if len(page) < _PAGE:
                return
            start += _PAGE

    def saved_tally(self, tournament_id: str) -> bytes | None:
        saved: bytes | None = self._redis.get(keys.tournament(tournament_id, "tally"))
        # Format 1 didn't compress it.
        return zlib.decompress(saved) if saved and saved.startswith(_ZLIB) else saved

    def save_tally(self, tournament_id: str, tally: bytes) -> None:
        """Spares the next reader the folding of the results so far."""
        self._redis.set(keys.tournament(tournament_id, "tally"), zlib.compress(tally, 1))
