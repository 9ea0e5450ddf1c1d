"""Diagnoses a forfeit, and adds the hints and the end of the log that help to fix the bot."""

import fcntl
import re
import termios
from enum import Enum, auto
from typing import NamedTuple

from turnhall.bots.messages import CRASH, MEMORY, READY, TIMEOUT, quoted
from turnhall.files.names import printable
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.seats import Forfeit
from turnhall_workers.sandbox.usage import read_waits

_STILL_COMPUTING = "It was still computing"
# A bot counts as computing if it used this share of its time. It takes more if it is seen asleep,
# which a busy bot can be between two of its child processes.
_BUSY_SHARE, _BUSY_SHARE_IF_ASLEEP = 0.25, 0.9
_TAIL_BYTES = 1500
_TAIL_LINES = 12
# What Python, C, C++, Java, Node, Rust and Go print when they are refused memory.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError(?!: unable to create)|Cannot allocate memory|bad_alloc|heap out of memory"
    r"|memory allocation of \d+ bytes failed|Array buffer allocation failed"
    r"|runtime: out of memory"
)
_REFUSED_SANITIZER = re.compile(rb"[A-Z][a-z]+Sanitizer(?= failed to allocate 0x\w{10})")
# These reports say what went wrong at their start, and can be far longer than the tail.
_REPORT = re.compile(
    rb"^(?:==\d+==ERROR: |Exception in thread \"main\" |panic: |fatal error: )", re.MULTILINE
)
# A stack trace can follow the message about memory.
_SEARCHED_LOG_BYTES = 4096


class Silence(Enum):
    """What a bot was doing when its time ran out."""

    TOO_LATE = auto()
    NO_LINE_BREAK = auto()
    COMPUTING = auto()
    READY_IN_LOG = auto()
    NOT_READING = auto()
    IDLE = auto()
    ASLEEP = auto()
    NOT_FLUSHED = auto()


class Diagnosis(NamedTuple):
    """The facts behind a forfeit's detail, for code that must not depend on its wording."""

    cause: str
    """What went wrong, also where the forfeit's own cause is `no_start`."""
    is_starting: bool
    silence: Silence | None
    """Of a timeout."""
    exit_status: int | None
    """Of a crash, unless the bot only closed its output."""


def explain(
    fault: Forfeit, pipes: Pipes, time_ms: int, *, is_starting: bool
) -> tuple[Forfeit, Diagnosis]:
    """`time_ms` is what the bot had for its answer, or for "ready" if it `is_starting`."""
    cause, detail, log, silence = fault.cause, fault.detail, pipes.log, None
    if cause == TIMEOUT:
        awaited = '"ready"' if is_starting else "answer"
        silence, timeout_hint = _timeout_hint(pipes, time_ms)
        detail = f"no {awaited} in {time_ms} ms. {timeout_hint}"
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
    status = pipes.process.exit_status() if cause == CRASH else None
    return type(fault)(cause, detail, fault.time_ms), Diagnosis(cause, is_starting, silence, status)


def _timeout_hint(pipes: Pipes, time_ms: int) -> tuple[Silence, str]:
    unread = pipes.unread.lstrip()
    if b"\n" in unread:
        return Silence.TOO_LATE, "It answered just too late."
    if unread:
        return Silence.NO_LINE_BREAK, f"It printed {quoted(unread)} with no line break after it."
    busy_share = _BUSY_SHARE if pipes.stopwatch.is_runnable else _BUSY_SHARE_IF_ASLEEP
    if pipes.cpu_ms >= time_ms * busy_share:
        return Silence.COMPUTING, f"{_STILL_COMPUTING}, after {pipes.cpu_ms} ms of processor time."
    if pipes.log.rstrip().rpartition(b"\n")[2] == READY and not pipes.has_printed:
        return Silence.READY_IN_LOG, 'Its "ready" went to the log.'
    if pipes.unsent or _has_bytes_waiting(pipes.process.stdin):
        return Silence.NOT_READING, "It isn't reading its input."
    waits = read_waits(pipes.process.usage().processes)
    # Only a bot that has gone back to reading can have left its answer in a buffer.
    if b"nanosleep" in waits or (waits and b"pipe_" not in waits):
        if b"poll" in waits and b"nanosleep" not in waits:
            return Silence.IDLE, "It had read the message, and printed no answer."
        return Silence.ASLEEP, "It was asleep, or waiting for something other than its input."
    if not pipes.has_printed:
        return Silence.NOT_FLUSHED, "It has never printed anything: is its output flushed?"
    hint = "It waits for more input. If it did answer, is its output flushed after every line?"
    return Silence.NOT_FLUSHED, hint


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
