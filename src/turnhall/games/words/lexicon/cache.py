"""Where compiled lexicons are kept. Readers check what they find, and writers are atomic."""

import os
from contextlib import suppress
from pathlib import Path

from turnhall.gamekit import InputError, cache_folder


def cached_path(name: str) -> Path:
    return cache_folder() / "lexicons" / name


def read_cached(name: str) -> bytes:
    """The file's bytes, or none if it isn't there."""
    try:
        return cached_path(name).read_bytes()
    except OSError:
        return b""


def write_cached(name: str, content: bytes) -> Path:
    """Replace the file in one step, so that another process sees all of it or none."""
    path = cached_path(name)
    draft = path.with_name(f".{name}.{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        # A sandboxed bot may run as another user.
        draft.chmod(0o644)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise InputError(
            f"can't write the lexicon to {path.parent}: {error.strerror}."
            " Set TURNHALL_CACHE to a folder that you can write to."
        ) from None
    return path


def try_to_cache(name: str, content: bytes) -> None:
    """For a file that only saves time: the rules work on a read-only or full disk too."""
    with suppress(InputError):
        write_cached(name, content)
