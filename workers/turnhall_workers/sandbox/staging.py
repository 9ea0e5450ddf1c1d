"""Runs the sandbox as an unprivileged user when we are root, whom the process limit doesn't bind.

That user can't reach an interpreter under root's home, so whatever it needs is first bound to a
reachable place, in a mount namespace that nobody else sees. We make those system calls ourselves,
since running mount(8) for each would cost more than the rest of the sandbox.
"""

import ctypes
import os
import shlex
import shutil
import stat
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from turnhall_workers.sandbox.mounts import Mount
from turnhall_workers.sandbox.program import SandboxError

T = TypeVar("T")

NOBODY = 65534
STEP_DOWN = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
# Exists on every Linux and holds nothing that a bot is given, so it can be covered.
_STAGE = Path("/sys")
_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000


class StagingArea:
    """Collects the paths to be made reachable, then starts a process that can reach them."""

    def __init__(self) -> None:
        self._steps: list[Callable[[], None]] = []

    def mounts(self, planned: list[Mount]) -> list[Mount]:
        """Return the same mounts, from sources that the unprivileged user can read."""
        staged = []
        for mount in planned:
            kind, source, target = mount
            if kind in ("link", "mask"):
                staged.append(mount)
            elif kind == "own" and not _is_public_throughout(source):
                staged.append(Mount(kind, self._stage(_copy, source), target))
            elif _is_public(source):
                staged.append(Mount(kind, self.reach(source), target))
            else:
                staged += self._entries_of_private(mount)
        return staged

    def reach(self, path: Path) -> Path:
        folder = str(path)
        while folder != "/":
            folder = os.path.dirname(folder)
            if not os.stat(folder).st_mode & stat.S_IXOTH:
                return self._stage(_bind, path)
        return path

    def run(self, start: Callable[[], T]) -> T:
        """Call `start` where the staged paths are to be seen. Its child keeps that view."""
        if not self._steps:
            return start()
        return (
            _staging_thread(os.getpid()).submit(self._run, start, os.sched_getaffinity(0)).result()
        )

    def _run(self, start: Callable[[], T], cores: set[int]) -> T:
        os.sched_setaffinity(0, cores)
        usual = os.open("/proc/thread-self/ns/mnt", os.O_RDONLY)
        try:
            _call("unshare", _CLONE_NEWNS)
            try:
                os.umask(0o022)
                _mount("none", "/", _MS_REC | _MS_PRIVATE)
                _mount("stage", _STAGE, 0, b"tmpfs", b"mode=755")
                for step in self._steps:
                    step()
                return start()
            finally:
                _call("setns", usual, _CLONE_NEWNS)
        finally:
            os.close(usual)

    def _stage(self, place_it: Callable[[Path, Path], None], path: Path) -> Path:
        place = _STAGE / str(len(self._steps))
        self._steps.append(partial(place_it, path, place))
        return place

    def _entries_of_private(self, mount: Mount) -> list[Mount]:
        """A virtual environment made in `mktemp -d` is private only at its top."""
        entries = sorted(mount.source.iterdir()) if mount.source.is_dir() else []
        public = [entry for entry in entries if entry.is_symlink() or _is_public(entry)]
        if not mount.source.is_dir() or (public != entries and all(map(Path.is_symlink, public))):
            raise SandboxError(
                f"Bots need {mount.source}, which only root may read, and they don't run as root."
                f" Run: chmod -R a+rX {shlex.quote(str(mount.source))}"
            )
        return [
            Mount("link", entry.readlink(), mount.target / entry.name)
            if entry.is_symlink()
            else Mount("runtime", self.reach(entry), mount.target / entry.name)
            for entry in public
        ]


def _is_public(path: Path | str) -> bool:
    """Whether anyone may read and run it as its owner may."""
    mode = os.lstat(path).st_mode
    needed = stat.S_IROTH | (stat.S_IXOTH if mode & stat.S_IXUSR else 0)
    return mode & needed == needed


def _is_public_throughout(path: Path) -> bool:
    return _is_public(path) and all(
        _is_public(os.path.join(folder, name))
        for folder, subfolders, names in os.walk(path)
        for name in (*subfolders, *names)
    )


@cache
def _staging_thread(pid: int) -> ThreadPoolExecutor:
    """One for each process, which lasts: a sandbox dies with the thread that started it.

    Changing its namespace gives a thread a working folder and a umask of its own, for good.
    """
    return ThreadPoolExecutor(1, "staging")


def _bind(source: Path, place: Path) -> None:
    (place.mkdir if source.is_dir() else place.touch)()
    _mount(source, place, _MS_BIND | _MS_REC)


def _copy(source: Path, place: Path) -> None:
    """One that anybody may read."""
    if source.is_dir():
        shutil.copytree(source, place, symlinks=True)
    else:
        shutil.copy2(source, place)
    for path in (place, *place.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)


def _mount(
    source: Path | str, target: Path | str, flags: int, kind: bytes = b"", options: bytes = b""
) -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), options)


def _call(name: str, *arguments: object) -> None:
    if getattr(_libc(), name)(*arguments):
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
