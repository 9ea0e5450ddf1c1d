"""Runs commands in forks of a process that has already imported Turnhall.

Most of a short command's time goes on imports. A fork skips them, and still has its own
environment, folder, streams, signal handlers, logging and exit status.
"""

import contextlib
import functools
import gc
import io
import json
import os
import pkgutil
import select
import socket
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

from tests.support.forks import HallForkingPopen, run_module

MAX_REQUEST_BYTES = 200_000
_PACKAGES = ("turnhall.cli", "turnhall.local", "turnhall_services", "turnhall_workers")
# These are otherwise imported at first use.
_LATE_IMPORTS = (
    "celery.app.amqp",
    "celery.apps.worker",
    "celery.concurrency.prefork",
    "grpc._channel",
    "kombu.transport.redis",
    "platformdirs",
    "turnhall.games.dots.ruleset",
    "turnhall.games.words.loading",
)
_OPTIONS = {"cwd", "stdin", "stdout", "stderr", "encoding", "errors", "text", "start_new_session"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TURNHALL_PURE_PYTHON")
_START = (
    f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
    f"from {__name__} import main; sys.path.pop(); main()"
)
# From before any test changes it.
_SERVER_ENV = dict(os.environ)


def can_fork(env, options):
    """Not with a `Popen` option that we lack, or a variable that Python reads only as it starts."""
    changed = {name for name, _ in env.items() ^ _SERVER_ENV.items()}
    is_too_late = any(name.startswith(_READ_AT_START) for name in changed)
    return sys.platform == "linux" and options.keys() <= _OPTIONS and not is_too_late


class ForkedCommand(subprocess.Popen):
    """A `Popen` of `turnhall ARGUMENTS`."""

    def __init__(self, arguments, *, start_new_session=False, **options):
        self._new_session = start_new_session
        super().__init__(arguments, **options)

    def _execute_child(self, args, _program, _preexec, _close, _pass, cwd, env, *rest):
        pipes = rest[3:9]
        streams = [fd if fd != -1 else own for own, fd in enumerate(pipes[i] for i in (0, 3, 5))]
        request = {"arguments": args, "cwd": os.path.abspath(cwd or "."), "env": env}
        request["new_session"] = self._new_session
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            socket.send_fds(_server(), [json.dumps(request).encode()], [theirs.fileno(), *streams])
        self._close_pipe_fds(*pipes)
        self._reports, self._reading = ours, threading.Lock()
        self.pid = int(ours.recv(16))

    def poll(self):
        with self._reading:
            if self.returncode is None and _readable(self._reports, 0):
                self.returncode = int(self._reports.recv(16))
        return self.returncode

    def wait(self, timeout=None):
        if self.returncode is None and not _readable(self._reports, timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def __del__(self):
        self._reports.close()


def _readable(connection, seconds):
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return poller.poll(None if seconds is None else max(0, seconds) * 1000)


@functools.cache
def _server():
    """It ends when this process does, since its socket closes."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-P", "-c", _START],
            # `main` sets these, but here the libraries that read them are imported before it runs.
            {"GRPC_ENABLE_FORK_SUPPORT": "0", "GRPC_VERBOSITY": "NONE", "OPENBLAS_NUM_THREADS": "1"}
            | _SERVER_ENV,
            file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)],
        )
    return ours


def _preload():
    for package in _PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    for name in _LATE_IMPORTS:
        import_module(name)
    # Only the long fault run restarts servers on S3 often enough to gain by it.
    if os.environ.get("CHAOS"):
        import_module("s3fs")
    # A local hall runs it as a main module.
    del sys.modules["turnhall.local.supervisor"]
    # Typer imports much as it first reads a command line.
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
        import_module("turnhall.cli.main").build_app(["run"])(["run", "--help"])
    # Or a child's collector would touch, and so copy, every page.
    gc.freeze()


def _serve():
    """Report each child's pid and then its exit status. Only a child returns, with its request."""
    requests, reports = socket.socket(fileno=os.dup(0)), {}
    while True:
        for ready in select.select([requests, *reports], [], [])[0]:
            if ready is not requests:
                pid, report = reports.pop(ready)
                _report(report, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                os.close(report)
                os.close(ready)
                continue
            request, fds, _, _ = socket.recv_fds(requests, MAX_REQUEST_BYTES, 4)
            if not request:
                os._exit(0)
            report, *streams = fds
            if not (pid := os.fork()):
                for number, fd in enumerate(streams):
                    os.dup2(fd, number)
                requests.close()
                for fd in (*fds, *reports, *(other for _, other in reports.values())):
                    os.close(fd)
                return json.loads(request)
            for fd in streams:
                os.close(fd)
            reports[os.pidfd_open(pid)] = pid, report
            _report(report, pid)


def _report(fd, number):
    with contextlib.suppress(ConnectionError):
        os.write(fd, str(number).encode())


def _run(arguments, cwd, env, new_session):
    if new_session:
        os.setsid()
    os.chdir(cwd)
    subprocess.Popen = HallForkingPopen
    run_module("turnhall", arguments, env)


def main():
    _preload()
    _run(**_serve())
