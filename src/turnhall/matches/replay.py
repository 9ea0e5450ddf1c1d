"""The one loop that plays a list of moves through the rules."""

from collections.abc import Iterable
from typing import Self

from turnhall.gamekit import Ruling, State


class Replay:
    """`states[i]` is the position before `rulings[i]`, and `state` the one after the last."""

    def __init__(self, start: State) -> None:
        self.states = [start]
        self.rulings: list[Ruling] = []

    @property
    def state(self) -> State:
        return self.states[-1]

    def play(self, moves: Iterable[tuple[int | None, str]]) -> Self:
        """A move with no seat is by whoever is to move. After a `Refusal`, earlier moves stay."""
        state = self.state
        for seat, move in moves:
            state, ruling = state.play(state.to_move if seat is None else seat, move)
            self.states.append(state)
            self.rulings.append(ruling)
        return self
