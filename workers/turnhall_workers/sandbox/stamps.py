"""Notices that files which a program needs have been removed or replaced, as by a cleaner."""

import os
from collections.abc import Iterable
from pathlib import Path

Stamps = tuple[tuple[str, int], ...]
"""Paths, each with the time of its last change in nanoseconds, or with 0 if it need only exist."""

_MISSING = -1


def stamp(paths: Iterable[Path | str], *, may_change: bool = False) -> Stamps:
    return tuple((str(path), 0 if may_change else _changed_ns(path)) for path in paths)


def files_in(folder: Path) -> list[str]:
    """Links too, which are not followed."""
    return [
        os.path.join(parent, name)
        for parent, folders, names in os.walk(folder)
        for name in (*names, *(name for name in folders if Path(parent, name).is_symlink()))
    ]


def are_intact(stamps: Stamps) -> bool:
    return all(
        (found := _changed_ns(path)) != _MISSING and changed_ns in (0, found)
        for path, changed_ns in stamps
    )


def _changed_ns(path: Path | str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return _MISSING
