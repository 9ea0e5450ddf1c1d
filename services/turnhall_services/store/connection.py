"""Connects to Redis, checks the stored format, and says in plain words why a call failed."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.redis_address import RedisAddress, parse_redis_url
from turnhall_services.store import keys

FORMAT_VERSION = 2
# In place of the version while a migration runs, so that no older release opens the hall.
UPGRADING = b"1 to 2"
# In place of the version, from a restore's first write to its last.
RESTORING = b"restoring"

T = TypeVar("T")

_SCRIPTS = files(__package__) / "lua"
# A full disk; a master that has lost the replicas which min-replicas-to-write asks for.
_NO_WRITES = re.compile("MISCONF|NOREPLICAS")


class Connection:
    def __init__(self, url: str) -> None:
        self._address = parse_redis_url(url)
        self.shown_url = str(self._address)
        # Changes when Redis restarts or fails over. Either can lose the last moments, so what
        # a process remembers of Redis's content is good for one `run_id` only.
        self.run_id = b""
        self.connects = 0
        self.redis: Any = _client(
            self._address,
            protocol=2,
            redis_connect_func=self._greet,
            # One retry replaces a pooled connection that a restart has broken. It also repeats
            # a command whose reply was lost, so every script must be safe to run twice.
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        )

    def _greet(self, socket: Any) -> None:
        self.connects += 1
        socket.on_connect()
        socket.send_command("INFO", "server")
        self.run_id = socket.read_response().partition(b"run_id:")[2][:40]

    def script(self, name: str, *shared: str) -> Callable[..., Any]:
        """Load lua/NAME.lua, after the files of shared functions. A call may join a `pipe`."""
        parts = [_SCRIPTS / f"{part}.lua" for part in ("shares", "queues", *shared, name)]
        script = self.redis.register_script("\n".join(p.read_text("utf-8") for p in parts))
        return lambda *arguments, pipe=None: script(args=arguments, client=pipe)

    def transact(self, change: Callable[[Any], T], *watched: str) -> T:
        """Run `change` again until no watched key changed between its reads and its `multi()`.

        redis-py takes a lost reply for such a change, so `change` may meet its own writes.
        """
        result: T = self.redis.transaction(change, *watched, value_from_callable=True)
        return result

    def ping(self) -> None:
        self.redis.ping()

    def await_ready(self, timeout_s: float) -> None:
        self.await_answer(self.check_format, timeout_s)

    def await_answer(self, ask: Callable[[], T], timeout_s: float) -> T:
        """Wait that long for an answer, and for as long as Redis takes to load its data."""
        give_up = time.monotonic() + timeout_s
        while True:
            try:
                return ask()
            except redis.BusyLoadingError:
                give_up = time.monotonic() + timeout_s
            except redis.RedisError as error:
                if time.monotonic() > give_up or isinstance(error, redis.AuthenticationError):
                    raise Unreachable(self.explain(error) or self.refusal(error)) from None
            time.sleep(0.05)

    def check_format(self) -> None:
        """Stamp an empty hall; refuse a newer one before anything is written."""
        if not self.holds_a_hall():
            self.redis.set(keys.FORMAT, FORMAT_VERSION, nx=True)

    def holds_a_hall(self) -> bool:
        """Raises `InputError` for one that this Turnhall must not touch."""
        stored = self.redis.get(keys.FORMAT)
        if stored == RESTORING:
            raise InputError(
                "a restore of this hall has not finished. If it was interrupted, run "
                "`turnhall restore` again."
            )
        if stored not in (None, UPGRADING, *(b"%d" % (n + 1) for n in range(FORMAT_VERSION))):
            raise InputError(
                f"this hall's data has format {stored.decode(errors='replace')}, and this Turnhall "
                f"reads format {FORMAT_VERSION}. Upgrade Turnhall. Nothing was changed."
            )
        return stored is not None

    def stored_format(self) -> int:
        """A migration that was cut short starts again from the format before it."""
        return int(self.redis.get(keys.FORMAT).split()[0])

    def risks(self) -> list[str]:
        """Settings of Redis that can lose data. From INFO, since hosts often turn CONFIG off."""
        info, where, found = self.redis.info(), f"Redis at {self.shown_url}", []
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            found.append(
                f"{where} may evict keys when it is full (maxmemory-policy {policy}), which would "
                "corrupt tournaments. Set maxmemory-policy noeviction."
            )
        if not info.get("aof_enabled", 1):
            found.append(
                f"{where} keeps no append-only file, so its restart loses all since its last "
                "snapshot. Set appendonly yes."
            )
        return found

    def counters(self) -> dict[str, int]:
        """`games`, `lease_expiries`, `version_changes`, `archive_steps` and `forfeits:CAUSE`."""
        return {name.decode(): int(n) for name, n in self.redis.hgetall(keys.STATS).items()}

    @contextmanager
    def unless_down(self) -> Iterator[None]:
        """For what can be skipped: a Redis that is full or away shouldn't fail the caller."""
        try:
            yield
        except redis.RedisError as error:
            if not self.explain(error):
                raise

    def refusal(self, error: BaseException) -> str | None:
        """For what `explain` doesn't know, such as a command that its operator has forbidden."""
        is_from_redis = isinstance(error, redis.RedisError)
        return f"Redis at {self.shown_url} says: {error}" if is_from_redis else None

    def explain(self, error: BaseException) -> str | None:
        """What to tell a person about an outage; None if `error` is none."""
        where = f"Redis at {self.shown_url}"
        if not isinstance(error, redis.RedisError):
            return None
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            return self._address.why_unreachable(error, has_answered=bool(self.run_id))
        if isinstance(error, redis.OutOfMemoryError) or "maxmemory" in str(error):
            return (
                f"{where} is out of memory. Nothing is lost, and play goes on once there is room: "
                "raise its maxmemory, or archive ladders and finished tournaments."
            )
        if isinstance(error, redis.ReadOnlyError) or _NO_WRITES.search(str(error)):
            return f"{where} takes no writes just now: {error}"
        return None


def _client(address: RedisAddress, **options: Any) -> Any:
    options |= address.socket_options() | address.tls
    options |= {"db": address.db, "username": address.username, "password": address.password}
    if address.master:
        sentinel: Any = redis.Sentinel
        sentinels = sentinel(address.hosts, sentinel_kwargs=address.sentinel_options())
        return sentinels.master_for(address.master, ssl=bool(address.tls), **options)
    if address.path:
        options |= {"connection_class": redis.UnixDomainSocketConnection, "path": address.path}
    else:
        options["host"], options["port"] = address.hosts[0]
        options["connection_class"] = redis.SSLConnection if address.tls else redis.Connection
    return redis.Redis.from_pool(redis.ConnectionPool(**options))
