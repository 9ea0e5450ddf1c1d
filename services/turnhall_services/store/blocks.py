"""The blocks of games that each tournament has opened."""

from collections.abc import Sequence
from typing import Any

from turnhall.tournaments.blocks import Block, decode_block, encode_block
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection


class Blocks:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._offer = connection.script("offer")

    def since(self, tournament_id: str, start: int) -> list[Block]:
        stored = self._redis.lrange(keys.tournament(tournament_id, "blocks"), start, -1)
        return [decode_block(raw) for raw in stored]

    def open(self, tournament_id: str, known: int, blocks: Sequence[Block]) -> None:
        """Queue new blocks, unless another coordinator has opened some since the `known` ones."""
        key = keys.tournament(tournament_id, "blocks")

        def open_blocks(pipe: Any) -> None:
            if pipe.llen(key) == known:
                pipe.multi()
                pipe.rpush(key, *map(encode_block, blocks))
                ranges = [f"{b.first} {b.first + b.count}" for b in blocks if b.count]
                if ranges:
                    pipe.rpush(keys.tournament(tournament_id, "queue"), *ranges)
                    self._offer(tournament_id, pipe=pipe)

        self._connection.transact(open_blocks, key)
