"""A program outside the sandbox. It has the user's rights, so the limits only catch accidents."""

import os
import signal
import subprocess
from contextlib import suppress

from turnhall.runtime.limits import MB
from turnhall_workers.sandbox import memory
from turnhall_workers.sandbox.proc import list_proc, read_proc
from turnhall_workers.sandbox.process import Process

_PROC_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")
# Kills the program when we die, which closes its input. Each line that we send it lists the
# processes that have left the group, to be killed too.
_GUARDIAN = 'while read -r line; do strays=$line; done; kill -s KILL -- "-$1" $strays'


class PlainProcess(Process):
    """Our child is the program itself, and leads the group."""

    # Without Linux's lists of children, a sample reads the machine's whole process table.
    sample_seconds = Process.sample_seconds if _PROC_LISTS_CHILDREN else 0.5
    _guardian: "subprocess.Popen[bytes] | None" = None
    _strays: frozenset[int] = frozenset()

    def _take_hold(self) -> None:
        self._guardian = subprocess.Popen(
            ["/bin/sh", "-c", _GUARDIAN, "turnhall-guardian", str(self._group)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={},
            start_new_session=True,
        )

    def spare_bytes(self) -> int:
        family = self._find_family()
        max_bytes = self.limits.memory_mb * MB
        if _PROC_LISTS_CHILDREN:
            folders = [f"/proc/{pid}" for pid in family]
            return memory.spare_bytes(max_bytes, folders, count_shared=True)
        return max_bytes - sum(map(_resident_bytes, family))

    def _signal(self, number: int) -> None:
        super()._signal(number)
        for pid in self._strays:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)

    def _kill_all(self) -> None:
        self._find_family()
        self._signal(signal.SIGKILL)
        if self._guardian is not None:
            self._guardian.kill()
            self._guardian.communicate()

    def _find_family(self) -> set[int]:
        """Return its processes, and note those that a signal to the group would miss."""
        family: set[int] = set()
        strays = set()
        waiting = [self._group, *self._strays]
        while waiting:
            pid = waiting.pop()
            with suppress(ProcessLookupError, PermissionError):
                if pid not in family:
                    if os.getpgid(pid) != self._group:
                        strays.add(pid)
                    family.add(pid)
                    waiting += _children(pid)
        if strays != self._strays:
            self._strays = frozenset(strays)
            if self._guardian is not None and self._guardian.stdin is not None:
                with suppress(BrokenPipeError):
                    self._guardian.stdin.write(" ".join(map(str, strays)).encode() + b"\n")
        return family


def _children(pid: int) -> list[int]:
    if _PROC_LISTS_CHILDREN:
        threads = list_proc(f"/proc/{pid}/task")
        return [int(child) for t in threads for child in read_proc(f"{t}/children").split()]
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def _resident_bytes(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0
