"""Connects to Redis, checks the stored format, and says in plain words why a call failed."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.redis_address import RedisAddress, parse_redis_url
from turnhall_services.store import keys, requirements
from turnhall_services.store.master import Master, NotMaster

FORMAT_VERSION = 2
# In place of the version while a migration runs, so that no older release opens the hall.
UPGRADING = b"1 to 2"
# In place of the version, from a restore's first write to its last.
RESTORING = b"restoring"

T = TypeVar("T")

_SCRIPTS = files(__package__) / "lua"
# What redis-py and Redis add to an error: the command with its arguments, or the script's hash.
_TECHNICAL = re.compile(r"^Command # .* of pipeline caused error: | script: \w+, on @.*", re.DOTALL)


class Connection:
    def __init__(self, url: str) -> None:
        self._address = parse_redis_url(url)
        self.shown_url = str(self._address)
        self._master = Master()
        self.redis: Any = _client(
            self._address,
            protocol=2,
            redis_connect_func=self._master.greet,
            # One retry replaces a pooled connection that a restart has broken. It also repeats
            # a command whose reply was lost, so every script must be safe to run twice.
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        )
        self._master.bind(self.redis.connection_pool)

    @property
    def run_id(self) -> bytes:
        """What a process remembers of Redis's content is good only while this stays the same."""
        return self._master.run_id

    @property
    def connects(self) -> int:
        return self._master.connects

    def channel(self, topic: str) -> str:
        return keys.signal(self._address.db, topic)

    def script(self, name: str, *shared: str) -> Callable[..., Any]:
        """Load lua/NAME.lua, after the files of shared functions. A call may join a `pipe`."""
        parts = [_SCRIPTS / f"{part}.lua" for part in ("shares", "spans", "queues", *shared, name)]
        source = "\n".join(part.read_text("utf-8") for part in parts)
        # A script can't ask which database it runs in.
        script = self.redis.register_script(source.replace(keys.signal(0, ""), self.channel("")))
        return lambda *arguments, pipe=None: script(args=arguments, client=pipe)

    def transact(self, change: Callable[[Any], T], *watched: str) -> T:
        """Run `change` again until no watched key changed between its reads and its `multi()`.

        redis-py takes a lost reply for such a change, so `change` may meet its own writes.
        """
        result: T = self.redis.transaction(change, *watched, value_from_callable=True)
        return result

    def ping(self) -> None:
        self.redis.ping()

    def confirm_master(self) -> None:
        """A demoted node goes on answering reads, so a process that doesn't write must ask.

        After a planned failover it even takes writes, until the Sentinels tell it 10 s later.
        """
        if self._address.master:
            # If they name another, this ends the idle connections. Play doesn't need their answer.
            with suppress(redis.ConnectionError):
                self.redis.connection_pool.get_master_address()
        with self._socket() as socket:
            socket.retry.call_with_retry(lambda: self._master.identify(socket), lambda _: None)

    @contextmanager
    def _socket(self) -> Iterator[Any]:
        socket = self.redis.connection_pool.get_connection()
        try:
            yield socket
        finally:
            self.redis.connection_pool.release(socket)

    def await_ready(self, timeout_s: float) -> None:
        self.await_answer(self.check_format, timeout_s)

    def await_answer(self, ask: Callable[[], T], timeout_s: float) -> T:
        """Wait that long for an answer, and for as long as Redis takes to load its data."""
        give_up = time.monotonic() + timeout_s
        while True:
            try:
                self._check_requirements()
                return ask()
            except redis.BusyLoadingError:
                give_up = time.monotonic() + timeout_s
            except redis.RedisError as error:
                if self._address.is_denial(error) and "No master found" not in str(error):
                    raise requirements.missing_right(self._address, _plain(error)) from None
                if time.monotonic() > give_up or isinstance(error, redis.AuthenticationError):
                    raise Unreachable(self.explain(error) or self.refusal(error)) from None
            time.sleep(0.05)

    def _check_requirements(self) -> None:
        with self._socket() as socket:
            try:
                requirements.check_kind(self._address, self._master.info)
                requirements.check_rights(self._address, socket)
            finally:
                # This discards the trials, which a user with no right to DISCARD couldn't.
                socket.disconnect()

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
        return f"Redis at {self.shown_url} says: {_plain(error)}" if is_from_redis else None

    def explain(self, error: BaseException) -> str | None:
        """What to tell a person about an outage; None if `error` is none."""
        where = f"Redis at {self.shown_url}"
        if not isinstance(error, redis.RedisError):
            return None
        said = _plain(error)
        if isinstance(error, NotMaster | redis.ReadOnlyError):
            return (
                f"{where} is a replica, which takes no writes. Unless a failover is under way, "
                "give TURNHALL_REDIS_URL the address of the master."
            )
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            return self._address.why_unreachable(error, has_answered=bool(self.run_id))
        if is_out_of_memory(error):
            return (
                f"{where} is out of memory. Nothing is lost, and play goes on once there is room: "
                "raise its maxmemory, or archive ladders and ended tournaments. A running one can "
                "be cancelled first."
            )
        # Wanting a replica is how a local hall's Redis is kept from writing to a full disk.
        if "NOREPLICAS" in said and self._address.is_local_hall:
            return (
                "the hall's disk is full. Nothing is lost, and play goes on once there is room "
                "for its data folder."
            )
        if "NOREPLICAS" in said:
            return (
                f"{where} takes no writes while it has fewer replicas than its "
                "min-replicas-to-write. Nothing is lost, and play goes on once they are back."
            )
        if "MISCONF" in said:
            cause = said.partition("AOF file: ")[2].rstrip(".") or "its last snapshot failed"
            return (
                f"{where} can't write to its disk ({cause}). Play goes on once there is room. "
                "Don't restart it before then, or it loses the last writes that it took."
            )
        if said.startswith("BUSY "):
            return f"{where} is busy with a long script. Try again."
        return None


def is_out_of_memory(error: BaseException) -> bool:
    is_from_redis = isinstance(error, redis.RedisError)
    return isinstance(error, redis.OutOfMemoryError) or (
        is_from_redis and "maxmemory" in _plain(error)
    )


def _plain(error: BaseException) -> str:
    """A command's arguments may be secrets, and mean nothing to a person."""
    return _TECHNICAL.sub("", str(error))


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
