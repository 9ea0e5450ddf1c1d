"""Runs a local hall while any command is connected. `joining` starts it."""

import contextlib
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import msgspec

from turnhall.errors import TurnhallError
from turnhall.local.children import ProcessGroup
from turnhall.local.control import CONTROL_SOCKET, FAREWELL, HallRequest, Welcome
from turnhall.local.folder import HallFolder, write_private
from turnhall.local.processes import HallProcesses
from turnhall.runtime.limits import MB
from turnhall.runtime.redis_address import LOCAL_SOCKETS_PREFIX

_POLL_S = 0.5
_MAX_LOG_BYTES = 8 * MB
# A socket's whole path must fit in about 100 bytes.
_MAX_TMPDIR_LENGTH = 60


class _Supervisor:
    def __init__(self, folder: HallFolder, processes: HallProcesses, group: ProcessGroup) -> None:
        self.commands: dict[socket.socket, HallRequest | None] = {}
        self._folder = folder
        self._processes = processes
        self._group = group

    def run(self, listener: socket.socket) -> None:
        """Return when the last command has left. Its connection is still open then."""
        while True:
            for ready in select.select([listener, *self.commands], [], [], _POLL_S)[0]:
                if ready is listener:
                    self.commands[listener.accept()[0]] = None
                elif line := _read(ready):
                    self._admit(ready, msgspec.json.decode(line, type=HallRequest))
                elif len(self.commands) == 1:
                    return
                else:
                    del self.commands[ready]
                    with contextlib.suppress(TurnhallError):
                        self._satisfy()
                    ready.close()
            for child in self._processes.children:
                child.restart_if_dead()
            self._group.reap_orphans(self._processes.children)
            self._trim_log()

    def _satisfy(self) -> None:
        self._processes.satisfy([request for request in self.commands.values() if request])

    def _admit(self, command: socket.socket, request: HallRequest) -> None:
        self.commands[command] = request
        try:
            self._satisfy()
            welcome = self._processes.welcome()
        except TurnhallError as error:
            self.commands[command] = None
            welcome = Welcome(error=str(error), exit_status=error.exit_status)
        with contextlib.suppress(OSError):
            command.sendall(msgspec.json.encode(welcome) + b"\n")

    def _trim_log(self) -> None:
        """The log is our standard error. Its name may have been moved or removed."""
        log = self._folder.log
        if os.fstat(sys.stderr.fileno()).st_size > _MAX_LOG_BYTES:
            with contextlib.suppress(OSError):
                shutil.copy(log, log.with_suffix(".log.old"))
            os.ftruncate(sys.stderr.fileno(), 0)


def _read(command: socket.socket) -> bytes:
    try:
        return command.recv(64 * 1024)
    except OSError:
        return b""


def _new_sockets_folder(folder: HallFolder) -> Path:
    with contextlib.suppress(OSError):
        earlier = Path(folder.sockets.read_text())
        # A copied data folder names the sockets of its original, which may be running.
        if earlier.name.startswith(LOCAL_SOCKETS_PREFIX) and (earlier / "data").samefile(
            folder.path
        ):
            shutil.rmtree(earlier)
    usual = tempfile.gettempdir()
    is_fit = len(usual) <= _MAX_TMPDIR_LENGTH and usual.isascii()
    sockets = Path(tempfile.mkdtemp(prefix=LOCAL_SOCKETS_PREFIX, dir=usual if is_fit else "/tmp"))
    (sockets / "data").symlink_to(folder.path)
    return sockets


def main(data: str, redis_server: str, lock_fd: str, first_fd: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    folder, group = HallFolder(Path(data)), ProcessGroup()
    sockets = _new_sockets_folder(folder)
    processes = HallProcesses(folder, sockets, redis_server, int(lock_fd))
    supervisor = _Supervisor(folder, processes, group)
    supervisor.commands[socket.socket(fileno=int(first_fd))] = None
    try:
        with socket.create_server(str(sockets / CONTROL_SOCKET), family=socket.AF_UNIX) as listener:
            write_private(folder.sockets, str(sockets))
            supervisor.run(listener)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        processes.stop()
        group.end()
        folder.sockets.unlink(missing_ok=True)
        shutil.rmtree(sockets, ignore_errors=True)
        os.close(int(lock_fd))
        for command in supervisor.commands:
            with contextlib.suppress(OSError):
                command.sendall(FAREWELL)
    # The connections close only now, so a command that waits for that sees us gone.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
