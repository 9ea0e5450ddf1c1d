"""Finds out how a bot's process ended, and whether that was its own fault."""

import signal
from time import monotonic

from turnhall.bots.messages import CRASH
from turnhall_workers.play.seats import Forfeit, Killed, MatchContext, RunnerStalled
from turnhall_workers.play.streams import Streams
from turnhall_workers.sandbox.process import KILLED

_EXIT_SECONDS = 1.0
# SIGHUP, SIGINT, SIGKILL and SIGTERM, with which a whole service is stopped at once.
_STOP_STATUSES = (129, 130, 137, 143)
_STOP_SECONDS = 0.2


def exit_fault(streams: Streams, used_ms: int, context: MatchContext) -> Forfeit | RunnerStalled:
    """For a bot whose output has closed."""
    process = streams.process
    deadline = monotonic() + _EXIT_SECONDS
    while (status := process.exit_status()) is None and monotonic() < deadline:
        _wait(streams, 1, context)
    if status in _STOP_STATUSES:
        # If the worker got the same signal, `tick` will soon raise.
        deadline = monotonic() + _STOP_SECONDS
        while monotonic() < deadline:
            _wait(streams, 10, context)
    if process.was_ended_from_outside():
        return RunnerStalled("A bot's sandbox was ended from outside.")
    streams.collect(0)
    return (Killed if status == KILLED else Forfeit)(CRASH, _ending(status), used_ms)


def signal_name(status: int) -> str:
    """Empty unless the exit status stands for a signal."""
    try:
        return signal.Signals(status - 128).name
    except ValueError:
        return ""


def _wait(streams: Streams, wait_ms: int, context: MatchContext) -> None:
    # A child of the bot's may still be printing.
    streams.unread = streams.unread[: streams.line_bytes]
    streams.collect(wait_ms)
    if monotonic() >= context.tick_due:
        context.tick()


def _ending(status: int | None) -> str:
    if status is None:
        return "it closed its standard output."
    if signal_name(status):
        return f"it exited with status {status} ({signal_name(status)})."
    return f"it exited with status {status}."
