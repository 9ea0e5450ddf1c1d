"""Keeps bot processes between matches, since starting one costs as much as dozens of games."""

import resource
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import NamedTuple, Self

import msgspec

from turnhall.bots.messages import NO_START
from turnhall.gamekit import Ruleset
from turnhall.runtime.limits import MB, limit
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.seats import Forfeit
from turnhall_workers.sandbox import Limits, Program, Sandbox, SandboxError

# Kept whatever their size: two bots, in both seats of a game with secrets.
_MIN_IDLE = 4
# The sandbox's own processes and namespaces, and the pipes.
_OVERHEAD_BYTES = 3 * MB
_FILES_FOR_A_PROCESS = 4
_FILES_FOR_THE_REST = 256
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


class _Idle(NamedTuple):
    bot: PooledBot
    size_bytes: int


class BotPool:
    """Use it from one thread that lasts: a sandbox dies with the thread that started it.

    A process waits here suspended. Once they hold more than `memory_mb` together, or are more than
    `capacity`, the one that has waited longest is ended.
    """

    def __init__(self, sandbox: Sandbox, capacity: int = 0, memory_mb: int = 0) -> None:
        self.sandbox = sandbox
        self.starts = 0
        """How many new processes have become ready."""
        self._max_bytes = (memory_mb or limit("idle_bots_mb")) * MB
        self._capacity = capacity or _processes_with_files(self._max_bytes // _OVERHEAD_BYTES)
        self._idle: dict[Pipes, _Idle] = {}
        """The one that has waited longest is first."""
        self._idle_by_key: dict[Hashable, list[Pipes]] = {}
        self._idle_bytes = 0
        self._may_stay_awake = False
        self._awake: list[Pipes] = []
        self._failed_starts: dict[Hashable, _FailedStart] = {}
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
        if pipes.is_spent or (self._single_use and _identity(bot) in self._single_use):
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
        """Leaves it to the caller to `suspend_idle`, before other bots play.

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
        try:
            return Pipes(self.sandbox.spawn(bot.program, bot.limits, files, tick))
        except SandboxError:
            if len(self._idle) <= _MIN_IDLE:
                raise
        # The machine may have run out of processes, namespaces or files.
        for pipes in list(self._idle)[: len(self._idle) // 2]:
            self._remove(pipes).process.kill()
        return self.spawn(bot, tick)

    def note_start(self, bot: PooledBot) -> None:
        self.starts += 1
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


def _processes_with_files(wanted: int) -> int:
    """Raise the limit on open files for that many processes. Return how many it allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = _FILES_FOR_THE_REST + wanted * _FILES_FOR_A_PROCESS
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return max(_MIN_IDLE, wanted)
    with suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(_MIN_IDLE, (soft - _FILES_FOR_THE_REST) // _FILES_FOR_A_PROCESS)


def _identity(bot: PooledBot) -> Hashable:
    """What decides whether a bot starts. A key is narrower: it can name a single seating."""
    program = bot.program
    rules = msgspec.json.encode(bot.ruleset.options())
    return program.command, program.folder, tuple(program.environment.items()), bot.limits, rules
