"""Which of the host's files a sandboxed program sees, and where."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import turnhall
from turnhall.runtime import folders
from turnhall_workers.sandbox.program import Program, SandboxError

BOT_FOLDER = Path("/bot")
FILES_FOLDER = Path("/files")

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
# What the loader and Java need of /etc.
_SYSTEM_SETTINGS = ("ld.so.cache", "alternatives", "java*", "crypto-policies")
# Under /usr, but where people keep checkouts, settings and services' data.
_NOT_RUNTIME = ("/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var")


class Mount(NamedTuple):
    """`own` is the bot's folder or a ruleset's file; `mask` covers a folder with an empty one."""

    kind: Literal["runtime", "own", "link", "mask"]
    source: Path
    target: Path


def private_folders() -> list[Path]:
    """Folders that hold tokens, deals or other people's bots, wherever this user keeps them."""
    return [folders.data_folder(), folders.config_folder(), folders.cache_folder()]


def plan_mounts(
    program: Program, files: Mapping[str, Path], private: Iterable[Path], folder_at: Path
) -> list[Mount]:
    """Return the mounts in the order to make them: outer ones first."""
    # Path's own tests raise for what this user can't reach, as under systemd's ProtectHome.
    secrets = frozenset(path.resolve() for path in private if os.path.isdir(path))
    hidden = secrets.union(_real_paths(_unwanted()).values())
    runtime = _real_paths([*_system_paths(os.stat("/etc").st_mtime_ns), *program.runtime])

    mounts = list(_runtime_mounts(tuple(runtime.items()), hidden))
    if program.folder is not None:
        mounts.append(Mount("own", program.folder.resolve(), folder_at))
    mounts += [Mount("own", path.resolve(), FILES_FOLDER / name) for name, path in files.items()]

    masks = []
    for kind, source, target in mounts:
        if kind == "link":
            continue
        if source in secrets:
            raise SandboxError(
                f"{program.name} needs {source}, which is also where Turnhall keeps private data."
                " Give that data a folder of its own."
            )
        inside = os.path.join(source, "")
        masks += [
            Mount("mask", path, target / path.relative_to(source))
            for path in hidden
            if path != source and str(path).startswith(inside)
        ]
    # The sort is stable, so a folder that is asked for by name goes over its own mask.
    return sorted([*masks, *mounts], key=lambda mount: len(mount.target.parts))


def _real_paths(paths: Iterable[Path]) -> dict[Path, Path]:
    """Of those that exist, and that this user can reach."""
    found = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            if not _is_at(_resolved(path, status.st_ctime_ns), status):
                _resolved.cache_clear()
            found[path] = _resolved(path, status.st_ctime_ns)
    return found


@lru_cache(maxsize=1024)
def _resolved(path: Path, _changed_ns: int) -> Path:
    """Following links at every start would take a millisecond or two."""
    return path.resolve()


def _is_at(path: Path, status: os.stat_result) -> bool:
    """Moving a folder further up changes nothing in a file's own status."""
    try:
        return os.path.samestat(os.lstat(path), status)
    except OSError:
        return False


@cache
def _unwanted() -> list[Path]:
    checkout = Path(turnhall.__file__).parents[2]
    folders = [*map(Path, _NOT_RUNTIME)]
    return [*folders, checkout] if (checkout / "pyproject.toml").is_file() else folders


@lru_cache(maxsize=1)
def _system_paths(_settings_changed_ns: int) -> list[Path]:
    settings = [path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern)]
    return [*(Path("/", name) for name in _SYSTEM), *settings]


@lru_cache(maxsize=64)
def _runtime_mounts(paths: tuple[tuple[Path, Path], ...], hidden: frozenset[Path]) -> list[Mount]:
    """Mount each real folder once, and link to it from the name by which it was asked for."""
    real_paths = {Path(os.path.abspath(path)): real for path, real in paths}
    mounts: list[Mount] = []

    def is_visible(path: Path) -> bool:
        targets = {mount.target for mount in mounts}
        for folder in (path, *path.parents):
            if folder in targets or folder in hidden:
                return folder in targets
        return False

    for real in sorted(set(real_paths.values())):
        if not is_visible(real):
            mounts.append(Mount("runtime", real, real))
    for path, real in sorted(real_paths.items()):
        if path != real and not is_visible(path):
            mounts.append(Mount("link", real, path))
    return mounts
