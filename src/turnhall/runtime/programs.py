"""Finds the programs that Turnhall runs, and fetches a missing one from conda-forge."""

import fcntl
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from turnhall.errors import Unreachable
from turnhall.runtime import folders

_FETCH_SECONDS = 300
# Written last, so that an interrupted fetch is never taken for a whole one.
_COMPLETE = ".complete"

_notices = logging.getLogger("turnhall.notices")


def installed_program(names: Sequence[str], conda_package: str) -> Path | None:
    """Return the first of `names` on PATH, or else a copy fetched earlier."""
    for name in names:
        if found := shutil.which(name):
            return Path(found).absolute()
    return _fetched(names, conda_package)


def find_program(names: Sequence[str], conda_package: str) -> Path:
    """Return an installed program, or fetch it into the user's cache. Raises `Unreachable`."""
    found = installed_program(names, conda_package)
    return found or fetch_program(names, conda_package, "is not on PATH")


def fetching_is_off() -> bool:
    return os.environ.get("TURNHALL_NO_FETCH", "") not in ("", "0")


def fetch_program(names: Sequence[str], conda_package: str, lack: str) -> Path:
    """Return conda-forge's build, whatever is on PATH. `lack` reads as "is not on PATH"."""
    if found := _fetched(names, conda_package):
        return found
    problem = f"{names[0]} {lack}"
    advice = f"Install {conda_package} with your system's package manager."
    if fetching_is_off():
        raise Unreachable(f"{problem}, and TURNHALL_NO_FETCH forbids fetching it. {advice}")
    prefix = _prefix(conda_package)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with open(prefix.with_name(f"{conda_package}.lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _fetched(names, conda_package):
                _notices.warning(f"{problem}: fetching it from {_channel()} into {prefix}.")
                _install_in_child(conda_package, prefix, lock.fileno())
    except (OSError, Unreachable) as error:
        raise Unreachable(
            f"{problem}, and fetching it from {_channel()} failed ({error}). {advice}"
        ) from error
    if found := _fetched(names, conda_package):
        return found
    raise Unreachable(f"{problem}, and {_channel()}'s {conda_package} doesn't hold it. {advice}")


def _channel() -> str:
    """A site with no way out names its own mirror."""
    return os.environ.get("TURNHALL_CONDA_CHANNEL") or "conda-forge"


def _prefix(conda_package: str) -> Path:
    return folders.cache_folder() / "programs" / conda_package


def _fetched(names: Sequence[str], conda_package: str) -> Path | None:
    prefix = _prefix(conda_package)
    if not (prefix / _COMPLETE).exists():
        return None
    return next((path for name in names if (path := prefix / "bin" / name).exists()), None)


def _install_in_child(conda_package: str, prefix: Path, lock_fd: int) -> None:
    """py-rattler starts threads, which a process that forks must not have, and can crash at exit.

    The child shares the lock, so it still holds if we are killed first.
    """
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, conda_package, str(prefix)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_FETCH_SECONDS,
            pass_fds=(lock_fd,),
            # A bot's unprivileged user must be able to run bubblewrap.
            umask=0o022,
        )
    except subprocess.TimeoutExpired:
        raise Unreachable(f"no end after {_FETCH_SECONDS} s") from None
    if not (prefix / _COMPLETE).exists():
        raise Unreachable(" ".join(child.stderr.split())[-300:] or f"status {child.returncode}")


async def _install(conda_package: str, prefix: Path) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        [_channel()],
        [conda_package],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    (prefix / _COMPLETE).touch()


def _main() -> None:
    import asyncio

    status = 0
    try:
        asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        status = 1
    os._exit(status)


if __name__ == "__main__":
    _main()
