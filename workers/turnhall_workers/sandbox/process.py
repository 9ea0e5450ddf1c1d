"""A running program with all that it started: its pipes, and how to stop, measure and end it."""

import os
import select
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from turnhall.files.names import printable
from turnhall.runtime.limits import KB
from turnhall_workers.sandbox.program import Limits, SandboxError
from turnhall_workers.sandbox.stamps import Stamps
from turnhall_workers.sandbox.usage import Usage, read_usage

KILLED = 128 + signal.SIGKILL
_SETUP_SECONDS = 60
_SETUP_POLL_MS = 20


class Process(ABC):
    """`stdin`, `stdout` and `stderr` are our ends of its pipes, and never block."""

    sample_seconds = 0.02
    """The shortest time between calls of `spare_bytes` that is worth their cost."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        limits: Limits,
        *,
        folder: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.limits = limits
        self.suspended = False
        self.cached_files: Stamps = ()
        """What it needs of the cache, as that was at its start."""
        self._descriptors: list[int] = []
        theirs: list[int] = []
        try:
            for ours in (1, 0, 0):
                ends = os.pipe()
                self._descriptors.append(ends[ours])
                theirs.append(ends[1 - ours])
                os.set_blocking(ends[ours], False)
            # A session of its own, so that Ctrl-C in the terminal is not its crash.
            self._child = subprocess.Popen(
                command,
                stdin=theirs[0],
                stdout=theirs[1],
                stderr=theirs[2],
                cwd=folder or "/",
                env=environment,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except BaseException:
            self._close_descriptors()
            raise
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.stdin, self.stdout, self.stderr = self._descriptors
        self._group = self._child.pid

    def launch(self, tick: Callable[[], None]) -> None:
        try:
            self.await_gate(tick)
            self.open_gate()
        except BaseException:
            self.kill()
            raise

    def await_gate(self, tick: Callable[[], None]) -> None:
        """Wait for the shell at the end of the chain."""
        output = select.poll()
        output.register(self.stdout, select.POLLIN)
        deadline = monotonic() + _SETUP_SECONDS
        while not output.poll(_SETUP_POLL_MS):
            if monotonic() > deadline:
                raise SandboxError(f"The sandbox didn't start in {_SETUP_SECONDS} s.")
            tick()
        if not os.read(self.stdout, 1):
            complaint = "it was stopped"
            with suppress(BlockingIOError):
                complaint = os.read(self.stderr, KB).decode(errors="replace").strip() or complaint
            raise SandboxError(f"The sandbox didn't start: {printable(complaint)}")
        try:
            self._take_hold()
        except OSError as error:
            raise SandboxError(f"Can't watch a starting program: {error}.") from error

    def open_gate(self) -> None:
        """Let that shell run the program."""
        try:
            os.write(self.stdin, b"\n")
        except BrokenPipeError:
            raise SandboxError("The sandbox was stopped as it started.") from None

    @abstractmethod
    def _take_hold(self) -> None:
        """Do what must be done before the program's own code runs."""

    @abstractmethod
    def spare_bytes(self) -> int:
        """How far it is below its memory limit; negative once it is past it."""

    @abstractmethod
    def _kill_all(self) -> None: ...

    def usage(self) -> Usage:
        return read_usage(self._group)

    def exit_status(self) -> int | None:
        """None while it runs. As in a shell, 128 + N means signal N."""
        status = self._child.poll()
        return 128 - status if status is not None and status < 0 else status

    def was_ended_from_outside(self) -> bool:
        """True only when it is certain that the program didn't do it itself."""
        return False

    def suspend(self) -> None:
        self._signal(signal.SIGSTOP)
        self.suspended = True

    def resume(self) -> None:
        self._signal(signal.SIGCONT)
        self.suspended = False

    def close_input(self) -> None:
        self._close(self.stdin)

    def kill(self) -> None:
        """End all of it and free what we hold. Safe to repeat."""
        if self._descriptors:
            self._kill_all()
            self._child.wait()
            self._close_descriptors()

    def _signal(self, number: int) -> None:
        # This runs in every game, and `suppress` would cost as much as the call itself.
        try:  # noqa: SIM105
            os.killpg(self._group, number)
        except (ProcessLookupError, PermissionError):
            # macOS answers EPERM for a group that holds only zombies.
            pass

    def _close(self, descriptor: int) -> None:
        if descriptor in self._descriptors:
            self._descriptors.remove(descriptor)
            os.close(descriptor)

    def _close_descriptors(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())
