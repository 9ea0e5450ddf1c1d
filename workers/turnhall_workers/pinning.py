"""Keeps a slot and its bots on one core, where waking each other costs about half as much."""

import contextlib
import os
import socket
import sys


def pin_to_free_core() -> socket.socket | None:
    """Return what marks the core as taken, for as long as it is open. None: left unpinned."""
    if sys.platform != "linux":
        return None
    mark = socket.socket(socket.AF_UNIX)
    for core in sorted(os.sched_getaffinity(0)):
        # An abstract name is seen by every worker of this machine, and goes with its process.
        with contextlib.suppress(OSError):
            mark.bind(f"\0turnhall-core-{core}")
            os.sched_setaffinity(0, {core})
            return mark
    mark.close()
    return None
