"""The processes of a local hall, kept in line with what its commands ask for."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from turnhall.errors import InputError, TurnhallError, Unreachable
from turnhall.local.children import Child
from turnhall.local.control import HallRequest, Welcome
from turnhall.local.folder import HallFolder
from turnhall.local.redis_process import RedisProcess
from turnhall.local.redis_server import WORKER_USER, redis_command

_TURNHALL = (sys.executable, "-P", "-m", "turnhall")
# Settings of a cluster's roles, or of a command, which must not reach these processes.
_NOT_INHERITED = (
    *("SERVER", "TOKEN", "REFEREE", "GRPC", "METRICS"),
    *("TLS_CERT", "TLS_KEY", "NO_SANDBOX", "JOIN"),
)


class HallProcesses:
    """Only Redis needs a clean stop: the others keep nothing that it doesn't have."""

    def __init__(self, folder: HallFolder, sockets: Path, redis_server: str, lock_fd: int) -> None:
        self._folder = folder
        self._redis_server = redis_server
        self._lock_fd = lock_fd
        self._redis_socket, self._grpc_socket = sockets / "redis", sockets / "grpc"
        self._redis: RedisProcess | None = None
        self._services: Child | None = None
        self._worker: Child | None = None
        self._served = self._granted = HallRequest()
        own = {f"TURNHALL_{name}_TOKEN": folder.token(name) for name in ("WORKER", "WEB")}
        self._settings = {name: os.environ.get(name) or token for name, token in own.items()} | {
            **{f"TURNHALL_{name}": "" for name in _NOT_INHERITED},
            "TURNHALL_DATA": str(folder.path),
            "TURNHALL_FILES": os.environ.get("TURNHALL_FILES") or str(folder.files),
            "TURNHALL_REDIS_URL": os.environ.get("TURNHALL_REDIS_URL")
            or f"unix://{quote(str(self._redis_socket))}",
        }

    @property
    def children(self) -> list[Child]:
        return [child for child in (self._redis, self._services, self._worker) if child]

    def welcome(self) -> Welcome:
        notices: list[str] = []
        if self._redis:
            notices, self._redis.notices = self._redis.notices, []
        return Welcome(
            notices=notices,
            address=f"unix:{self._grpc_socket}",
            redis_url=self._settings["TURNHALL_REDIS_URL"],
            web_token=self._settings["TURNHALL_WEB_TOKEN"],
            is_served=bool(self._served.grpc),
            granted=self._granted,
        )

    def satisfy(self, requests: Sequence[HallRequest]) -> None:
        """Start and stop processes to suit the requests. Where they differ, the oldest counts."""
        serving = [request for request in requests if request.grpc]
        if len(serving) > 1:
            raise InputError(f"the hall in {self._folder.path} is served on {serving[0].grpc}.")
        log_start = os.fstat(sys.stderr.fileno()).st_size
        is_new = self._services is None
        for child in self.children:
            child.restart_if_dead(after_s=0)
        if self._redis_server and self._redis is None:
            command = redis_command(
                Path(self._redis_server), self._folder.redis, self._redis_socket
            )
            self._redis = RedisProcess(command, self._folder.redis, self._lock_fd)
            if not self._redis.await_loaded(self._redis_socket):
                raise self._failure(self._redis, log_start)
        if is_new and all(request.redis_only for request in requests):
            return
        served = serving[0] if serving else HallRequest()
        if is_new or served != self._served:
            self._start_services(served, is_new=is_new)
        self._provide_worker([request for request in requests if request.workers])
        if self._services and not self._services.await_socket(self._grpc_socket):
            raise self._failure(self._services, log_start)

    def _start_services(self, served: HallRequest, *, is_new: bool) -> None:
        if self._services:
            self._services.kill()
        self._grpc_socket.unlink(missing_ok=True)
        command = [*_TURNHALL, "coordinator", "--with-referee", f"--grpc=unix:{self._grpc_socket}"]
        command += [f"--grpc={served.grpc}"] if served.grpc else []
        command += [f"--worker-port={self._folder.worker_port}"] if served.grpc else []
        command += [f"--metrics={served.metrics}"] if served.metrics else []
        command += ["--tls-cert", served.tls[0], "--tls-key", served.tls[1]] if served.tls else []
        settings = self._settings | {"TURNHALL_LOCAL_TOKEN": self._folder.token()}
        settings |= served.account_settings
        first_start = ["--no-workers-left"] if is_new and self._redis else []
        self._services, self._served = Child(command + first_start, settings), served
        # A restart goes without that flag: by then a worker may hold leases.
        self._services.command = command

    def _provide_worker(self, playing: Sequence[HallRequest]) -> None:
        # Nobody's games go on outside the sandbox once the command that allowed it has left.
        is_allowed = not self._granted.no_sandbox or any(request.no_sandbox for request in playing)
        if self._worker and not (playing and is_allowed):
            self._worker.kill()
            self._worker, self._granted = None, HallRequest()
        if playing and self._worker is None:
            self._granted = request = playing[0]
            command = [*_TURNHALL, "worker", f"--server=unix:{self._grpc_socket}"]
            command += [f"--workers={request.workers}", *(["--no-sandbox"] * request.no_sandbox)]
            # It is stopped by a kill, so Celery never removes its temporary folders.
            own = {"TMPDIR": str(self._grpc_socket.parent)}
            if self._redis:
                path = quote(str(self._redis_socket))
                own["TURNHALL_REDIS_URL"] = f"unix://{WORKER_USER}:none@{path}"
            self._worker = Child(command, self._settings | own)

    def stop(self) -> None:
        for child in filter(None, (self._worker, self._services)):
            child.kill()
        if self._redis:
            self._redis.shut_down()

    def _failure(self, child: Child, log_start: int) -> TurnhallError:
        if self._redis and self._redis.process.poll() is not None:
            said = self._last_log_line(log_start, " # ")
            return Unreachable(f"Redis could not open {self._folder.redis}: {said}")
        is_bad_use = child.process.returncode == InputError.exit_status
        return (InputError if is_bad_use else Unreachable)(self._last_log_line(log_start))

    def _last_log_line(self, log_start: int, mark: str = "") -> str:
        lines = []
        with contextlib.suppress(OSError), self._folder.log.open("rb") as log:
            log.seek(log_start)
            lines = log.read().decode(errors="replace").splitlines()
        # The worker starts beside the services, and complains that they are away.
        said = [line for line in lines if " worker: " not in line and not line.startswith(" ")]
        said = [line.partition(mark)[2] if mark else line for line in said if mark in line]
        return said[-1] if said else f"the local hall did not start. See {self._folder.log}."
