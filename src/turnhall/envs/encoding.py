"""Numbers for a game's moves and views, found by seeded play, so that it needs no code for them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from turnhall.gamekit import Deal, Ruleset, State

_SAMPLED_POSITIONS = 4000
_MAX_MOVES_LISTED = 200_000
_MAX_FEATURES = 4096
_MAX_ONE_HOT_VALUES = 12
_MAX_WORD_CHARACTERS = 16

Feature = tuple[str, object]
"""A path in a view, and a value: it is 1 where the view has that. With `...`, it is the number."""


class Encoding:
    """The same for one ruleset, count of seats and version of Turnhall."""

    def __init__(self, ruleset: Ruleset, seats: int) -> None:
        moves, most = set[str](), 0
        values: dict[str, Counter[object]] = defaultdict(Counter)
        for state in _sample(ruleset, seats):
            moves.update(legal := list(state.legal_moves()))
            most = max(most, len(legal))
            for place, value in _seen(state, state.to_move):
                values[place][value] += 1
        self.moves = sorted(moves, key=lambda move: (len(move), move))
        """The first actions. Each later one stands for a legal move that is not among these."""
        self.action_count = len(moves) + most
        self._numbers = {move: number for number, move in enumerate(self.moves)}
        self.features = _features(values)
        self._columns = {feature: column for column, feature in enumerate(self.features)}

    def actions(self, state: State) -> dict[int, str]:
        """The legal ones, with their moves."""
        legal = sorted(state.legal_moves())
        unlisted = (move for move in legal if move not in self._numbers)
        spare = zip(range(len(self.moves), self.action_count), unlisted, strict=False)
        return {self._numbers[move]: move for move in legal if move in self._numbers} | dict(spare)

    def observe(self, state: State, seat: int) -> NDArray[np.float32]:
        numbers = np.zeros(len(self.features), np.float32)
        for place, value in _seen(state, seat):
            if (column := self._columns.get((place, value))) is not None:
                numbers[column] = 1
            elif isinstance(value, int | float) and (place, ...) in self._columns:
                numbers[self._columns[place, ...]] = value
        return numbers


def _sample(ruleset: Ruleset, seats: int) -> Iterator[State]:
    random, state, listed = Random(0), None, 0
    for _ in range(_SAMPLED_POSITIONS):
        if state is None or state.outcome:
            state = ruleset.start(seats, Deal(random.randbytes(32)))
        yield state
        legal = sorted(state.legal_moves())
        if (listed := listed + len(legal)) > _MAX_MOVES_LISTED:
            return
        state = state.play(state.to_move, random.choice(legal))[0]


def _features(values: dict[str, Counter[object]]) -> list[Feature]:
    counts: Counter[Feature] = Counter()
    for place, seen in values.items():
        is_number = all(isinstance(value, int | float) for value in seen)
        if is_number and len(seen) > _MAX_ONE_HOT_VALUES:
            counts[place, ...] = seen.total()
        else:
            counts.update({(place, value): count for value, count in seen.items()})
    return sorted((feature for feature, _ in counts.most_common(_MAX_FEATURES)), key=repr)


def _seen(state: State, seat: int) -> Iterator[Feature]:
    return _leaves("", {"seat": seat, "scores": state.scores, "view": state.view(seat)})


def _leaves(place: str, value: object) -> Iterator[Feature]:
    # A long text is usually a drawing, so each character is a feature.
    is_drawing = isinstance(value, str) and len(value) > _MAX_WORD_CHARACTERS
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{place}/{key}", item)
    elif isinstance(value, list | tuple) or (is_drawing and isinstance(value, str)):
        for index, item in enumerate(value):
            yield from _leaves(f"{place}/{index}", item)
    elif value is not None:
        yield place, value
