"""The blocks of games that each tournament has opened."""

from collections.abc import Sequence
from typing import Any

from turnhall.tournaments.blocks import Block, decode_block, encode_block
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import Tournament
from turnhall_services.store.segments import Segments
from turnhall_services.store.spans import spans_of
from turnhall_services.store.timings import EpochClock


class Blocks:
    def __init__(self, connection: Connection, clock: EpochClock, segments: Segments) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._now_ms = clock
        self._segments = segments
        self._offer = connection.script("offer")
        self._find = connection.script("find_block", "archive_index")
        self._release = connection.script("release_games")

    def since(self, tournament_id: str, start: int) -> list[Block]:
        """A ladder's first ones may have been archived, so count those from the end."""
        stored = self._redis.lrange(keys.tournament(tournament_id, "blocks"), start, -1)
        return [decode_block(raw) for raw in stored]

    def holding(self, ladder_id: str, number: int) -> Block | None:
        match self._find(ladder_id, number):
            case [b"block", stored]:
                return decode_block(stored)
            case [b"segment", file]:
                blocks = self._segments.read(ladder_id, file.decode()).blocks
                return next(block for block in blocks if number < block.stop)
        return None

    def open(self, tournament: Tournament, known: Sequence[Block], blocks: Sequence[Block]) -> None:
        """Add new blocks, unless another coordinator has opened some since the `known` ones.

        Nor are they added if the document has changed, since the jury may have corrected what
        they follow from. Their games are queued at once, or with `games_per_hour` by `release`.
        """
        key, document = (keys.tournament(tournament.id, part) for part in ("blocks", "document"))
        queued = () if tournament.games_per_hour else blocks
        spans = [span for block in queued for span in spans_of(tournament, block)]

        def open_blocks(pipe: Any) -> None:
            if int(pipe.hget(keys.tournament(tournament.id), "revision")) != tournament.revision:
                return
            is_empty = not known and pipe.llen(key) == tournament.corrected().first_block
            if is_empty or [*map(decode_block, pipe.lrange(key, -1, -1))] == [*known[-1:]]:
                pipe.multi()
                pipe.rpush(key, *map(encode_block, blocks))
                if spans:
                    pipe.rpush(keys.tournament(tournament.id, "queue"), *spans)
                    self._offer(tournament.id, pipe=pipe)

        self._connection.transact(open_blocks, key, document)

    def release(self, ladder: Tournament) -> int:
        """Queue the games that are due. Return how many more would be, if they were scheduled."""
        return int(self._release(ladder.id, self._now_ms(), ladder.games_per_hour))
