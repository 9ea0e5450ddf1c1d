"""One process of a remote bot, fed the turns that the hall sends."""

from collections.abc import Callable
from functools import partial

import msgspec

from turnhall.bots import messages
from turnhall.errors import CheckFailed
from turnhall.gamekit import Json, Ruleset
from turnhall.games.registry import default_rulesets
from turnhall.games.rulesets import load_ruleset, options_json
from turnhall.matches.clock import Clock
from turnhall.v1.referee_pb2 import RemoteTurn
from turnhall_workers.play import BotPool, Forfeit, PipedSeat
from turnhall_workers.sandbox import Limits, Program

_WARM_UP_CLOCK = Clock(move_time_ms=1000)


class RemotePlayer:
    """The hall sends every move so far with each turn, and the bot is told each only once.

    `on_log` is given a match's id and what the bot logged in it. `tick` may raise to stop.
    """

    def __init__(
        self,
        pool: BotPool,
        program: Program,
        limits: Limits,
        tick: Callable[[], None],
        on_log: Callable[[str, bytes], None],
    ) -> None:
        self._pool = pool
        self._program = program
        self._limits = limits
        self._tick = tick
        self._on_log = on_log
        self._seat: PipedSeat | None = None
        self._last = RemoteTurn()
        self._rules = ""

    def warm_up(self, rulesets: tuple[str, ...]) -> None:
        """Start the process before any clock runs. One that can't start fails here, not in play."""
        faults = []
        for name in rulesets or default_rulesets().values():
            ruleset = load_ruleset(name, {}, None)
            seat, seats = self._new_seat(ruleset), ruleset.seat_counts[0]
            line = messages.start_line(
                "warm-up", ruleset, 0, seats, _WARM_UP_CLOCK, seat.locate, self._program.params
            )
            try:
                seat.start(line, self._tick)
                return
            except Forfeit as fault:
                faults.append(fault.detail)
            finally:
                seat.finish()
        advice = ""
        if "ModuleNotFoundError" in faults[0]:
            advice = f"\nIt ran with {self._program.command[0]}. Name another with --python."
        raise CheckFailed(f"{self._program.name} does not start: {faults[0]}{advice}")

    def answer(self, turn: RemoteTurn, ruleset: Ruleset) -> tuple[bytes, int]:
        """Return the bot's line and its time in milliseconds, or raise `Forfeit`."""
        seat, told = self._seat, self._last.after_move
        if seat is None or not self._continues(turn) or turn.after_move <= told:
            self.leave()
            seat, told = self._new_seat(ruleset), 0
        is_new, self._seat, self._last = seat is not self._seat, seat, turn
        try:
            if is_new:
                start = msgspec.json.decode(turn.start_line)
                start["start"][ruleset.game] = ruleset.setup(seat.locate)
                seat.start(msgspec.json.encode(start), self._tick)
            message = _without_known_moves(turn.line, told)
            return seat.turn(
                msgspec.json.encode(message),
                message["turn"]["time_ms"],
                partial(_with_time, turn.line),
            )
        except Forfeit:
            self.leave()
            raise

    def leave(self, end: RemoteTurn | None = None) -> None:
        """Leave the match. With no `end`, the bot's next line is some other `start`."""
        seat, self._seat = self._seat, None
        if seat is not None:
            line = None
            if end is not None and end.line and self._continues(end):
                line = msgspec.json.encode(_without_known_moves(end.line, self._last.after_move))
            if log := seat.finish(line):
                self._on_log(self._last.match_id, log)

    def _continues(self, turn: RemoteTurn) -> bool:
        """A bot that plays itself has two seats in one match, and `start` tells them apart."""
        return (turn.match_id, turn.start_line) == (self._last.match_id, self._last.start_line)

    def _new_seat(self, ruleset: Ruleset) -> PipedSeat:
        # As on a worker, a process sees one ruleset in its life. The old one makes room first.
        if (rules := options_json(ruleset)) != self._rules:
            self._pool.close()
            self._rules = rules
        return PipedSeat(self._pool, self._program.name, self._program, self._limits, ruleset)


def _with_time(line: bytes, time_ms: int) -> bytes:
    message = msgspec.json.decode(line)
    message["turn"]["time_ms"] = time_ms
    return msgspec.json.encode(message) + b"\n"


def _without_known_moves(line: bytes, told: int) -> Json:
    message: Json = msgspec.json.decode(line)
    for body in message.values():
        body["moves"] = body["moves"][told:]
    return message
