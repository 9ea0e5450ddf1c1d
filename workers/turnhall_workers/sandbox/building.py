"""Runs a build step to its end, and brings what it made out of the sandbox."""

import errno
import os
import select
import shutil
import stat
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from turnhall.runtime.limits import KB, MB, limit
from turnhall_workers.sandbox import memory
from turnhall_workers.sandbox.chain import without_java_notice
from turnhall_workers.sandbox.process import KILLED, Process
from turnhall_workers.sandbox.program import SandboxError
from turnhall_workers.sandbox.stopwatch import Stopwatch

TOO_SLOW = "it ran for more than"
_POLL_MS = 20
_MAX_DEPTH = 100
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


class Finished(NamedTuple):
    status: int
    """0 is success. Past a limit it is `KILLED`, and the output's last line says which limit."""
    output: str
    """Standard output and standard error together, cut in the middle if they are long."""

    @property
    def passed_limit(self) -> str:
        """What it did to be stopped by us, if it was."""
        before, _, passed = self.output.rpartition("\n")[2].partition("Stopped: ")
        return passed if self.status == KILLED and not before else ""


class _PastLimit(Exception):
    pass


def room_for_build(folder: Path) -> int:
    """Return the bytes that a build's folder may reach: what it holds now, and one upload more."""
    sizes = (path.lstat().st_size + _PAGE_BYTES for path in folder.rglob("*"))
    return sum(sizes) + limit("unpacked_mb") * MB


class Build:
    """`workspace` is the descriptor of the sandbox's copy of `folder`, where there is one."""

    def __init__(self, process: Process, folder: Path | None, workspace: int | None) -> None:
        self._process = process
        self._folder = folder
        self._workspace = workspace
        self._half_bytes = limit("bot_log_kb") * KB // 2
        self._head = b""
        self._tail = b""
        self._left_out = False

    def run(self, seconds: float, tick: Callable[[], None]) -> Finished:
        try:
            try:
                status = self._wait(seconds, tick)
            finally:
                self._process.kill()
            if self._workspace is not None and self._folder is not None:
                self._check_room()
                if status == 0:
                    _copy_out(self._workspace, self._folder)
        except _PastLimit as passed:
            return Finished(KILLED, f"{self._output()}\nStopped: {passed}.".lstrip())
        return Finished(status, self._output())

    def _wait(self, seconds: float, tick: Callable[[], None]) -> int:
        process = self._process
        process.close_input()
        pipes = select.poll()
        for descriptor in (process.stdout, process.stderr):
            pipes.register(descriptor, select.POLLIN)
        stopwatch = Stopwatch(process)
        sampled_at = looked_at = monotonic()
        while True:
            status = process.exit_status()
            for descriptor, _ in pipes.poll(_POLL_MS if status is None else 0):
                if not self._read(descriptor):
                    pipes.unregister(descriptor)
            if status is not None:
                if process.was_ended_from_outside():
                    raise SandboxError("A build was ended from outside its sandbox.")
                return status
            now = monotonic()
            if now >= stopwatch.look_due:
                stopwatch.look(now - looked_at)
                looked_at = monotonic()
                if stopwatch.charged_seconds > seconds:
                    raise _PastLimit(f"{TOO_SLOW} {seconds:g} s")
                if stopwatch.is_overloaded(seconds):
                    raise SandboxError("This machine is too busy to time a build fairly.")
            if now - sampled_at >= _POLL_MS / 1000:
                sampled_at = now
                if process.spare_bytes() < 0:
                    raise _PastLimit(f"it used more than {process.limits.memory_mb} MB of memory")
                self._check_room()
                tick()

    def _check_room(self) -> None:
        if self._workspace is not None:
            usage = os.fstatvfs(self._workspace)
            room_bytes = usage.f_blocks * usage.f_frsize
            if memory.tmpfs_bytes(self._workspace) >= room_bytes:
                raise _too_much_written()

    def _read(self, descriptor: int) -> bool:
        try:
            data = os.read(descriptor, MB)
        except BlockingIOError:
            return True
        # Keep both ends: a compiler's first error and its summary matter most.
        free = self._half_bytes - len(self._head)
        self._head += data[:free]
        tail = self._tail + data[free:]
        self._left_out |= len(tail) > self._half_bytes
        self._tail = tail[-self._half_bytes :]
        return bool(data)

    def _output(self) -> str:
        output = self._head + (b"\n[...]\n" if self._left_out else b"") + self._tail
        return without_java_notice(output).decode(errors="replace")


def _too_much_written() -> _PastLimit:
    return _PastLimit(f"it wrote more than {limit('unpacked_mb')} MB")


def _copy_out(workspace: int, folder: Path) -> None:
    """Copy folders, plain files, and links that stay inside. Nothing is running any more."""
    source = Path(f"/proc/self/fd/{workspace}")
    usage = os.fstatvfs(workspace)
    links = []
    try:
        for name, mode in _list_workspace(source, usage.f_blocks * usage.f_frsize):
            target = folder / name
            if target.is_symlink() or target.is_file():
                target.unlink()
            elif target.is_dir() and not stat.S_ISDIR(mode):
                shutil.rmtree(target)
            if stat.S_ISDIR(mode):
                target.mkdir(exist_ok=True)
            elif stat.S_ISREG(mode):
                shutil.copyfile(source / name, target)
                target.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
            elif stat.S_ISLNK(mode):
                target.symlink_to((source / name).readlink())
                links.append(target)
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise _PastLimit("it made a path that is too long") from None
        raise SandboxError(f"Can't keep a build's files in {folder}: {error.strerror}.") from error
    finally:
        # One link can lead out through another, so they are judged only once all are there.
        inside = folder.resolve()
        for link in [link for link in links if not _leads_into(link, inside)]:
            link.unlink()


def _leads_into(link: Path, folder: Path) -> bool:
    try:
        return Path(os.path.realpath(link, strict=True)).is_relative_to(folder)
    except (OSError, RecursionError):
        return False


def _list_workspace(source: Path, max_bytes: int) -> list[tuple[Path, int]]:
    """Return each entry's relative path and mode, folders before what they hold."""
    entries = []
    max_entries = 2 * limit("upload_files")
    waiting = [Path()]
    source.chmod(0o700)
    while waiting:
        parent = waiting.pop()
        for name in (parent / child for child in os.listdir(source / parent)):
            facts = (source / name).lstat()
            entries.append((name, facts.st_mode))
            if stat.S_ISDIR(facts.st_mode):
                waiting.append(name)
                (source / name).chmod(0o700)
            elif stat.S_ISREG(facts.st_mode):
                (source / name).chmod(0o400)
                # A file with holes, or with many names, takes little room until it is copied.
                max_bytes -= facts.st_size
            if max_bytes < 0:
                raise _too_much_written()
            if len(entries) > max_entries:
                raise _PastLimit(f"it left more than {max_entries} files")
            if len(name.parts) > _MAX_DEPTH:
                raise _PastLimit(f"it made folders more than {_MAX_DEPTH} deep")
    return entries
