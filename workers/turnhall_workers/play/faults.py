"""Adds to a forfeit the hints and the end of the log that help its owner fix the bot."""

import fcntl
import re
import termios

from turnhall.bots.messages import CRASH, MEMORY, READY, TIMEOUT, quoted
from turnhall.files.names import printable
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.seats import Forfeit
from turnhall_workers.sandbox.usage import read_waits

STILL_COMPUTING = "It was still computing"
TOO_LATE = "It answered just too late."
NOT_READING = "It isn't reading its input."
ASLEEP = "It was asleep, or waiting for something other than its input."
IDLE = "It had read the message, and printed no answer."
READY_IN_LOG = 'Its "ready" went to the log.'
IS_IT_FLUSHED = "is its output flushed"  # untranslated
_BUSY_SHARE = 0.25
_TAIL_BYTES = 1500
_TAIL_LINES = 12
# What Python, C, C++, Java, Node, Rust and Go print when they are refused memory.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError(?!: unable to create)|Cannot allocate memory|bad_alloc|heap out of memory"
    r"|memory allocation of \d+ bytes failed|Array buffer allocation failed"
    r"|runtime: out of memory"
)
_REFUSED_SANITIZER = re.compile(rb"[A-Z][a-z]+Sanitizer(?= failed to allocate 0x\w{10})")
# These say what went wrong at their start, and can be far longer than the tail.
_REPORT = re.compile(
    rb"^(?:==\d+==ERROR: |Exception in thread \"main\" |panic: |fatal error: )", re.MULTILINE
)
# A stack trace can follow that message.
_SEARCHED_LOG_BYTES = 4096


def explained(fault: Forfeit, pipes: Pipes, awaited: str, time_ms: int) -> Forfeit:
    """`awaited` is what didn't come within `time_ms`: `answer` or `"ready"`."""
    cause, detail, log = fault.cause, fault.detail, pipes.log
    if cause == TIMEOUT:
        detail = f"no {awaited} in {time_ms} ms. {_timeout_hint(pipes, time_ms)}"
    elif cause == CRASH and (sanitizer := _REFUSED_SANITIZER.search(log)):
        detail += f" {sanitizer[0].decode()} can't start in the sandbox, as it reserves terabytes."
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
        return TOO_LATE
    if unread:
        return f"It printed {quoted(unread)} with no line break after it."
    # Between two of its children, a bot that computes all the time can be seen asleep.
    if pipes.cpu_ms >= time_ms * (_BUSY_SHARE if pipes.stopwatch.is_runnable else 0.9):
        return f"{STILL_COMPUTING}, after {pipes.cpu_ms} ms of processor time."
    if pipes.log.rstrip().rpartition(b"\n")[2] == READY and not pipes.has_printed:
        return READY_IN_LOG
    if pipes.unsent or _has_bytes_waiting(pipes.process.stdin):
        return NOT_READING
    waits = read_waits(pipes.process.usage().processes)
    # Only a bot that has gone back to reading can have left its answer in a buffer.
    if b"nanosleep" in waits or (waits and b"pipe_" not in waits):
        return IDLE if b"poll" in waits and b"nanosleep" not in waits else ASLEEP
    if not pipes.has_printed:
        return "It has never printed anything: is its output flushed?"
    return "It waits for more input. If it did answer, is its output flushed after every line?"


def _has_bytes_waiting(pipe: int) -> bool:
    try:
        return any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
    except OSError:
        return False


def _tail(log: bytes) -> str:
    lines = _lines(log[-_TAIL_BYTES:])[-_TAIL_LINES:]
    if reports := list(_REPORT.finditer(log)):
        first = _lines(log[reports[-1].start() :][: _TAIL_BYTES // 2])[: _TAIL_LINES // 2]
        if first[0] not in lines:
            lines = [*first, "[...]", *lines[-2:]]
    return printable("\n".join(lines))


def _lines(log: bytes) -> list[str]:
    return log.decode(errors="replace").rstrip().splitlines()
