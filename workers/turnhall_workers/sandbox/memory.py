"""How much memory a program's processes hold, from Linux's /proc.

Pages of ordinary files don't count: the kernel can drop them, and bots share them.
"""

import os
import re
from collections.abc import Sequence
from time import sleep

from turnhall.runtime.limits import KB
from turnhall_workers.sandbox.proc import list_proc, read_proc

# The kernel's own cost for a file, which a tmpfs leaves out of its size.
_INODE_BYTES = KB
_LOOKS = 8
_LOOK_AGAIN_SECONDS = 0.002
_FIELD = re.compile(rb"^(RssAnon|RssShmem|VmSwap|VmPTE|Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)", re.M)


def tmpfs_bytes(descriptor: int) -> int:
    usage = os.fstatvfs(descriptor)
    files = usage.f_files - usage.f_ffree
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _INODE_BYTES


def spare_bytes(max_bytes: int, processes: Sequence[str], *, count_shared: bool) -> int:
    """Return at most what is left of `max_bytes`, and less than 0 only if it is truly passed.

    `processes` are folders in /proc. Shared pages are left out where /tmp is counted instead.
    """
    for _ in range(_LOOKS):
        statuses = dict(map(_status, processes))
        spare = max_bytes - _held_bytes(statuses, max_bytes, count_shared)
        sizes = [status[b"RssAnon"] for status in statuses.values() if b"RssAnon" in status]
        if spare >= 0 or sizes.count(max(sizes, default=0)) < 2:
            break
        # Between vfork and exec a child shows all its parent's memory as its own.
        sleep(_LOOK_AGAIN_SECONDS)
    return spare


def _held_bytes(statuses: dict[str, dict[bytes, int]], max_bytes: int, count_shared: bool) -> int:
    resident = (b"RssAnon", b"VmSwap", b"RssShmem")[: 2 + count_shared]
    page_tables = sum(status.get(b"VmPTE", 0) for status in statuses.values())
    rough = {
        folder: sum(status.get(name, 0) for name in resident) for folder, status in statuses.items()
    }
    if (held := page_tables + sum(rough.values())) <= max_bytes:
        return held
    # That counted a page once for each fork that shares it. Exact shares cost milliseconds.
    proportional = (b"Pss_Anon", b"SwapPss", b"Pss_Shmem")[: 2 + count_shared]
    held = page_tables
    for folder, rough_bytes in rough.items():
        if shares := _fields(f"{folder}/smaps_rollup"):
            held += sum(shares.get(name, 0) for name in proportional)
        elif _fields(f"{folder}/status"):
            held += rough_bytes
    return held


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
