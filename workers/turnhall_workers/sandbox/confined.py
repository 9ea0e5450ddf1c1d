"""A program inside the sandbox."""

import json
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from turnhall.runtime.limits import KB, MB
from turnhall_workers.sandbox import memory
from turnhall_workers.sandbox.proc import list_proc
from turnhall_workers.sandbox.process import Process
from turnhall_workers.sandbox.program import Limits


class ConfinedProcess(Process):
    """Our child is bubblewrap. Its child is process 1 of the sandbox, and leads the group."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        limits: Limits,
        *,
        pass_fds: Sequence[int],
        info_fd: int,
        owner: int | None,
    ) -> None:
        super().__init__(command, environment, limits, pass_fds=pass_fds)
        self._owner = owner
        self._info_fd = os.dup(info_fd)
        self._descriptors.append(self._info_fd)

    def _take_hold(self) -> None:
        self._group = json.loads(os.pread(self._info_fd, 4 * KB, 0))["child-pid"]
        self._close(self._info_fd)
        self._tmp = self.open_folder("/tmp")
        self._descriptors.append(self._tmp)
        if self._owner is not None:
            # Or the program could not open /dev/stdin and /dev/stderr.
            for descriptor in (self.stdin, self.stdout, self.stderr):
                os.fchown(descriptor, self._owner, self._owner)
        # Should the machine run out of memory all the same, a bot goes first.
        with suppress(OSError):
            Path(f"/proc/{self._group}/oom_score_adj").write_text("1000")

    def open_folder(self, inside: str) -> int:
        """Return a descriptor, which keeps a tmpfs readable after the sandbox has gone."""
        return os.open(f"/proc/{self._group}/root{inside}", os.O_RDONLY | os.O_DIRECTORY)

    def spare_bytes(self) -> int:
        # The sandbox's own /proc lists exactly its processes. The first is our shell.
        listed = list_proc(f"/proc/{self._group}/root/proc")
        processes = [folder for folder in listed if not folder.endswith("/1")]
        max_bytes = self.limits.memory_mb * MB - memory.tmpfs_bytes(self._tmp)
        return memory.spare_bytes(max_bytes, processes, count_shared=False)

    def was_ended_from_outside(self) -> bool:
        # Nothing inside can signal bubblewrap.
        return (self._child.poll() or 0) < 0

    def _kill_all(self) -> None:
        # Once bubblewrap has exited, the group's number may be somebody else's.
        if self._child.poll() is None:
            self._signal(signal.SIGKILL)
            self._child.send_signal(signal.SIGCONT)
