"""What a program's processes have had of the processor, from Linux's /proc."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from turnhall_workers.sandbox.proc import list_proc, read_proc

_TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
# Fields of /proc/PID/stat, counted from the one after the name.
_STATE, _REAPED_USER, _REAPED_SYSTEM, _NICE, _POLICY = 0, 13, 14, 16, 38
_SCHED_IDLE = b"5"


class Usage(NamedTuple):
    """Its times are totals since each thread or process began."""

    cpu_seconds: float
    """Of threads that have ended too, and of children that were waited for."""
    processes: dict[int, float]
    """Each one's own processor time."""
    runnable_seconds: dict[str, float]
    """By thread, on a core or waiting for one. Empty where the kernel keeps no such count."""
    is_runnable: bool
    """Some thread is on a core or waiting for one."""
    is_stopped: bool
    """Some thread is."""


NO_USAGE = Usage(0.0, {}, {}, False, False)


def read_usage(*roots: int) -> Usage:
    """Of these processes and all below them. Without /proc, a program seems always asleep.

    A thread that has lowered its own priority waits by choice, so it never counts as runnable.
    """
    cpu_seconds, runnable_seconds, is_runnable, is_stopped = 0.0, {}, False, False
    own_nice = os.getpriority(os.PRIO_PROCESS, 0)
    processes: dict[int, float] = {}
    waiting = list(roots)
    while waiting:
        pid = waiting.pop()
        for thread in [] if pid in processes else list_proc(f"/proc/{pid}/task"):
            stat = read_proc(f"{thread}/stat").rpartition(b")")[2].split()
            if not stat:
                continue
            if pid not in processes:
                processes[pid] = _cpu_seconds(pid)
                reaped_ticks = int(stat[_REAPED_USER]) + int(stat[_REAPED_SYSTEM])
                cpu_seconds += processes[pid] + reaped_ticks * _TICK_SECONDS
            waiting += map(int, read_proc(f"{thread}/children").split())
            is_stopped |= stat[_STATE] == b"T"
            if int(stat[_NICE]) <= own_nice and stat[_POLICY] != _SCHED_IDLE:
                is_runnable |= stat[_STATE] == b"R"
                if total_ns := sum(map(int, read_proc(f"{thread}/schedstat").split()[:2])):
                    runnable_seconds[thread] = total_ns / 1e9
    return Usage(cpu_seconds, processes, runnable_seconds, is_runnable, is_stopped)


def usage_by_clocks(before: Usage) -> Usage | None:
    """Without /proc, for processes of one thread. It misses their waits and new children."""
    if len(before.runnable_seconds) != len(before.processes):
        return None
    cpu_seconds, processes, runnable_seconds = before.cpu_seconds, {}, {}
    for pid, earlier in before.processes.items():
        processes[pid], thread = _cpu_seconds(pid), f"/proc/{pid}/task/{pid}"
        if processes[pid] < earlier or thread not in before.runnable_seconds:
            return None
        cpu_seconds += processes[pid] - earlier
        runnable_seconds[thread] = before.runnable_seconds[thread] + processes[pid] - earlier
    return Usage(cpu_seconds, processes, runnable_seconds, False, False)


def read_waits(processes: Iterable[int]) -> bytes:
    """The kernel's functions in which their threads sleep. Empty where it doesn't tell."""
    threads = (thread for pid in processes for thread in list_proc(f"/proc/{pid}/task"))
    waits = (read_proc(f"{thread}/wchan") for thread in threads)
    return b" ".join(wait for wait in waits if wait not in (b"", b"0"))


def _cpu_seconds(pid: int) -> float:
    """By the clock that clock_getcpuclockid(3) names. /proc counts only whole ticks of 10 ms."""
    try:
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0.0
