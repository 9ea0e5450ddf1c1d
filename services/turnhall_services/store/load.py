"""How much is waiting and under way, for the metrics."""

from typing import NamedTuple

from turnhall.runtime.broker import QUEUE
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import WorkClass
from turnhall_services.store.spans import games_in


class Load(NamedTuple):
    running_tournaments: int
    queued_games: int
    queued_checks: int
    queued_tasks: int
    live_matches: int
    redis_used_bytes: int
    redis_max_bytes: int


def present_load(connection: Connection) -> Load:
    running = connection.redis.smembers(keys.RUNNING)
    pipe = connection.redis.pipeline(transaction=False)
    pipe.zcard(keys.UNCHECKED).hget(keys.HELD, WorkClass.CHECK)
    pipe.llen(QUEUE).zcard(keys.LIVE).info("memory")
    for tournament_id in running:
        pipe.lrange(keys.tournament(tournament_id.decode(), "queue"), 0, -1)
    unchecked, in_check, tasks, live, memory, *queues = pipe.execute()
    games = sum(games_in(span) for queue in queues for span in queue)
    used, most = memory.get("used_memory", 0), memory.get("maxmemory", 0)
    checks = max(0, unchecked - int(in_check or 0))
    return Load(len(running), games, checks, tasks, live, used, most)
