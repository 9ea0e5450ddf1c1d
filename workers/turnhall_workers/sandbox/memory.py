"""How much memory a program's processes hold, from Linux's /proc.

Pages of ordinary files don't count: the kernel can drop them, and bots share them.
"""

import os
import re
from collections.abc import Iterable

from turnhall.limits import KB

# The kernel's own cost for a file, which a tmpfs leaves out of its size.
_INODE_BYTES = KB
_FIELD = re.compile(rb"^(RssAnon|RssShmem|VmSwap|VmPTE|Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)", re.M)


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


def tmpfs_bytes(descriptor: int) -> int:
    usage = os.fstatvfs(descriptor)
    files = usage.f_files - usage.f_ffree
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _INODE_BYTES


def holds_more_than(most_bytes: int, processes: Iterable[str], *, count_shared: bool) -> bool:
    """`processes` are folders in /proc. Shared pages are left out where /tmp is counted instead."""
    statuses = dict(map(_status, processes))
    resident = (b"RssAnon", b"VmSwap", b"RssShmem")[: 2 + count_shared]
    page_tables = sum(status.get(b"VmPTE", 0) for status in statuses.values())
    rough = {
        folder: sum(status.get(name, 0) for name in resident) for folder, status in statuses.items()
    }
    if page_tables + sum(rough.values()) <= most_bytes:
        return False
    # That counted a page once for each fork that shares it. Exact shares cost milliseconds.
    proportional = (b"Pss_Anon", b"SwapPss", b"Pss_Shmem")[: 2 + count_shared]
    exact = 0
    for folder, rough_bytes in rough.items():
        if shares := _fields(f"{folder}/smaps_rollup"):
            exact += sum(shares.get(name, 0) for name in proportional)
        elif _fields(f"{folder}/status"):
            exact += rough_bytes
    return page_tables + exact > most_bytes


def _fields(path: str) -> dict[bytes, int]:
    return {name: int(size_kb) * KB for name, size_kb in _FIELD.findall(read_proc(path))}


def _status(process: str) -> tuple[str, dict[bytes, int]]:
    if fields := _fields(f"{process}/status"):
        return process, fields
    # Once a process's first thread has exited, only the others show its memory.
    for thread in list_proc(f"{process}/task"):
        if fields := _fields(f"{thread}/status"):
            return thread, fields
    return process, {}
