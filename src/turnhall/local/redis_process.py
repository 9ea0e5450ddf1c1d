"""Keeps the local hall's Redis running, through power cuts and a full disk."""

import contextlib
import socket
import sys
import time
from pathlib import Path

from turnhall.local import append_only
from turnhall.local.children import Child
from turnhall.local.folder import has_room

_STOP_S = 50
# For a full disk. A Redis that syncs each write exits at the first that doesn't fit. The first
# option makes it refuse writes, and the second lets it survive its own, as when a key expires.
_READ_ONLY = ("--min-replicas-to-write", "1", "--appendfsync", "everysec")


class RedisProcess(Child):
    def __init__(self, command: list[str], folder: Path, lock_fd: int) -> None:
        self._usual_command = command
        self._folder = folder
        self.notices: list[str] = []
        """What was mended, until a command has been told."""
        if append_only.ends_in_zeros(folder):
            self._mend()
        # It shares the lock, so that a second Redis can never open the same files.
        super().__init__(command, {}, [lock_fd])

    def _start(self) -> None:
        self._is_read_only = not has_room(self._folder)
        self.command = [*self._usual_command, *_READ_ONLY * self._is_read_only]
        super()._start()

    def restart_if_dead(self, after_s: float = Child.RESTART_AFTER_S) -> None:
        if self._is_read_only and has_room(self._folder):
            self.stop(_STOP_S)
        super().restart_if_dead(after_s)

    def await_loaded(self, socket_path: Path) -> bool:
        """False if it can't open its files, even once they are mended."""
        if _answers(self, socket_path):
            return True
        if not self._mend():
            return False
        self._start()
        return _answers(self, socket_path)

    def shut_down(self) -> None:
        self.stop(_STOP_S)

    def _mend(self) -> bool:
        if said := append_only.mend(self._folder):
            self.notices.append(said)
            with contextlib.suppress(OSError):
                print(said, file=sys.stderr, flush=True)
        return bool(said)


def _answers(redis: Child, socket_path: Path) -> bool:
    """It listens while it loads, and only then finds out whether its files are whole."""
    while redis.await_socket(socket_path):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(socket_path))
            probe.sendall(b"PING\r\n")
            if (reply := probe.recv(100)) and not reply.startswith(b"-LOADING"):
                return True
        time.sleep(0.01)
    return False
