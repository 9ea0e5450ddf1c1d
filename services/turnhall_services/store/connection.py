"""Connects to Redis, checks the stored format, and says in plain words why a call failed."""

import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from turnhall.broker import SOCKET_TIMEOUT_S, without_password
from turnhall.errors import InputError, Unreachable
from turnhall_services.store import keys

FORMAT_VERSION = 1

T = TypeVar("T")

_SCRIPTS = files(__package__) / "lua"


class Connection:
    def __init__(self, url: str) -> None:
        self.shown_url = without_password(url)
        # Changes when Redis restarts or fails over. Either can lose the last moments, so what
        # a process remembers of Redis's content is good for one `run_id` only.
        self.run_id = b""
        try:
            self.redis: Any = redis.Redis.from_url(
                url,
                protocol=2,
                redis_connect_func=self._greet,
                socket_timeout=SOCKET_TIMEOUT_S,
                socket_connect_timeout=SOCKET_TIMEOUT_S,
                # One retry replaces a pooled connection that a restart has broken.
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            )
        except ValueError as error:
            raise InputError(f"{self.shown_url} is no Redis address: {error}.") from None

    def _greet(self, socket: Any) -> None:
        socket.on_connect()
        socket.send_command("INFO", "server")
        self.run_id = socket.read_response().partition(b"run_id:")[2][:40]

    def script(self, name: str) -> Callable[..., Any]:
        """Load lua/NAME.lua, with the shared functions before it."""
        parts = [_SCRIPTS / "shared.lua", _SCRIPTS / f"{name}.lua"]
        script = self.redis.register_script("\n".join(p.read_text("utf-8") for p in parts))
        return lambda *arguments: script(args=arguments)

    def transact(self, change: Callable[[Any], T], *watched: str) -> T:
        """Run `change` again until no watched key changed between its reads and its `multi()`."""
        result: T = self.redis.transaction(change, *watched, value_from_callable=True)
        return result

    def ping(self) -> None:
        self.redis.ping()

    def await_ready(self, patience_s: float) -> None:
        """Wait that long for an answer, and for as long as Redis takes to load its data."""
        give_up = time.monotonic() + patience_s
        while True:
            try:
                self.check_format()
                return
            except redis.BusyLoadingError:
                give_up = time.monotonic() + patience_s
            except redis.RedisError as error:
                if time.monotonic() > give_up or isinstance(error, redis.AuthenticationError):
                    problem = self.explain(error) or f"Redis at {self.shown_url} says: {error}"
                    raise Unreachable(problem) from None
            time.sleep(0.05)

    def check_format(self) -> None:
        """Stamp an empty hall; refuse a newer one before anything is written."""
        stored = self.redis.get(keys.FORMAT)
        if stored is None:
            self.redis.set(keys.FORMAT, FORMAT_VERSION, nx=True)
        elif stored != str(FORMAT_VERSION).encode():
            raise InputError(
                f"this hall's data has format {stored.decode(errors='replace')}, and this Turnhall "
                f"reads format {FORMAT_VERSION}. Upgrade Turnhall. Nothing was changed."
            )

    def counters(self) -> dict[str, int]:
        """Hall-wide counts: `games`, `lease_expiries`, `version_changes`, `forfeits:CAUSE`."""
        return {name.decode(): int(n) for name, n in self.redis.hgetall(keys.STATS).items()}

    def explain(self, error: BaseException) -> str | None:
        """What to tell a person about an outage; None if `error` is none."""
        where = f"Redis at {self.shown_url}"
        if not isinstance(error, redis.RedisError):
            return None
        if isinstance(error, redis.AuthenticationError):
            return f"{where} refused the password. Check TURNHALL_REDIS_URL."
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            return f"{where} can't be reached. Is it running?"
        if isinstance(error, redis.OutOfMemoryError) or "maxmemory" in str(error):
            return (
                f"{where} is out of memory. Nothing is lost, and play goes on once there is room: "
                "raise its maxmemory, or archive finished tournaments."
            )
        if isinstance(error, redis.ReadOnlyError) or "MISCONF" in str(error):
            return f"{where} takes no writes just now: {error}"
        return None
