"""Adds to a forfeit the hints and the end of the log that help its owner fix the bot."""

import re

from turnhall.bots.messages import CRASH, MEMORY, TIMEOUT, quoted
from turnhall.files.names import printable
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.seats import Forfeit

STILL_COMPUTING = "It was still computing"
_BUSY_SHARE = 0.25
_TAIL_BYTES = 1500
_TAIL_LINES = 12
# What Python, C, C++, Java, Node and Rust print when they are refused memory.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError(?!: unable to create)|Cannot allocate memory|bad_alloc|heap out of memory"
    r"|memory allocation of \d+ bytes failed|Array buffer allocation failed"
)
# A stack trace can follow that message.
_SEARCHED_LOG_BYTES = 4096


def explained(fault: Forfeit, pipes: Pipes, awaited: str, time_ms: int) -> Forfeit:
    """`awaited` is what didn't come within `time_ms`: `answer` or `"ready"`."""
    cause, detail, log = fault.cause, fault.detail, pipes.log
    if cause == TIMEOUT:
        detail = f"no {awaited} in {time_ms} ms. {_timeout_hint(pipes, time_ms)}"
    elif cause == CRASH and _OUT_OF_MEMORY.search(log[-_SEARCHED_LOG_BYTES:].decode("latin-1")):
        cause = MEMORY
        detail = (
            f"it was refused memory, and {detail} The limit is"
            f" {pipes.process.limits.memory_mb} MB, and shared memory must be a file in /tmp."
        )
    if tail := _tail(log):
        detail += f" Its log ends:\n{tail}"
    return type(fault)(cause, detail, fault.time_ms)


def _timeout_hint(pipes: Pipes, time_ms: int) -> str:
    unread = pipes.unread.lstrip()
    if b"\n" in unread:
        return "It answered just too late."
    if unread:
        return f"It printed {quoted(unread)} with no line break after it."
    # Between two of its children, a bot that computes all the time can be seen asleep.
    if pipes.cpu_ms >= time_ms * (_BUSY_SHARE if pipes.stopwatch.is_runnable else 0.9):
        return f"{STILL_COMPUTING}, after {pipes.cpu_ms} ms of processor time."
    if pipes.unsent:
        return "It isn't reading its input."
    if not pipes.has_printed:
        return "It has never printed anything: is its output flushed?"
    return "It was asleep, or waiting. If it did answer, is its output flushed after every line?"


def _tail(log: bytes) -> str:
    lines = log[-_TAIL_BYTES:].decode(errors="replace").rstrip().splitlines()
    return printable("\n".join(lines[-_TAIL_LINES:]))
