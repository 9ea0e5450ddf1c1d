"""Tells from Redis itself whether play has resumed."""

import contextlib
import time

import redis

from tests.support.processes import wait_for
from turnhall_services.store import keys

RESUME_WITHIN_S = 15


class Progress:
    def __init__(self, redis_url, tournament_id):
        self.redis = redis.Redis.from_url(redis_url)
        self._id = tournament_id

    def is_finished(self):
        return self._read(lambda r: r.hget(keys.tournament(self._id), "state")) == b"finished"

    def counted(self):
        return self._read(lambda r: r.llen(keys.tournament(self._id, "results")))

    def leases(self):
        return set(self._read(lambda r: r.zrange(keys.LEASES, 0, -1)))

    def has_workers(self, processes):
        present = {name.split(b":")[-1] for name in self._read(lambda r: r.hkeys(keys.WORKERS))}
        return present >= {str(process.pid).encode() for process in processes}

    def begun(self):
        return set(self._read(lambda r: r.hkeys(keys.tournament(self._id, "begun"))))

    def await_recovery(self, since):
        """Return the seconds until what was in play at the fault is done, and more besides."""
        leases, begun, counted = self.leases(), self.begun(), self.counted()

        def has_recovered():
            is_stuck = leases & self.leases() or begun & self.begun()
            return self.is_finished() or (not is_stuck and self.counted() > counted)

        wait_for(has_recovered, "play to resume", seconds=120, every_s=0.1)
        return time.monotonic() - since

    def _read(self, ask):
        def answer():
            with contextlib.suppress(redis.ConnectionError):
                return [ask(self.redis)]

        return wait_for(answer, "Redis")[0]
