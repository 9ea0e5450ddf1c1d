"""Reads Linux's /proc, where a process can vanish at any moment."""

import os

from turnhall.runtime.limits import KB


def read_proc(path: str) -> bytes:
    """Return nothing for a process that has just gone."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 16 * KB)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def list_proc(path: str) -> list[str]:
    """Return the folders of the processes or threads listed at `path`."""
    try:
        return [f"{path}/{name}" for name in os.listdir(path) if name.isdigit()]
    except OSError:
        return []
