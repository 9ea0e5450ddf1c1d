"""Counted games, in the order that they were counted. Standings are computed from these alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import msgspec
from msgspec.structs import replace

from turnhall.tournaments.results import Result
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection

_PAGE = 2000
_decode = msgspec.msgpack.Decoder(Result).decode


def _result(stored: bytes) -> Result:
    """The first byte holds the flags of store_moves.lua."""
    result, flags = _decode(stored[1:]), stored[0]
    if not flags:
        return result
    return replace(
        result,
        repeat_game=bool(flags & 1),
        repeat_deal=bool(flags & 2),
        repeat_anywhere=bool(flags & 4),
    )


def _list_key(tournament_id: str, entrant: int | None) -> str:
    return keys.tournament(tournament_id, "results" if entrant is None else f"by:{entrant}")


class Results:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    def count(self, tournament_id: str, entrant: int | None = None) -> int:
        return int(self._redis.llen(_list_key(tournament_id, entrant)))

    def between(
        self, tournament_id: str, start: int, stop: int, entrant: int | None = None
    ) -> list[Result]:
        if stop <= start:
            return []
        stored = self._redis.lrange(_list_key(tournament_id, entrant), start, stop - 1)
        return [_result(raw) for raw in stored]

    def at(self, tournament_id: str, places: Sequence[int]) -> list[Result]:
        """Reads each unbroken run of places at once."""
        pipe, in_order = self._redis.pipeline(transaction=False), sorted(places)
        for _, run in groupby(enumerate(in_order), lambda pair: pair[1] - pair[0]):
            found = [place for _, place in run]
            pipe.lrange(_list_key(tournament_id, None), found[0], found[-1])
        stored = dict(zip(in_order, chain.from_iterable(pipe.execute()), strict=True))
        return [_result(stored[place]) for place in places]

    def since(self, tournament_id: str, start: int) -> Iterator[Result]:
        while True:
            page = self.between(tournament_id, start, start + _PAGE)
            yield from page
            if len(page) < _PAGE:
                return
            start += _PAGE

    def saved_tally(self, tournament_id: str) -> bytes | None:
        saved: bytes | None = self._redis.get(keys.tournament(tournament_id, "tally"))
        return saved

    def save_tally(self, tournament_id: str, tally: bytes) -> None:
        """Spares the next reader the folding of every result."""
        self._redis.set(keys.tournament(tournament_id, "tally"), tally)
