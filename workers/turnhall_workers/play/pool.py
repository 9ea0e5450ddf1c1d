"""Keeps bot processes between matches, since starting one costs as much as dozens of games."""

import resource
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import NamedTuple, Self

import msgspec

from turnhall.gamekit import Ruleset
from turnhall.runtime.limits import MB, limit
from turnhall_workers.play.failed_starts import FailedStarts
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.sandbox import Limits, Program, Sandbox, SandboxError

# Kept whatever their size: two bots, in both seats of a game with secrets.
_MIN_IDLE = 4
# The sandbox's own processes and namespaces, and the pipes.
_OVERHEAD_BYTES = 3 * MB
_FILES_PER_PROCESS = 4
_OTHER_FILES = 256
_EXIT_SECONDS = 0.1


class PooledBot(NamedTuple):
    """Only seats with equal keys ever share a process, and never two at once."""

    key: Hashable
    program: Program
    limits: Limits
    ruleset: Ruleset

    def identity(self) -> Hashable:
        """What decides how the bot behaves. A key is narrower: it can name a single seating."""
        program = self.program
        environment = tuple(program.environment.items())
        rules = msgspec.json.encode(self.ruleset.options())
        return program.command, program.folder, environment, self.limits, rules


class _Idle(NamedTuple):
    bot: PooledBot
    size_bytes: int


class BotPool:
    """Use it from one thread that lasts: a sandbox dies with the thread that started it.

    A process waits here suspended. Once they pass the limit `idle_bots_mb` together, or need too
    many open files, the one that has waited longest is ended.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.failed_starts = FailedStarts()
        self.spawned = 0
        """How many processes it has started."""
        self._max_bytes = limit("idle_bots_mb") * MB
        self._capacity = _raise_file_limit(self._max_bytes // _OVERHEAD_BYTES)
        self._idle: dict[Pipes, _Idle] = {}
        """The one that has waited longest is first."""
        self._idle_by_key: dict[Hashable, list[Pipes]] = {}
        self._idle_bytes = 0
        self._may_stay_awake = False
        self._awake: list[Pipes] = []
        self._single_use: set[Hashable] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every waiting process, after a moment to see its input end. The pool stays usable."""
        leaving = [self._remove(pipes) for pipes in list(self._idle)]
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
        for pipes in reversed(self._idle_by_key.get(bot.key, ())):
            _, program, limits, ruleset = self._idle[pipes].bot
            if (program, limits) == (bot.program, bot.limits) and (
                ruleset is bot.ruleset or ruleset.bot_files() == bot.ruleset.bot_files()
            ):
                pipes.leave_pool()
                return self._remove(pipes)
        return None

    def give_back(self, bot: PooledBot, pipes: Pipes) -> None:
        if pipes.is_spent or (self._single_use and bot.identity() in self._single_use):
            pipes.process.kill()
            return
        self._awake.append(pipes)
        if not self._may_stay_awake:
            self.suspend_idle()
        pipes.enter_pool()
        self._idle[pipes] = idle = _Idle(bot, pipes.held_bytes + _OVERHEAD_BYTES)
        self._idle_by_key.setdefault(bot.key, []).append(pipes)
        self._idle_bytes += idle.size_bytes
        while len(self._idle) > self._capacity or (
            self._idle_bytes > self._max_bytes and len(self._idle) > _MIN_IDLE
        ):
            self._remove(next(iter(self._idle))).process.kill()

    @contextmanager
    def between_games(self) -> Iterator[None]:
        """Keep returned processes awake. The caller must `suspend_idle` before other bots play.

        Stopping two bots and waking them for their next game is a tenth of a quick game's cost.
        """
        self._may_stay_awake = True
        try:
            yield
        finally:
            self._may_stay_awake = False
            self.suspend_idle()

    def suspend_idle(self) -> None:
        while self._awake:
            if not (process := self._awake.pop().process).suspended:
                process.suspend()

    def idle_sizes(self) -> Iterator[tuple[Hashable, float]]:
        """Each waiting process's key, and the share of the pool that it takes."""
        for bot, size_bytes in self._idle.values():
            yield bot.key, max(size_bytes / self._max_bytes, 1 / self._capacity)

    def _remove(self, pipes: Pipes) -> Pipes:
        bot, size_bytes = self._idle.pop(pipes)
        self._idle_bytes -= size_bytes
        if pipes in self._awake:
            self._awake.remove(pipes)
        alike = self._idle_by_key[bot.key]
        alike.remove(pipes)
        if not alike:
            del self._idle_by_key[bot.key]
        return pipes

    def spawn(self, bot: PooledBot, tick: Callable[[], None]) -> Pipes:
        try:
            process = self.sandbox.spawn(bot.program, bot.limits, bot.ruleset.bot_files(), tick)
        except SandboxError:
            if len(self._idle) <= _MIN_IDLE:
                raise
            # The machine may have run out of processes, namespaces or files.
            for pipes in list(self._idle)[: len(self._idle) // 2]:
                self._remove(pipes).process.kill()
            return self.spawn(bot, tick)
        self.spawned += 1
        return Pipes(process)

    def never_reuse(self, bot: PooledBot) -> None:
        """For a bot that hangs after a match: waiting for its old process would waste time."""
        self._single_use.add(bot.identity())


def _raise_file_limit(wanted: int) -> int:
    """Raise the limit on open files for that many processes. Return how many it allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = _OTHER_FILES + wanted * _FILES_PER_PROCESS
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return max(_MIN_IDLE, wanted)
    with suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(_MIN_IDLE, (soft - _OTHER_FILES) // _FILES_PER_PROCESS)
