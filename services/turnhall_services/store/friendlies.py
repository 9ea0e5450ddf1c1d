"""Friendly matches' documents. A finished one expires by itself; see lua/store_moves.lua."""

import logging
from collections.abc import Callable
from typing import Any

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import EventState, Friendly, decode_event
from turnhall_services.store.ids import MatchId
from turnhall_services.store.tournaments import (
    ONLY_WHILE_PLAYING,
    REQUEST_ID_SECONDS,
    write_document,
)

log = logging.getLogger(__name__)


class Friendlies:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._offer = connection.script("offer")

    def create(self, friendly: Friendly, request_key: str) -> str:
        """Return its id, or that of the match which the same request has made already."""
        request = keys.request(request_key or friendly.id)

        def create(pipe: Any) -> str:
            if earlier := pipe.get(request):
                return str(earlier.decode())
            pipe.multi()
            if request_key:
                pipe.set(request, friendly.id, ex=REQUEST_ID_SECONDS)
            write_document(pipe, friendly)
            return friendly.id

        return self._connection.transact(create, request)

    def change(
        self, friendly_id: str, edit: Callable[[Friendly], None], *, in_play: bool = True
    ) -> bool:
        """Tell its watchers too. False if it has expired, or must be `in_play` and is finished."""
        document, done = (keys.tournament(friendly_id, part) for part in ("document", "done"))

        def change(pipe: Any) -> bool:
            if (stored := pipe.get(document)) is None or (in_play and pipe.getbit(done, 0)):
                return False
            friendly = decode_event(stored)
            assert isinstance(friendly, Friendly)
            edit(friendly)
            if friendly != decode_event(stored):
                friendly.revision += 1
                pipe.multi()
                write_document(pipe, friendly)
                pipe.publish(self._connection.channel(f"match:{MatchId(friendly_id, 0)}"), "")
            return True

        return self._connection.transact(change, document, done)

    def give_up(self, friendly_id: str, error: str) -> None:
        """Stop one that the hall keeps failing to play."""
        document = keys.tournament(friendly_id, "document")

        def give_up(pipe: Any) -> None:
            friendly = decode_event(pipe.get(document))
            friendly.state, friendly.error = EventState.PAUSED, error
            friendly.revision += 1
            pipe.multi()
            write_document(pipe, friendly)
            self._offer(friendly_id, pipe=pipe)

        self._connection.transact(give_up, document)
        log.warning("a friendly match: pause: %s", error, extra={"tournament": friendly_id})

    def forget(self, friendly_id: str) -> None:
        parts = ("", "document", *ONLY_WHILE_PLAYING)
        self._connection.redis.delete(*(keys.tournament(friendly_id, part) for part in parts))
