"""Charges a program for the time that it computes or sleeps, and not for waiting for a core.

The charge is its processor time, plus the time in which none of its threads could run, and never
more than the wall time. Threads that wait for each other are not added up, so starting more of
them buys nothing.
"""

import random
from time import monotonic, thread_time

from turnhall_workers.sandbox.process import Process
from turnhall_workers.sandbox.usage import NO_USAGE, Usage, usage_by_clocks

# At random, so that a program can't arrange to look idle or busy just when it is looked at.
_LOOK_EVERY_SECONDS = (0.015, 0.045)
_MAX_WALL_FACTOR = 10
_MAX_WALL_EXTRA_SECONDS = 5.0
# A child's processor time comes in ticks of 10 ms, so a shorter wait may be only rounding.
_WAIT_WORTH_A_PROBE_SECONDS = 0.012
_PROBE_SECONDS = 0.02
_PROBE_STANDS_SECONDS = 0.3
_SHARE_OF_A_FREE_CORE = 0.8
# Times are given in whole milliseconds, so a shorter wait isn't worth reading /proc for.
_NEGLIGIBLE_SECONDS = 0.0004


class Stopwatch:
    """For one process. `start` it for each thing that is timed, then `look` when that is due."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._usage = NO_USAGE
        self._has_lost_children = False
        self._is_core_wanted = False
        self._probe_due = 0.0
        self.start(monotonic(), is_stale=False)

    def start(self, began: float, *, is_stale: bool) -> None:
        """With `is_stale`, the program has done other work since the last look."""
        self.cpu_seconds = 0.0
        self.charged_seconds = 0.0
        self.waited_seconds = 0.0
        self.is_runnable = True
        self.look_due = began + random.uniform(*_LOOK_EVERY_SECONDS)
        self._began = began
        self.is_stale = is_stale
        self._cpu_seconds = self._asleep_seconds = 0.0

    def is_overloaded(self, max_seconds: float) -> bool:
        """Whether it has been kept waiting for so long that timing it is to be given up."""
        return self.waited_seconds > _MAX_WALL_FACTOR * max_seconds + _MAX_WALL_EXTRA_SECONDS

    def look(self, seconds: float, *, is_done: bool = False, has_stalled: bool = False) -> None:
        """Charge for the time since the last look, of which `seconds` may be held against it.

        The rest is time that the caller lost. With `has_stalled`, the machine may have stood still.
        """
        before = self._usage
        usage = usage_by_clocks(before) if is_done and not self.is_stale else None
        if not usage or usage.cpu_seconds - before.cpu_seconds < seconds - _NEGLIGIBLE_SECONDS:
            usage = self._process.usage()
        now = monotonic()
        if usage.is_stopped:
            # A child that is forked just as its parent is suspended can miss being resumed.
            self._process.resume()
        cpu_seconds = max(0.0, usage.cpu_seconds - before.cpu_seconds)
        if self.is_stale or has_stalled:
            cpu_seconds = min(cpu_seconds, seconds)
        is_runnable = usage.is_runnable and not is_done
        runnable_seconds = self._runnable_seconds(before, usage, seconds, is_runnable)
        self._has_lost_children |= not before.processes.keys() <= usage.processes.keys()
        if self._has_lost_children and not self._is_wait_real(runnable_seconds - cpu_seconds):
            runnable_seconds = 0.0
        runnable_seconds = min(seconds, max(runnable_seconds, cpu_seconds))

        self._cpu_seconds += cpu_seconds
        self._asleep_seconds += seconds - runnable_seconds
        self.cpu_seconds = min(self._cpu_seconds, now - self._began)
        self.charged_seconds = min(self._cpu_seconds + self._asleep_seconds, now - self._began)
        self.waited_seconds += runnable_seconds - min(cpu_seconds, seconds)
        self._usage, self.is_runnable, self.is_stale = usage, is_runnable, False
        self.look_due = monotonic() + random.uniform(*_LOOK_EVERY_SECONDS)

    def _runnable_seconds(
        self, before: Usage, usage: Usage, seconds: float, is_runnable: bool
    ) -> float:
        """The kernel reports a wait only once it is over, and forgets it when its thread ends."""
        earlier, later = before.runnable_seconds, usage.runnable_seconds
        is_unknown = not later or not earlier.keys() <= later.keys()
        if self.is_runnable and (is_runnable or (is_unknown and before.is_runnable)):
            return seconds
        longest = max((total - earlier.get(key, 0) for key, total in later.items()), default=0.0)
        return min(longest, seconds)

    def _is_wait_real(self, waited_seconds: float) -> bool:
        """A child that nobody waits for leaves no trace of its processor time.

        A wait for such children looks like a wait for other programs. To tell the two apart, stop
        the program, and see whether anything else wants the core.
        """
        if waited_seconds > _WAIT_WORTH_A_PROBE_SECONDS and monotonic() >= self._probe_due:
            self._process.suspend()
            began, cpu_before = monotonic(), thread_time()
            while (took := monotonic() - began) < _PROBE_SECONDS:
                pass
            self._is_core_wanted = thread_time() - cpu_before < _SHARE_OF_A_FREE_CORE * took
            self._process.resume()
            self._began += took
            self._probe_due = monotonic() + _PROBE_STANDS_SECONDS
        return self._is_core_wanted
