"""Lines to and from one bot process, against a stopwatch.

A quick move costs three system calls: write, poll, read. Only when an answer takes longer does
the runner suspend the other seats, and wake to call `tick` and look at the bot's memory and at
its share of the processor.
"""

import select
from os import read
from time import monotonic

from turnhall.bots.messages import BAD_OUTPUT, MEMORY, TIMEOUT, quoted
from turnhall.runtime.limits import KB, MB
from turnhall_workers.play.exits import exit_fault
from turnhall_workers.play.seats import (
    Forfeit,
    MatchContext,
    Overloaded,
    RunnerStalled,
    Seat,
)
from turnhall_workers.play.streams import Streams
from turnhall_workers.sandbox import Process
from turnhall_workers.sandbox.stopwatch import Stopwatch

# An answer this quick is charged its wall time, and the other bots are not suspended for it.
_QUICK_MS = 2
_QUICK_SECONDS = _QUICK_MS / 1000
# An answer this quick rounds to 0 ms.
_NO_TIME_SECONDS = 0.0005
# Small enough for Python's own allocator, and shorter than any limit on a line.
_QUICK_BYTES = 448
# A wait that overruns by more than this was not the scheduler's ordinary delay.
_LATE_SECONDS = 0.02
# And by more than this, the whole machine may have stood still, the bot included.
_STALL_SECONDS = 0.5
_MAX_STALLS = 10
# Memory is next sampled at the earliest moment when the bot could have reached its limit.
_FASTEST_GROWTH_BYTES_A_SECOND = 3000 * MB
_SLOWEST_SAMPLE_SECONDS = 0.2
# The pool needs a bot's size as it is left. It is measured if the bot has run for this share of
# the time between samples: a millisecond, in which it can take a few megabytes at most.
_UNMEASURED_SHARE = 0.05


class Pipes(Streams):
    """Faults raise a `Forfeit` that gives only the bare fact; the seat adds the explanation.

    It is a subclass, and doesn't hold a `Streams`, to spare each move the further lookups.
    """

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.stopwatch = Stopwatch(process)
        self.cpu_ms = 0
        """Of the last exchange, or 0 if that was too quick to measure."""
        self.held_bytes = 0
        """Its memory, at the last sample."""
        self.has_printed = False
        self._answer_alone = [(self._stdout, select.POLLIN)]
        """What a poll gives when there is output, and nothing else to attend to."""
        self._was_slow = self._was_quick = False
        self._sample_due = self._pooled_at = self._unmeasured_seconds = 0.0

    def exchange(
        self, line: bytes, max_ms: int, context: MatchContext, seat: Seat, ending: bytes = b""
    ) -> tuple[bytes, int]:
        """Send a line. Return the answer and the milliseconds charged for it.

        Lines that are blank, or don't have the given `ending`, are passed over.
        """
        if self._was_slow:
            context.suspend_others(seat)
            began = monotonic()
            self.stopwatch.start(began, is_stale=False)
            next_due = min(context.tick_due, self._sample_due, self.stopwatch.look_due)
            wait_ms = max(0, min(1000 * (next_due - began), max_ms))
        else:
            began, wait_ms = monotonic(), _QUICK_MS
        self.send(line)
        if self.process.suspended:
            self.process.resume()
        if not self.unread and self._poller.poll(wait_ms) == self._answer_alone:
            try:
                data = read(self._stdout, _QUICK_BYTES)
            except BlockingIOError:
                data = b""
            answer, line_break, self.unread = data.partition(b"\n")
            now = monotonic()
            answer, took = answer.strip(), now - began
            if line_break and answer and (not ending or answer.endswith(ending)):
                # A late answer from a quick bot, already there when we wake, was probably held up
                # by whatever held us up. It is charged as a quick one, but not twice in a row.
                is_quick = took < _QUICK_SECONDS
                if is_quick or self._was_quick:
                    self.has_printed, self._was_slow, self._was_quick = True, False, is_quick
                    self.cpu_ms = 0
                    if took < _NO_TIME_SECONDS and now < self._sample_due:
                        return answer, 0
                    return answer, self._charge(took if is_quick else _QUICK_SECONDS, now)
            self.unread = data
        self._was_quick = False
        if not self._was_slow:
            self.stopwatch.start(began, is_stale=True)
        return self._await_line(began, wait_ms / 1000, max_ms / 1000, context, seat, ending)

    def enter_pool(self) -> None:
        if self._unmeasured_seconds > _UNMEASURED_SHARE * self.process.sample_seconds:
            self._measure()
        self._pooled_at = monotonic()

    def leave_pool(self) -> None:
        # If it has stood still, its memory can't have grown.
        if self.process.suspended:
            self._sample_due += monotonic() - self._pooled_at

    def _await_line(
        self,
        began: float,
        waited: float,
        max_seconds: float,
        context: MatchContext,
        seat: Seat,
        ending: bytes,
    ) -> tuple[bytes, int]:
        """Count the time wait by wait, so that a stall of ours is seen and left out."""
        stopwatch = self.stopwatch
        # The time since the stopwatch's last look, of which it may yet excuse some.
        unseen, stalls, counted_to = 0.0, 0, began
        others_suspended, last_look = self._was_slow, False
        self.cpu_ms = 0
        while True:
            answer = self._take_line(ending, stopwatch.charged_seconds + unseen)
            now = monotonic()
            overrun = now - counted_to - waited
            has_stalled = overrun > _STALL_SECONDS
            if overrun <= _LATE_SECONDS:
                unseen += now - counted_to
            elif has_stalled:
                stalls += 1
            elif answer is None:
                unseen += waited
            counted_to = now
            is_done, is_slow = answer is not None, now - began > _QUICK_SECONDS
            if is_slow and (
                is_done
                or stopwatch.is_stale
                or has_stalled
                or now >= stopwatch.look_due
                or stopwatch.charged_seconds + unseen >= max_seconds
            ):
                stopwatch.look(unseen, is_done=is_done, has_stalled=has_stalled)
                self.cpu_ms = round(stopwatch.cpu_seconds * 1000)
                unseen, counted_to = 0.0, monotonic()
            charged = stopwatch.charged_seconds + unseen
            if answer is not None:
                self._was_slow = is_slow
                context.charged_seconds += charged
                context.waited_seconds += stopwatch.waited_seconds
                # An answer that was there at the last look is in time.
                return answer, self._charge(min(charged, max_seconds), now)
            used_ms = round(charged * 1000)
            if stalls > _MAX_STALLS:
                raise RunnerStalled("The worker keeps stalling, so it can't time a move fairly.")
            if stopwatch.is_overloaded(max_seconds):
                raise Overloaded(
                    f"This machine is too busy to time a bot fairly: it waited"
                    f" {stopwatch.waited_seconds:.0f} s for a core that other programs held."
                )
            if self._output_closed:
                raise exit_fault(self, used_ms, context)
            if last_look:
                raise Forfeit(TIMEOUT, "", used_ms)
            if is_slow and not others_suspended:
                context.suspend_others(seat)
                others_suspended = True
            if now >= self._sample_due:
                self._sample(used_ms)
                # A child of its own may be holding its pipes open.
                self._output_closed = self.process.exit_status() is not None
            if now >= context.tick_due:
                context.tick()
                counted_to = now = monotonic()
            # With no time left, read once more before calling a timeout.
            last_look = charged >= max_seconds
            next_due = min(context.tick_due, self._sample_due, stopwatch.look_due)
            waited = min(max_seconds - charged, next_due - now)
            waited = max(0.0, waited if others_suspended else min(waited, _QUICK_SECONDS))
            self.collect(0 if self._output_closed else waited * 1000)

    def _charge(self, seconds: float, now: float) -> int:
        """Return an answer's time in milliseconds, after sampling memory if that is due."""
        used_ms = round(seconds * 1000)
        self._unmeasured_seconds += seconds
        # Sampling now is cheaper than waking up for it during the bot's next move.
        if now + 2 * seconds >= self._sample_due or seconds > self.process.sample_seconds:
            self._sample(used_ms)
        return used_ms

    def _take_line(self, ending: bytes, charged: float) -> bytes | None:
        while self.unread:
            self.has_printed = True
            line, line_break, rest = self.unread.lstrip().partition(b"\n")
            if len(line.removesuffix(b"\r")) > self.line_bytes:
                fact = f"it printed a line of over {self.line_bytes // KB} KB: {quoted(line)}."
                raise Forfeit(BAD_OUTPUT, fact, round(charged * 1000))
            self.unread = rest if line_break else line
            if not line_break:
                break
            if (line := line.rstrip()).endswith(ending):
                return line
        return None

    def _measure(self) -> int:
        """Return how far it is below its memory limit."""
        spare_bytes = self.process.spare_bytes()
        self.held_bytes = self.process.limits.memory_mb * MB - spare_bytes
        self._unmeasured_seconds = 0.0
        return spare_bytes

    def _sample(self, used_ms: int) -> None:
        process, spare_bytes = self.process, self._measure()
        if spare_bytes < 0:
            fact = f"it used more than {process.limits.memory_mb} MB of memory."
            raise Forfeit(MEMORY, fact, used_ms)
        safe_seconds = min(spare_bytes / _FASTEST_GROWTH_BYTES_A_SECOND, _SLOWEST_SAMPLE_SECONDS)
        self._sample_due = monotonic() + max(safe_seconds, process.sample_seconds)
