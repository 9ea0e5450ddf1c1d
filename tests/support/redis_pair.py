"""A master and its replica behind one address, as a managed Redis has them.

The address is a link to a socket. Like a name in DNS, it moves only those who connect anew.
"""

import contextlib
import tempfile
from pathlib import Path

import redis

from tests.support.processes import wait_for
from tests.support.redis_server import LocalRedis

PASSWORD = "both-nodes"


class RedisPair:
    def __init__(self, folder, sockets):
        self._address = sockets / "redis"
        self.url = f"unix://:{PASSWORD}@{self._address}"
        self.master, self.replica = (_Node(folder / name, sockets / name) for name in "ab")
        self._lead()
        self.replica.follow(self.master)

    def fail_over(self, *, kills=False, detaches=False):
        """The old master keeps its clients, unless it is killed. Its last writes may be lost.

        If it `detaches`, it follows nobody afterwards, so what it answers grows ever staler.
        """
        self.await_replica()
        old, new = self.master, self.replica
        if kills:
            old.kill()
        new.ask("REPLICAOF", "NO", "ONE")
        self.master, self.replica = new, old
        self._lead()
        if kills:
            old.start()
        old.ask("CONFIG", "SET", "masterauth", "wrong" if detaches else PASSWORD)
        old.follow(new)

    def await_replica(self):
        written = self.master.ask("INFO")["master_repl_offset"]

        def has_caught_up():
            info = self.replica.ask("INFO")
            is_on_disk = not (info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"])
            is_linked = info["master_link_status"] == "up"
            return is_linked and is_on_disk and info["slave_repl_offset"] >= written

        wait_for(has_caught_up, "the replica")

    def kill(self):
        self.master.kill()

    def start(self):
        self.master.start()

    def _lead(self):
        (link := self._address.with_name("next")).symlink_to(self.master.socket)
        link.replace(self._address)


class _Node(LocalRedis):
    def __init__(self, folder, socket):
        self.socket = socket
        login = ("--requirepass", PASSWORD, "--masterauth", PASSWORD)
        super().__init__(folder, "--unixsocket", socket, *login, "--repl-diskless-sync-delay", "0")

    def ask(self, *command):
        def answer():
            with (
                contextlib.suppress(redis.BusyLoadingError),
                redis.Redis("127.0.0.1", self.port, password=PASSWORD) as client,
            ):
                return [client.execute_command(*command)]

        return wait_for(answer, "Redis to load")[0]

    def follow(self, master):
        self.ask("REPLICAOF", "127.0.0.1", master.port)


@contextlib.contextmanager
def redis_pair(folder):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        pair = RedisPair(folder, Path(sockets))
        try:
            yield pair
        finally:
            pair.master.kill()
            pair.replica.kill()
