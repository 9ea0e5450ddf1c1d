"""The supervisor's child processes: started again when they die, and never left behind."""

import contextlib
import ctypes
import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_DYING_S = 0.01


class Child:
    RESTART_AFTER_S = 1.0

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], shared: Sequence[int] = ()
    ) -> None:
        self.command = command
        self.environment = dict(environment)
        self._shared = shared
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self.process = subprocess.Popen(
            self.command, env=os.environ | self.environment, pass_fds=self._shared
        )

    def restart_if_dead(self, after_s: float = RESTART_AFTER_S) -> None:
        has_died = self.process.poll() is not None
        if has_died and time.monotonic() - self._started_at > after_s:
            self._start()

    def await_socket(self, path: Path) -> bool:
        """False if it exits first."""
        while self.process.poll() is None:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == 0:
                    return True
            time.sleep(0.01)
        return False

    def stop(self, timeout_s: float) -> None:
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout_s)
        self.kill()

    def kill(self) -> None:
        if self.process.poll() is None:
            family = _descendants(self.process.pid)
            self.process.kill()
            _kill(family)
        self.process.wait()


class ProcessGroup:
    """Everything below this process, which must lead its own process group."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            # Orphans become ours, so that we can see the last of them go.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        # If this process is killed, the watchdog's input ends, and it kills the group.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE
        )

    def reap_orphans(self, children: Sequence[Child]) -> None:
        if sys.platform != "linux":
            return
        known = {child.process.pid for child in children}
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid in known:
                return
            os.waitpid(ended.si_pid, 0)

    def end(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                _kill(_descendants(os.getpid()))
                os.wait()
                # Looking for more after each one would take seconds, where there were many bots.
                time.sleep(_DYING_S)
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _kill(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
