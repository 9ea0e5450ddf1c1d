"""Who is playing what: leases on runs and checks, and the workers that hold them."""

import logging
import secrets
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Literal, NamedTuple

import msgspec

from turnhall.runtime.broker import QUEUE
from turnhall_services.store import keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.documents import WorkClass, Worker, encode
from turnhall_services.store.timings import EpochClock, Timings

log = logging.getLogger(__name__)

# Long enough to hide the cost of a claim. A worker ends a run early if other work waits.
_RUN_MS = 3000
MAX_GAMES_IN_RUN = 1000
# Bounds the live keys of a tournament whose remote bots are slower than its workers.
_MAX_PARKED = 1000
# Each slot reports for its whole worker every 5 s, and one that is well mustn't hide another.
_PROBLEM_STANDS_MS = 7000
_FAILED_ON_SECONDS = 600


Ending = Literal["released", "failed", "expired"]


class WarmBots(msgspec.Struct):
    """What a slot keeps running, of one tournament."""

    bots: list[int]
    room: int
    """How many such bots it could keep."""


class RunLease(NamedTuple):
    token: str
    tournament_id: str
    numbers: list[int]
    """In rising order."""


class CheckLease(NamedTuple):
    token: str
    version: str


class EndedLease(NamedTuple):
    tournament_id: str
    """Empty for a check."""
    subject: str
    """The version; or, after a failure, the first unfinished match."""
    failures: int
    """How often it has now failed without advancing."""
    needs: str


class HeldWork(NamedTuple):
    worker: str
    work_class: WorkClass
    item: str
    """An event's id, or the version being checked."""
    since_ms: int


class Renewal(Enum):
    STOP = 0
    GO_ON = 1
    OTHERS_WAIT = 2
    GIVE_WAY = 3


class Leases:
    def __init__(self, connection: Connection, clock: EpochClock, timings: Timings) -> None:
        self._timings = timings
        self._now_ms = clock
        self._redis = connection.redis
        self._work_channel = connection.channel("work")
        self._claim = connection.script("claim", "choose_games")
        self._renew = connection.script("renew")
        self._end = connection.script("end_lease")

    def claim(
        self,
        worker: str,
        abilities: Iterable[str] = ("*",),
        slot: str = "",
        warm: Mapping[str, WarmBots] | None = None,
    ) -> RunLease | CheckLease | None:
        """`warm` is by tournament. It decides which games the slot gets, but never whose."""
        token, sizes = secrets.token_hex(16), (_RUN_MS, MAX_GAMES_IN_RUN, _MAX_PARKED)
        about = " ".join(abilities), slot or worker, msgspec.json.encode(warm or {})
        work = self._claim(token, worker, self._timings.lease_ms, *sizes, *about)
        if work is None:
            return None
        if work[0] == b"check":
            return CheckLease(token, work[1].decode())
        return RunLease(token, work[1].decode(), work[2])

    def renew(self, token: str, give_back_from: int | None) -> Renewal:
        first = "" if give_back_from is None else give_back_from
        return Renewal(self._renew(token, self._timings.lease_ms, first))

    def end(
        self, token: str, how: Ending, game_ms: float = 0, overloaded_games: int = 0
    ) -> EndedLease | None:
        """None if the lease had ended already, or has not expired after all."""
        ended = self._end(token, how, game_ms, overloaded_games)
        if not ended:
            return None
        return EndedLease(ended[0].decode(), ended[1].decode(), ended[2], ended[3].decode())

    def checked_version(self, token: str) -> str | None:
        version: bytes | None = self._redis.hget(keys.lease(token), "check")
        return version.decode() if version else None

    def holder(self, token: str) -> str:
        return str((self._redis.hget(keys.lease(token), "worker") or b"").decode())

    def expired(self) -> list[str]:
        seconds, microseconds = self._redis.time()
        tokens = self._redis.zrangebyscore(keys.LEASES, 0, seconds * 1000 + microseconds // 1000)
        return [token.decode() for token in tokens]

    def release_all(self) -> None:
        """For a hall that knows that all its workers are gone."""
        for token in self._redis.zrange(keys.LEASES, 0, -1):
            self.end(token.decode(), "released")
        # Ending a lease charges its class for all the time since, though no slot was held.
        self._redis.delete(keys.WORKERS, keys.HELD, keys.USED)

    def end_checks_of(self, owner: str) -> None:
        for token in map(bytes.decode, self._redis.zrange(keys.LEASES, 0, -1)):
            if (self.checked_version(token) or "").startswith(f"{owner}/"):
                self.end(token, "released")

    def has_unclaimed_games(self, tournament_id: str) -> bool:
        return bool(self._redis.exists(keys.tournament(tournament_id, "queue")))

    def waiting_tasks(self) -> int:
        """Celery's queue is a list under the queue's own name."""
        return int(self._redis.llen(QUEUE))

    def note_failure(self, subject: str, worker: str) -> set[str]:
        """Return the workers on which it has lately failed."""
        key, pipe = keys.failed_on(subject), self._redis.pipeline()
        names = pipe.sadd(key, worker).expire(key, _FAILED_ON_SECONDS).smembers(key).execute()[-1]
        return {name.decode() for name in names}

    def report_worker(self, worker: Worker) -> None:
        if not worker.problem and (raw := self._redis.hget(keys.WORKERS, worker.name)):
            earlier = msgspec.msgpack.decode(raw, type=Worker)
            if worker.seen_ms - earlier.problem_ms < _PROBLEM_STANDS_MS:
                worker.problem, worker.problem_ms = earlier.problem, earlier.problem_ms
        if self._redis.hset(keys.WORKERS, worker.name, encode(worker)):
            sandbox = "a sandbox" if worker.sandbox else "no sandbox"
            about = {"worker": worker.name}
            log.info("a worker joins, with %d slots and %s", worker.slots, sandbox, extra=about)
            # A new worker's slots need tasks.
            self._redis.publish(self._work_channel, "")

    def forget_worker(self, name: str, why: str = "leaves") -> None:
        if self._redis.hdel(keys.WORKERS, name):
            log.info("a worker %s", why, extra={"worker": name})

    def workers(self) -> list[Worker]:
        """Those heard from lately, by name. The others are forgotten."""
        present = []
        for raw in self._redis.hvals(keys.WORKERS):
            worker = msgspec.msgpack.decode(raw, type=Worker)
            if self._now_ms() - worker.seen_ms < self._timings.worker_gone_ms:
                present.append(worker)
            else:
                self.forget_worker(worker.name, "has gone silent")
        return sorted(present, key=lambda worker: worker.name)

    def held(self) -> list[HeldWork]:
        pipe = self._redis.pipeline(transaction=False)
        for token in self._redis.zrange(keys.LEASES, 0, -1):
            pipe.hmget(
                keys.lease(token.decode()), "worker", "share", "since", "check", "tournament"
            )
        found = (
            [value.decode() for value in lease if value is not None] for lease in pipe.execute()
        )
        return [
            HeldWork(worker, WorkClass(share.partition(":")[0]), item, int(since_ms))
            for worker, share, since_ms, item in filter(None, found)
        ]
