"""Lets a shell's `turnhall` commands run as forks of the fork server."""

import contextlib
import marshal
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.support.fork_server import MAX_REQUEST_BYTES
from tests.support.processes import kill_tree, start_command

_STAND_IN = Path(__file__).with_name("stand_in.py")


@contextlib.contextmanager
def forking_turnhall():
    """Give a folder for the front of PATH. No command outlives the block."""
    if sys.platform != "linux":
        yield Path(sys.executable).parent
        return
    commands = []
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener,
    ):
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        words = shlex.join([sys.executable, "-I", "-S", str(_STAND_IN), address])
        Path(folder, "turnhall").write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        Path(folder, "turnhall").chmod(0o755)
        accepting = threading.Thread(target=_accept, args=(listener, commands), daemon=True)
        accepting.start()
        try:
            yield folder
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            accepting.join()
            for command in commands:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    command.wait(30)
                kill_tree(command)


def _accept(listener, commands):
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:
            return
        request, fds, _, _ = socket.recv_fds(connection, MAX_REQUEST_BYTES, 3)
        arguments, cwd, env = marshal.loads(request)
        streams = dict(zip(("stdin", "stdout", "stderr"), fds, strict=True))
        commands.append(command := start_command(*arguments, env=env, cwd=cwd, **streams))
        for fd in fds:
            socket.close(fd)
        threading.Thread(target=_report, args=(command, connection), daemon=True).start()


def _report(command, connection):
    with connection, contextlib.suppress(ConnectionError):
        connection.send(str(command.pid).encode())
        connection.send(str(command.wait()).encode())
