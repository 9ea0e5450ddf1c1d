"""A bot process's three standard streams, buffered so that no read or write ever blocks."""

import select
from contextlib import suppress
from os import read, write

from turnhall.runtime.limits import KB, limit
from turnhall_workers.sandbox import Process
from turnhall_workers.sandbox.chain import without_java_notice

_READ_BYTES = 64 * KB
_END_LOG_WAIT_MS = 5
_QUIET_ENDS = 2


class Streams:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.unread = b""
        """What it has printed and we have not yet taken as a line."""
        self.unsent = b""
        """What its full input pipe has not yet taken."""
        self.line_bytes = limit("bot_line_kb") * KB
        self._log = b""
        self._log_bytes = limit("bot_log_kb") * KB
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._poller = select.poll()
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)
        self._output_closed = False
        self._end_waits_left = _QUIET_ENDS

    def send(self, line: bytes) -> None:
        """Never blocks. What doesn't fit goes while we wait for the next answer."""
        waiting = self.unsent
        data = waiting + line
        try:
            written = write(self._stdin, data)
            if written == len(data) and not waiting:
                return
            self.unsent = data[written:]
        except BlockingIOError:
            self.unsent = data
        except BrokenPipeError:
            # What it did instead of reading shows on its other pipes.
            self.unsent = b""
        if self.unsent and not waiting:
            self._poller.register(self._stdin, select.POLLOUT)
        elif waiting and not self.unsent:
            self._poller.unregister(self._stdin)

    def send_last(self, line: bytes) -> None:
        """Send a match's last line, which has no answer to wait for.

        What the bot logs on reading it belongs to this match, so we wait a moment for that.
        We stop waiting for a bot that has logged nothing at the end of two matches in a row.
        """
        self.send(line)
        if self._end_waits_left or self._log:
            if self.process.suspended:
                self.process.resume()
            logged = self._await_log() if self._end_waits_left else self.collect(0)
            self._end_waits_left = _QUIET_ENDS if logged else max(0, self._end_waits_left - 1)
            if logged:
                self.collect(1)

    def _await_log(self) -> bool:
        """A bot that has gone back to sleep has said all that it will."""
        if self.collect(1):
            return True
        usage = self.process.usage()
        is_asleep = bool(usage.processes) and not usage.is_runnable
        return self.collect(0 if is_asleep else _END_LOG_WAIT_MS - 1)

    def collect(self, wait_ms: float) -> bool:
        """Take in what is ready, waiting up to `wait_ms` for it. Return whether it logged."""
        logged = False
        for descriptor, _ in self._poller.poll(wait_ms):
            if descriptor == self._stdin:
                self.send(b"")
                continue
            with suppress(BlockingIOError):
                data = read(descriptor, _READ_BYTES)
                if not data:
                    self._poller.unregister(descriptor)
                    self._output_closed |= descriptor == self._stdout
                elif descriptor == self._stdout:
                    self.unread += data
                else:
                    self._log = (self._log + data)[-self._log_bytes :]
                    logged = True
        return logged

    @property
    def is_spent(self) -> bool:
        """It has exited or stopped reading, and is of no use for another match."""
        return self._output_closed or bool(self.unsent)

    @property
    def log(self) -> bytes:
        return self._log and without_java_notice(self._log)

    def take_log(self) -> bytes:
        log, self._log = self.log, b""
        return log
