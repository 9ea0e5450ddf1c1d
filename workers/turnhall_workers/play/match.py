"""The match loop: ask the seat to move, rule on its answer, and note the move."""

from collections.abc import Callable, Sequence
from itertools import islice
from time import monotonic, sleep

from turnhall.bots.messages import CRASH, TIMEOUT
from turnhall.gamekit import RESIGN, Refusal, Ruling, State
from turnhall.games.faults import check_refusal
from turnhall.matches.replay import Replay
from turnhall_workers.play.seats import (
    Forfeit,
    ForfeitedSeat,
    GiveWay,
    LineHook,
    MatchContext,
    MatchEnd,
    MatchSetup,
    Seat,
    TimedMove,
)

_MAX_MOVES_TRIED = 400

RulingHook = Callable[[State, Ruling, TimedMove], None]
"""Is given the position after a new move, its ruling, and the move as noted."""


def play_match(
    setup: MatchSetup,
    seats: Sequence[Seat | None],
    moves: list[TimedMove],
    tick: Callable[[], None] = lambda: None,
    *,
    on_ruling: RulingHook | None = None,
    on_line: LineHook | None = None,
    give_way: Callable[[], GiveWay | None] = lambda: None,
    on_abandon: Callable[[tuple[bytes, ...]], None] = lambda _: None,
) -> MatchEnd:
    """Play until the match ends or gives way, or until it is the turn of an external seat (None).

    Each new move is appended to `moves`, which the caller may empty at any time. `tick` is called
    at least every 50 ms, so not at all in a shorter match, and may raise to abandon the match.
    If the worker fails, it raises `RunnerStalled` or `SandboxError`, and nobody forfeits.
    Either way, `on_abandon` is first given the seats' logs.
    """
    match = _Match(setup, seats, moves, tick, on_ruling, give_way)
    match.catch_up()
    if match.state.outcome is not None or seats[match.state.to_move] is None:
        return MatchEnd(match.state, (b"",) * len(seats))
    try:
        match.seat_players(on_line)
        # Starting is no part of the game, and many bots start at once.
        match.context.charged_seconds = match.context.waited_seconds = 0.0
        match.play()
    except BaseException:
        on_abandon(match.interrupt_players())
        raise
    finally:
        match.context.close()
    state = match.state
    has_given_way = state.outcome is None and seats[state.to_move] is not None
    logs = match.interrupt_players() if has_given_way else match.dismiss_players()
    return MatchEnd(state, logs, match.context.was_overloaded)


class _Match:
    def __init__(
        self,
        setup: MatchSetup,
        seats: Sequence[Seat | None],
        moves: list[TimedMove],
        tick: Callable[[], None],
        on_ruling: RulingHook | None,
        give_way: Callable[[], GiveWay | None],
    ) -> None:
        self.state = setup.ruleset.start(len(seats), setup.deal)
        self._setup = setup
        self._seats = seats
        self._players = list(seats)
        self._moves = moves
        self._on_ruling = on_ruling
        self.context = MatchContext(tick, seats, give_way)
        self._rulings: list[Ruling] = []
        self._clocks = setup.clocks()
        self._banks_ms = [clock.bank_ms for clock in self._clocks]
        self._allowances_ms = [clock.allowance_ms(clock.bank_ms) for clock in self._clocks]

    def catch_up(self) -> None:
        """Replay the history, then play what is left of the opening."""
        setup = self._setup
        replay = Replay(self.state).play((played.seat, played.move) for played in setup.history)
        self.state, self._rulings = replay.state, replay.rulings
        for played in setup.history:
            self._draw_on_bank(played)
        for move in setup.opening[len(setup.history) :]:
            number = self.state.to_move
            self.state, ruling = self.state.play(number, move)
            self._note(ruling, TimedMove(number, ruling.move, 0))

    def seat_players(self, on_line: LineHook | None) -> None:
        dropped_out = {played.seat for played in self._setup.history if played.move == RESIGN}
        for number, seat in enumerate(self._seats):
            if seat is not None and number not in dropped_out:
                try:
                    seat.begin(self._setup, number, self.context, on_line)
                except Forfeit as forfeit:
                    self._players[number] = ForfeitedSeat(forfeit.cause, forfeit.detail)

    def play(self) -> None:
        # In local variables, since this loop runs once for every move of a worker.
        players, context = self._players, self.context
        rulings, allowances_ms = self._rulings, self._allowances_ms
        pace_seconds = self._setup.pace_ms / 1000
        state, used_ms = self.state, 0
        while state.outcome is None:
            number = state.to_move
            seat = players[number]
            if seat is None:
                return
            asked_at = monotonic()
            # Ticking now is cheaper than waking up for it during the move.
            if asked_at + used_ms / 1000 >= context.tick_due:
                context.tick()
            move = ""
            try:
                try:
                    move, remark, used_ms = seat.ask(state, rulings, allowances_ms[number])
                    state, ruling = state.play(number, move)
                except Refusal as refusal:
                    check_refusal(self._setup.ruleset, state, move, refusal)
                    seat.refused(refusal)
                    continue
                played = TimedMove(number, ruling.move, used_ms, remark, "", "", seat.cpu_ms)
            except Forfeit as forfeit:
                if forfeit.cause in (CRASH, TIMEOUT) and self._setup.ruleset.lists_legal_moves:
                    self._try_moves(state)
                state, ruling = state.play(number, RESIGN)
                played = TimedMove(
                    number,
                    ruling.move,
                    forfeit.time_ms,
                    "",
                    forfeit.cause,
                    forfeit.detail,
                    seat.cpu_ms,
                )
            try:
                if pace_seconds:
                    self._wait_until(asked_at + pace_seconds)
            finally:
                self.state = state
                self._note(ruling, played)
            if context.give_way:
                return

    def _try_moves(self, state: State) -> None:
        """A bot that looks ahead meets a broken game first. Then the fault is the game's."""
        for move in islice(state.legal_moves(), _MAX_MOVES_TRIED):
            if monotonic() >= self.context.tick_due:
                self.context.tick()
            state.play(state.to_move, move)

    def interrupt_players(self) -> tuple[bytes, ...]:
        return tuple(b"" if seat is None else seat.interrupt() for seat in self._seats)

    def dismiss_players(self) -> tuple[bytes, ...]:
        outcome, rulings = self.state.outcome, self._rulings
        return tuple(b"" if seat is None else seat.leave(outcome, rulings) for seat in self._seats)

    def _note(self, ruling: Ruling, played: TimedMove) -> None:
        self._rulings.append(ruling)
        self._moves.append(played)
        if self._clocks[played.seat].bank_ms:
            self._draw_on_bank(played)
        if self._on_ruling is not None:
            self._on_ruling(self.state, ruling, played)

    def _draw_on_bank(self, played: TimedMove) -> None:
        number, clock = played.seat, self._clocks[played.seat]
        self._banks_ms[number] = clock.bank_after(self._banks_ms[number], played.time_ms)
        self._allowances_ms[number] = clock.allowance_ms(self._banks_ms[number])

    def _wait_until(self, moment: float) -> None:
        context = self.context
        context.suspend_others(None)
        while (now := monotonic()) < moment:
            if now >= context.tick_due:
                context.tick()
                if context.give_way is GiveWay.AFTER_MOVE:
                    return
            else:
                sleep(min(moment, context.tick_due) - now)
