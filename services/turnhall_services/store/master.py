"""Keeps all of a process's connections on one Redis: the present master.

After a failover behind one address, redis-py would stay on the demoted node for good.
"""

import re
from typing import Any

import redis

_IS_REPLICA = re.compile("read.only replica|Link with (MASTER|PRIMARY) is down", re.IGNORECASE)
_DEMOTED = b"demoted"


class NotMaster(redis.ConnectionError):
    """As a lost connection, so that redis-py connects anew and sends the command again."""


class Master:
    def __init__(self) -> None:
        # Changes when Redis restarts or fails over. Either can lose the last moments, so what
        # a process remembers of Redis's content is good for one `run_id` only.
        self.run_id = b""
        self.connects = 0
        self.info: dict[bytes, bytes] = {}
        """What the last node to be asked said of itself."""

    def bind(self, pool: Any) -> None:
        """Before the pool has made a connection."""
        bases = (_Socket, pool.connection_class)
        pool.connection_class = type("Socket", bases, {"master": self})

    def greet(self, socket: Any) -> None:
        self.connects += 1
        socket.run_id = None
        socket.on_connect()
        self.identify(socket)

    def identify(self, socket: Any) -> None:
        """Raises `NotMaster`."""
        said = b""
        for section in ("server", "replication"):
            socket.send_command("INFO", section)
            said += socket.read_response()
        self.info = info = dict(re.findall(rb"(\w+):(.*)\r", said))
        if info.get(b"role", b"master") != b"master":
            raise self.lose(socket)
        # The second changes at a promotion, so it tells of a failover there and back.
        self.run_id = socket.run_id = info.get(b"run_id", b"?") + info.get(b"master_replid2", b"")

    def lose(self, socket: Any) -> NotMaster:
        """The other connections to that node end at their next use, even one that only reads."""
        if socket.run_id == self.run_id:
            self.run_id = _DEMOTED
        socket.disconnect()
        return NotMaster("it is a replica")


class _Socket(redis.connection.AbstractConnection):
    master: Master
    run_id: bytes | None = None
    """None until it has been greeted."""

    def send_packed_command(self, *args: Any, **kwargs: Any) -> None:
        if self.run_id not in (None, self.master.run_id):
            # Connecting anew in silence would lose a WATCH.
            self.disconnect()
            raise redis.ConnectionError("another Redis has taken its place")
        super().send_packed_command(*args, **kwargs)  # type: ignore[no-untyped-call]

    def read_response(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().read_response(*args, **kwargs)
        except redis.ResponseError as error:
            if _IS_REPLICA.search(str(error)):
                raise self.master.lose(self) from None
            raise

    def disconnect(self, *args: Any, **kwargs: Any) -> None:
        self.run_id = None
        super().disconnect(*args, **kwargs)  # type: ignore[no-untyped-call]
