"""Keeps bot processes between matches, since starting one costs as much as dozens of games."""

from collections.abc import Callable, Hashable
from time import monotonic, sleep
from typing import NamedTuple, Self

import msgspec

from turnhall.bots.messages import NO_START
from turnhall.gamekit import Ruleset
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.seats import Forfeit
from turnhall_workers.sandbox import Limits, Program, Sandbox

_IDLE_PROCESSES = 16
# A start or two may fail by accident. A bot that fails this many in a row is not waited for.
_START_TRIES = 3
# It then gets one try this often, so that a bad spell doesn't put it out of a ladder for good.
_TRY_AGAIN_SECONDS = 300
_FORGET_SECONDS = 3600
_EXIT_SECONDS = 0.1


class PooledBot(NamedTuple):
    """Only seats with equal keys ever share a process, and never two at once."""

    key: Hashable
    program: Program
    limits: Limits
    ruleset: Ruleset


class _FailedStart(NamedTuple):
    in_a_row: int
    detail: str
    failed_at: float


class BotPool:
    """Use it from one thread that lasts: a sandbox dies with the thread that started it.

    A process waits here suspended. Past `capacity`, the one that has waited longest is ended.
    """

    def __init__(self, sandbox: Sandbox, capacity: int = _IDLE_PROCESSES) -> None:
        self.sandbox = sandbox
        self._capacity = capacity
        self._idle: list[tuple[PooledBot, Pipes]] = []
        self._failed_starts: dict[Hashable, _FailedStart] = {}
        self._single_use: set[Hashable] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every waiting process, after a moment to see its input end. The pool stays usable."""
        leaving, self._idle = [pipes for _, pipes in self._idle], []
        try:
            for pipes in leaving:
                pipes.process.close_input()
                pipes.process.resume()
            deadline = monotonic() + _EXIT_SECONDS
            for pipes in leaving:
                while pipes.process.exit_status() is None and monotonic() < deadline:
                    sleep(0.002)
        finally:
            for pipes in leaving:
                pipes.process.kill()

    def take_idle(self, bot: PooledBot) -> Pipes | None:
        for index in range(len(self._idle) - 1, -1, -1):
            (key, program, limits, ruleset), pipes = self._idle[index]
            if (key, program, limits) == (bot.key, bot.program, bot.limits) and (
                ruleset is bot.ruleset or ruleset.bot_files() == bot.ruleset.bot_files()
            ):
                del self._idle[index]
                return pipes
        return None

    def give_back(self, bot: PooledBot, pipes: Pipes) -> None:
        if pipes.is_spent or (self._single_use and _identity(bot) in self._single_use):
            pipes.process.kill()
            return
        if not pipes.process.suspended:
            pipes.process.suspend()
        self._idle.append((bot, pipes))
        if len(self._idle) > self._capacity:
            _, oldest = self._idle.pop(0)
            oldest.process.kill()

    def check_may_start(self, bot: PooledBot) -> None:
        """Raises `Forfeit` for a bot that is known not to start."""
        failed = self._failed_start(bot)
        if failed is None or failed.in_a_row < _START_TRIES:
            return
        if monotonic() - failed.failed_at < _TRY_AGAIN_SECONDS:
            raise Forfeit(
                NO_START,
                f"not tried again, after {failed.in_a_row} failed starts in a row."
                f" At the last, {failed.detail}",
            )

    def spawn(self, bot: PooledBot, tick: Callable[[], None]) -> Pipes:
        files = bot.ruleset.bot_files()
        return Pipes(self.sandbox.spawn(bot.program, bot.limits, files, tick))

    def note_start(self, bot: PooledBot) -> None:
        if self._failed_starts:
            self._failed_starts.pop(_identity(bot), None)

    def note_failed_start(self, bot: PooledBot, detail: str) -> None:
        earlier = self._failed_start(bot)
        in_a_row = earlier.in_a_row + 1 if earlier else 1
        self._failed_starts[_identity(bot)] = _FailedStart(in_a_row, detail, monotonic())

    def never_reuse(self, bot: PooledBot) -> None:
        """It plays one match and then hangs, so waiting for it again would only waste time."""
        self._single_use.add(_identity(bot))

    def _failed_start(self, bot: PooledBot) -> _FailedStart | None:
        since = monotonic() - _FORGET_SECONDS
        self._failed_starts = {
            key: failed for key, failed in self._failed_starts.items() if failed.failed_at > since
        }
        return self._failed_starts.get(_identity(bot)) if self._failed_starts else None


def _identity(bot: PooledBot) -> Hashable:
    """What decides whether a bot starts. A key is narrower: it can name a single seating."""
    program = bot.program
    rules = msgspec.json.encode(bot.ruleset.options())
    return program.command, program.folder, tuple(program.environment.items()), bot.limits, rules
