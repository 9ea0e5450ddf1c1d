"""A seat held by a bot process."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from pathlib import Path

from turnhall.bots import messages
from turnhall.bots.messages import BAD_OUTPUT, CRASH, ILLEGAL_MOVE, NO_START, READY, TIMEOUT, quoted
from turnhall.gamekit import BadNotation, Outcome, Refusal, Ruleset, Ruling, State
from turnhall.house import HOUSE_PREFIX
from turnhall.matches.clock import GRACE_MS
from turnhall_workers.play.faults import Diagnosis, explain
from turnhall_workers.play.pipes import Pipes
from turnhall_workers.play.pool import BotPool, PooledBot
from turnhall_workers.play.seats import (
    Forfeit,
    Killed,
    LineHook,
    MatchContext,
    MatchSetup,
    RunnerStalled,
    Seat,
)
from turnhall_workers.sandbox import Limits, Program
from turnhall_workers.sandbox.stamps import are_intact

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

WholeTurn = Callable[[int], bytes]
"""From the milliseconds that are left, the `turn` line for a process that was told no move yet."""


class PipedSeat(Seat):
    """It holds one of the pool's processes only from a match's start to its end.

    `play_match` drives it as a `Seat`. To feed it lines from elsewhere, call `start`, then `turn`
    for each move, and always `finish`. The first two may raise `Forfeit`, which ends the process.
    Once in a match, a killed process is replaced by one that gets the time that is left.
    """

    def __init__(
        self, pool: BotPool, key: Hashable, program: Program, limits: Limits, ruleset: Ruleset
    ) -> None:
        self.diagnosis: Diagnosis | None = None
        """Of the last fault of one of its processes."""
        self._bot = PooledBot(key, program, limits, ruleset)
        self._pool = pool
        self._pipes: Pipes | None = None
        self._on_line: LineHook | None = None
        self._number = 0
        self._log = b""
        self._answer = b""
        self._has_been_killed = False

    def locate(self, file_hash: str) -> str:
        """The path at which this bot can read one of the ruleset's files."""
        return f"{self._files_folder}/{file_hash}.txt"

    @cached_property
    def _files_folder(self) -> Path:
        return self._pool.sandbox.files_folder(self._bot.ruleset.bot_files())

    def start(self, line: bytes, tick: Callable[[], None] = lambda: None) -> None:
        """Send a `start` line and wait for `ready`."""
        self._context = MatchContext(tick)
        self._start(line.rstrip() + b"\n")

    def turn(self, line: bytes, time_ms: int, whole_turn: WholeTurn) -> tuple[bytes, int]:
        """Send a `turn` line. Return the answer and the milliseconds that it took."""
        try:
            self._answer, self._used_ms = self._turn(line.rstrip() + b"\n", time_ms)
        except Killed as fault:
            self._answer, self._used_ms = self._turn_again(fault, time_ms, whole_turn)
        return self._answer, self._used_ms

    def finish(self, line: bytes | None = None) -> bytes:
        """Send the `end` line if there is one, give the process back, and return the log."""
        pipes = self._pipes
        if pipes is not None:
            if line is not None:
                self._show(True, line)
                pipes.send_last(line.rstrip() + b"\n")
            self._log += pipes.take_log()
            self._pipes = None
            self._pool.give_back(self._bot, pipes)
        log, self._log = self._log, b""
        return log

    def begin(
        self, setup: MatchSetup, number: int, context: MatchContext, on_line: LineHook | None
    ) -> None:
        self._number, self._context, self._on_line = number, context, on_line
        self._seed = setup.seeds[number]
        self._told = 0
        ruleset, players = self._bot.ruleset, len(setup.seeds)
        clock = setup.clocks()[number]
        params = setup.params[number] if setup.params else self._bot.program.params
        self._start(
            messages.start_line(setup.name, ruleset, number, players, clock, self.locate, params)
        )

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        ruleset, program, told = self._bot.ruleset, self._bot.program, self._told
        self._told = played = len(rulings)
        seed = messages.turn_seed(self._seed, played)
        line = messages.turn_line(
            ruleset, state, time_ms, seed, rulings[told:], program.placements, program.redemptions
        )
        try:
            self._answer, self._used_ms = self._turn(line, time_ms)
        except Killed as fault:
            whole_turn = partial(
                messages.turn_line,
                ruleset,
                state,
                seed=seed,
                untold=rulings,
                placements=program.placements,
                redemptions=program.redemptions,
            )
            self._answer, self._used_ms = self._turn_again(fault, time_ms, whole_turn)
        move, remark = messages.parse_answer(self._answer, ruleset)
        return move, remark, self._used_ms

    def refused(self, refusal: Refusal) -> None:
        answer = quoted(self._answer)
        message = messages.shortened(refusal.message)
        if isinstance(refusal, BadNotation):
            cause = BAD_OUTPUT
            fact = (
                f"it printed {answer}, which is no move. {message}"
                " Only moves go to standard output; print anything else to standard error."
            )
        else:
            cause = ILLEGAL_MOVE
            fact = f"{answer} is refused ({refusal.reason}, {refusal.rule}). {message}"
        raise self._forfeit(Forfeit(cause, fact, self._used_ms))

    def suspend(self) -> None:
        if self._pipes is None:
            self._pool.suspend_idle()
        elif not self._pipes.process.suspended:
            self._pipes.process.suspend()

    def leave(self, outcome: Outcome | None, rulings: Sequence[Ruling]) -> bytes:
        if outcome is None or self._pipes is None:
            return self.finish()
        return self.finish(messages.end_line(outcome, self._number, rulings[self._told :]))

    def interrupt(self) -> bytes:
        # A process that knew the position could think about it while it answers the next `start`.
        if not self._bot.program.name.startswith(HOUSE_PREFIX):
            self._kill()
        return self.finish()

    def _start(self, line: bytes) -> None:
        self.finish()
        self._start_line, self._has_been_killed = line, False
        pool = self._pool
        self._pipes = pool.take_idle(self._bot)
        if self._pipes is not None:
            try:
                self._await_ready(self._pipes, fresh=False)
                return
            except Forfeit as fault:
                # Reusing a process must not change a result, so try again with a new one.
                self._log = b""
                if fault.cause == TIMEOUT:
                    pool.never_reuse(self._bot)
        identity = self._bot.identity()
        pool.failed_starts.check(identity)
        try:
            self._spawn()
        except Forfeit as fault:
            pool.failed_starts.add(identity, fault.detail)
            raise Forfeit(NO_START, fault.detail) from None
        pool.failed_starts.clear(identity)

    def _spawn(self, used_ms: int = 0) -> None:
        self._context.suspend_others(self)
        self._pipes = self._pool.spawn(self._bot, self._context.tick)
        try:
            self._await_ready(self._pipes, used_ms, fresh=True)
        except Killed as fault:
            if self._has_been_killed:
                raise
            self._has_been_killed = True
            self._spawn(fault.time_ms)

    def _await_ready(self, pipes: Pipes, spent_ms: int = 0, *, fresh: bool) -> None:
        line, max_ms = self._start_line, self._bot.limits.start_time_ms
        try:
            self._show(True, line)
            # What an old process has printed since its last move belongs to no match.
            ending = b"" if fresh else READY
            left_ms = max(0, max_ms - spent_ms)
            answer, used_ms = pipes.exchange(line, left_ms, self._context, self, ending)
            self._show(False, answer)
            if fresh and answer.removeprefix(_BYTE_ORDER_MARK).strip() != READY:
                raise Forfeit(
                    BAD_OUTPUT,
                    f'it printed {quoted(answer)} where "ready" was due.'
                    " Print anything else to standard error.",
                    used_ms,
                )
        except Forfeit as fault:
            raise self._forfeit(fault, max_ms, is_starting=True) from None
        except BaseException:
            self._kill()
            raise

    def _turn_again(self, fault: Killed, time_ms: int, whole_turn: WholeTurn) -> tuple[bytes, int]:
        if self._has_been_killed:
            raise fault
        self._has_been_killed, spent_ms, spent_cpu_ms = True, fault.time_ms, self.cpu_ms
        try:
            self._spawn()
        except Forfeit as failure:
            detail = f"it was killed, and at its new start {failure.detail}"
            raise Forfeit(CRASH, detail, spent_ms) from None
        try:
            answer, used_ms = self._turn(whole_turn(max(0, time_ms - spent_ms)), time_ms, spent_ms)
        except Forfeit as failure:
            failure.time_ms += spent_ms
            raise
        finally:
            self.cpu_ms += spent_cpu_ms
        return answer, spent_ms + used_ms

    def _turn(self, line: bytes, time_ms: int, spent_ms: int = 0) -> tuple[bytes, int]:
        pipes = self._pipes
        if pipes is None:
            raise RuntimeError("A seat was asked to move outside a match.")
        try:
            if self._on_line is not None:
                self._show(True, line)
            answered = pipes.exchange(line, time_ms + GRACE_MS - spent_ms, self._context, self)
            self.cpu_ms = pipes.cpu_ms
            if self._on_line is not None:
                self._show(False, answered[0])
            return answered
        except Forfeit as fault:
            self.cpu_ms = pipes.cpu_ms
            raise self._forfeit(fault, time_ms) from None
        except BaseException:
            # If it were kept, its late answer would be read in the next match.
            self._kill()
            raise

    def _show(self, to_bot: bool, line: bytes) -> None:
        if self._on_line is not None:
            self._on_line(self._number, to_bot, line.rstrip())

    def _forfeit(self, fault: Forfeit, time_ms: int = 0, *, is_starting: bool = False) -> Exception:
        """End the process. Return the fault explained, or `RunnerStalled` if its files are gone."""
        pipes = self._pipes
        if pipes is None:
            return fault
        pipes.collect(0)
        fault, self.diagnosis = explain(fault, pipes, time_ms, is_starting=is_starting)
        self._kill()
        if are_intact(pipes.process.cached_files):
            return fault
        return RunnerStalled(
            f"Files of {self._bot.program.name} were removed from the cache while it ran."
            " They are made again at the next try."
        )

    def _kill(self) -> None:
        if self._pipes is not None:
            self._pipes.collect(0)
            self._log += self._pipes.take_log()
            self._pipes.process.kill()
            self._pipes = None
