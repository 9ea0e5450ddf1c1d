"""A look at the work that waits for a slot. Only lua/shares.lua changes the lines."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import WorkClass, Worker
from turnhall_services.store.needs import lacking


class Line(NamedTuple):
    work_class: WorkClass
    needs: str


class Lines:
    def __init__(self, connection: Connection, workers: Callable[[], list[Worker]]) -> None:
        self._redis = connection.redis
        self._workers = workers

    def all(self) -> list[Line]:
        pipe = self._redis.pipeline(transaction=False)
        for work_class in WorkClass:
            pipe.smembers(keys.lines(work_class))
        found = zip(WorkClass, pipe.execute(), strict=True)
        return [Line(kind, needs.decode()) for kind, lines in found for needs in sorted(lines)]

    def lacking(self, item: str) -> list[str]:
        """For an event's id or a version that waits: what keeps every worker from it."""
        needs = self._redis.hget(keys.NEEDS, item)
        return lacking(needs.decode(), self._workers()) if needs else []

    def waiting(self, lines: Sequence[Line], count: int) -> tuple[int, list[str]]:
        """How many owners wait in lines of a class, and the next item of the first `count`."""
        kind = lines[0].work_class
        owners = self._in_turn([keys.waiting(kind, line.needs) for line in lines])
        pipe = self._redis.pipeline(transaction=False)
        for owner in owners[:count]:
            for line in lines:
                pipe.zrange(keys.waiting(f"{kind}:{owner}", line.needs), 0, 0, withscores=True)
        heads, width = pipe.execute(), len(lines)
        items = []
        for start in range(0, len(heads), width):
            own = [(place, item) for head in heads[start : start + width] for item, place in head]
            items += [min(own)[1].decode()] if own else []
        return len(owners), items

    def _in_turn(self, sets: list[str]) -> list[str]:
        return [name.decode() for name in self._redis.zunion(sets, aggregate="MIN")]
