"""What a bot knows when it is asked for a move."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from msgspec import Struct, convert

from turnhall.gamekit import Json, Ruleset, State

if TYPE_CHECKING:
    from random import Random


class PlayedMove(Struct, frozen=True, gc=False):
    """A move as this seat was told it: another seat's exchange reads `exchange 7`."""

    seat: int
    move: str
    points: int
    outcome: str


class Match(Struct, frozen=True):
    """What stays the same throughout one game."""

    id: str
    seat: int
    players: int
    ruleset: Ruleset
    """The same object from game to game while the rules are the same: a key for your caches."""
    setup: Json
    """The game's own part of the protocol's `start`, such as `start.dots`."""
    clock: Json
    """The protocol's `start.clock`: `move_time_ms`, `bank_ms` and `increment_ms`."""
    params: Json = {}
    """This game's value for each of the `[params]` in `bot.toml`."""


class Turn:
    """One request for a move. Whatever costs time is worked out only when it is first used."""

    __slots__ = (
        "_asked_at",
        "_moves",
        "_random",
        "_state",
        "_told",
        "_told_count",
        "legal",
        "match",
        "ruleset",
        "scores",
        "seat",
        "seed",
        "time_ms",
        "view",
    )

    def __init__(self, match: Match, message: Json, told: Sequence[Json] = ()) -> None:
        """`message` is the protocol's `turn`, and `told` all the `moves` of this game so far."""
        self._asked_at = time.monotonic()
        self.match = match
        self.ruleset = match.ruleset
        self.seat = match.seat
        self.scores: tuple[int, ...] = tuple(message["scores"])
        self.time_ms: int = message["time_ms"]
        self.seed: int = message["seed"]
        self.view: Json = message[match.ruleset.game]
        self.legal: list[str] | None = message.get("legal")
        """The protocol's `turn.legal`, or None. `legal_moves` works in every game."""
        self._told = told
        self._told_count = len(told)
        self._moves: tuple[PlayedMove, ...] | None = None
        self._state: State | None = None
        self._random: Random | None = None

    @classmethod
    def from_state(
        cls,
        ruleset: Ruleset,
        state: State,
        *,
        seed: int = 0,
        time_ms: int = 1000,
        placements: int = 20,
        params: Json | None = None,
    ) -> Self:
        """The turn that the seat to move would get, with no `moves`: for tests and self-play."""
        files = ruleset.files()
        setup = ruleset.setup(lambda file_hash: str(files[file_hash]))
        clock = {"move_time_ms": time_ms, "bank_ms": 0, "increment_ms": 0}
        match = Match("", state.to_move, len(state.scores), ruleset, setup, clock, params or {})
        message = {"time_ms": time_ms, "seed": seed, "scores": state.scores}
        legal = list(state.legal_moves()) if ruleset.lists_legal_moves else None
        view = state.view(state.to_move, placements)
        return cls(match, message | {ruleset.game: view, "legal": legal})

    @property
    def moves(self) -> tuple[PlayedMove, ...]:
        """The game so far, this seat's own moves included."""
        if self._moves is None:
            self._moves = convert(self._told[: self._told_count], tuple[PlayedMove, ...])
        return self._moves

    @property
    def state(self) -> State:
        """The position, as far as this seat can know it. `State.play` returns the next one."""
        if self._state is None:
            self._state = self.ruleset.restore(self.seat, self.scores, self.view)
        return self._state

    @property
    def random(self) -> "Random":
        """Seeded for this turn. With no other randomness, a tournament's seed repeats its games."""
        if self._random is None:
            from random import Random

            self._random = Random(self.seed)
        return self._random

    def legal_moves(self) -> list[str]:
        """Every move that the referee would accept now, but for `resign`."""
        return list(self.legal or self.state.legal_moves())

    def points(self, move: str) -> int:
        """What the move would score. Raises `Refusal` for one that the rules don't allow."""
        return self.state.play(self.seat, move)[1].points

    def after(self, *moves: str) -> State:
        """The position after these moves, each made by whoever is then to move."""
        state = self.state
        for move in moves:
            state, _ = state.play(state.to_move, move)
        return state

    def time_left_ms(self) -> float:
        """What remains of `time_ms`. The clock started a little earlier, so keep a margin."""
        return self.time_ms - (time.monotonic() - self._asked_at) * 1000
