"""Joins the hall that runs in a data folder, or starts one."""

import contextlib
import fcntl
import logging
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from turnhall.errors import InputError, Unreachable
from turnhall.local.control import CONTROL_SOCKET, FAREWELL, HallRequest, Welcome
from turnhall.local.elsewhere import forgotten_setting, remember_places
from turnhall.local.folder import HallFolder, has_room, open_private
from turnhall.local.redis_server import find_redis_server

# Another command's hall may be starting or stopping.
_TIMEOUT_S = 60
_LEAVE_S = 60


@contextlib.contextmanager
def joined(folder: HallFolder, request: HallRequest) -> Iterator[Welcome]:
    """If this was the hall's last command, its processes are gone when the block has ended."""
    folder.check_format()
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    deadline = time.monotonic() + _TIMEOUT_S
    while time.monotonic() < deadline:
        connection, supervisor = _connect(folder), None
        if connection is None and (started := _start(folder)):
            connection, supervisor = started
        if connection is not None:
            try:
                if welcome := _greet(connection, request):
                    for notice in welcome.notices:
                        logging.getLogger("turnhall.notices").warning("%s", notice)
                    if supervisor and not request.redis_only:
                        _note_places(folder, welcome)
                    yield msgspec.structs.replace(welcome, connection_fd=connection.fileno())
                    return
            finally:
                _leave(connection, supervisor)
            if supervisor:
                raise Unreachable(f"the local hall did not start. See {folder.log}.")
        time.sleep(0.05)
    raise Unreachable(f"a process holds {folder.lock}, but no hall answers there. End it first.")


def _note_places(folder: HallFolder, welcome: Welcome) -> None:
    """For the command that started the hall, whose settings it has."""
    remember_places(folder)
    if problem := forgotten_setting(folder, welcome.redis_url):
        logging.getLogger("turnhall.notices").warning("Warning: %s", problem)


def _connect(folder: HallFolder) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        # With the lock free, the file is a dead hall's, and anyone may have taken its path.
        with folder.lock.open("rb") as lock, contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            raise ConnectionRefusedError
        connection.connect(str(Path(folder.sockets.read_text(), CONTROL_SOCKET)))
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    return connection


def _start(folder: HallFolder) -> tuple[socket.socket, subprocess.Popen[bytes]] | None:
    with open(folder.lock, "ab", opener=open_private) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        if not has_room(folder.path):
            raise Unreachable(
                f"the disk that holds {folder.path} is full. Nothing is lost: make room, and run "
                "the same command again."
            )
        redis_server = find_redis_server()
        folder.set_up()
        ours, theirs = socket.socketpair()
        shared = (lock.fileno(), theirs.fileno())
        arguments = map(str, (folder.path, redis_server or "", *shared))
        with theirs, open(folder.log, "ab", opener=open_private) as log:
            supervisor = subprocess.Popen(
                [sys.executable, "-P", "-m", "turnhall.local.supervisor", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=shared,
                # Ctrl-C is for the command alone: another may still need the hall.
                start_new_session=True,
            )
        return ours, supervisor


def _greet(connection: socket.socket, request: HallRequest) -> Welcome | None:
    """None if the hall was already stopping."""
    try:
        connection.sendall(msgspec.json.encode(request) + b"\n")
        with connection.makefile("rb") as replies:
            line = replies.readline()
    except ConnectionError:
        return None
    welcome = msgspec.json.decode(line, type=Welcome) if line else None
    if welcome and welcome.error:
        is_bad_use = welcome.exit_status == InputError.exit_status
        raise (InputError if is_bad_use else Unreachable)(welcome.error)
    return welcome


def _leave(connection: socket.socket, supervisor: subprocess.Popen[bytes] | None) -> None:
    """The supervisor closes the connection at once, or, for the last command, as it exits."""
    said = b""
    with connection, contextlib.suppress(OSError):
        connection.settimeout(_LEAVE_S)
        connection.shutdown(socket.SHUT_WR)
        while piece := connection.recv(4096):
            said += piece
    if supervisor and said.endswith(FAREWELL):
        supervisor.wait()
