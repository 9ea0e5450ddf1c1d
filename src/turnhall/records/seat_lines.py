"""The lines that one seat of a saved game was given, rebuilt from that seat's own view."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from turnhall.bots import messages
from turnhall.bots.params import Values
from turnhall.gamekit import Replayed, State
from turnhall.matches.clock import Clock
from turnhall.matches.record import CANCELLED, RecordedMove
from turnhall.ratings.evidence import WALKOVER
from turnhall.records.positions import dealt_states


class SeatTerms(NamedTuple):
    match: str
    clock: Clock
    params: Values
    placements: int
    redemptions: bool


class Question(NamedTuple):
    """One `turn`."""

    number: int
    """Of the move, from 1."""
    state: State
    time_ms: int
    line: bytes
    whole_line: Callable[[int], bytes]
    """For a process that was told no move yet, from the time that is left."""


class SeatLines:
    """`moves` may have one more than the game, for a seat that is to move at its end."""

    def __init__(
        self, game: Replayed, moves: Sequence[RecordedMove], seat: int, terms: SeatTerms
    ) -> None:
        self._ruleset, self._rulings = game.ruleset, game.verdict.rulings
        self._states = dealt_states(game)
        self._moves = moves
        self._seat = seat
        self._terms = terms
        self._asked_at = [
            at
            for at, move in enumerate(moves)
            if move.seat == seat and not move.opening and move.forfeit not in (CANCELLED, WALKOVER)
        ]

    def start(self, locate: Callable[[str], str]) -> bytes:
        terms, players = self._terms, len(self._states[0].scores)
        return messages.start_line(
            terms.match, self._ruleset, self._seat, players, terms.clock, locate, terms.params
        )

    def questions(self) -> Iterator[Question]:
        clock, told = self._terms.clock, 0
        bank_ms, asked_at = clock.bank_ms, set(self._asked_at)
        for at, move in enumerate(self._moves):
            if at in asked_at:
                line = partial(self._turn_line, at, move.seed)
                time_ms = clock.allowance_ms(bank_ms)
                yield Question(
                    at + 1, self._states[at], time_ms, line(told, time_ms), partial(line, 0)
                )
                told = at
            if move.seat == self._seat:
                bank_ms = clock.bank_after(bank_ms, move.time_ms)

    def end(self) -> bytes | None:
        """None in an unfinished game, and for a seat that forfeited, whose process was ended."""
        outcome = self._states[-1].outcome
        if outcome is None or any(move.forfeit for move in self._moves if move.seat == self._seat):
            return None
        return messages.end_line(
            outcome, self._seat, self._rulings[max(self._asked_at, default=0) :]
        )

    def _turn_line(self, at: int, seed: int, told: int, time_ms: int) -> bytes:
        terms, untold = self._terms, self._rulings[told:at]
        return messages.turn_line(
            self._ruleset,
            self._states[at],
            time_ms,
            seed,
            untold,
            terms.placements,
            terms.redemptions,
        )
