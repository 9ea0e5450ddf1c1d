"""Linear algebra on a graph's weighted Laplacian, with the prior's precision on its diagonal.

Where most players have few opponents, they are eliminated one at a time, the least linked first.
Only the players who are left need a dense matrix.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

MIN_SPARSE_SIZE = 400
# Eliminating a player costs the square of this, in Python.
_MAX_DEGREE = 16
# So small that its square is lost, which makes an imaginary part a derivative.
_STEP = 1e-30


class PlayerGraph(NamedTuple):
    first: Indexes
    second: Indexes
    size: int
    precision: float


class Laplacian(Protocol):
    def solve(self, pull: Floats) -> Floats: ...

    def resistances(self) -> Floats:
        """Between the two players of each link."""

    def sandwich(self, filling: Floats) -> Floats:
        """The diagonal of inverse × filling × inverse, with each player set against the mean."""


def laplacians_of(graph: PlayerGraph) -> Callable[[Floats], Laplacian]:
    """Gives the matrix for any weights of the links."""
    if graph.size >= MIN_SPARSE_SIZE and len(graph.first) <= graph.size * _MAX_DEGREE:
        steps = _elimination_order(graph)
        if 2 * len(steps) >= graph.size:
            return partial(_Sparse, graph, steps)
    return partial(_Dense, graph)


class _Dense:
    def __init__(self, graph: PlayerGraph, weights: Floats) -> None:
        self._graph = graph
        self._weights = weights

    def _matrix(self, weights: Floats) -> Floats:
        first, second, size, precision = self._graph
        half = np.bincount(first * size + second, -weights, size * size).reshape(size, size)
        square = half + half.T
        np.fill_diagonal(square, precision - square.sum(axis=1))
        return np.asarray(square, float)

    @cached_property
    def _centred_inverse(self) -> Floats:
        inverse = np.asarray(np.linalg.inv(self._matrix(self._weights)), float)
        inverse -= inverse.mean(axis=1, keepdims=True)
        return inverse

    def solve(self, pull: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self._matrix(self._weights), pull), float)

    def resistances(self) -> Floats:
        inverse, first, second = self._centred_inverse, self._graph.first, self._graph.second
        return inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]

    def sandwich(self, filling: Floats) -> Floats:
        inverse = self._centred_inverse
        return np.asarray(((inverse @ self._matrix(filling)) * inverse).sum(axis=1))


def _elimination_order(graph: PlayerGraph) -> dict[int, list[int]]:
    """Each player who is eliminated, in order, with the neighbours that it has by then."""
    neighbours: list[set[int]] = [set() for _ in range(graph.size)]
    for first, second in zip(graph.first.tolist(), graph.second.tolist(), strict=True):
        neighbours[first].add(second)
        neighbours[second].add(first)
    waiting = sorted((len(others), player) for player, others in enumerate(neighbours))
    steps: dict[int, list[int]] = {}
    while waiting and waiting[0][0] <= _MAX_DEGREE:
        degree, player = heapq.heappop(waiting)
        if player in steps or degree != len(neighbours[player]):
            continue
        steps[player] = sorted(neighbours[player])
        for other in steps[player]:
            neighbours[other] |= neighbours[player]
            neighbours[other] -= {player, other}
            heapq.heappush(waiting, (len(neighbours[other]), other))
    return steps


class _Sparse:
    """The factors L D Lᵀ for the eliminated players, and what they leave for the rest."""

    def __init__(
        self, graph: PlayerGraph, steps: dict[int, list[int]], weights: NDArray[Any]
    ) -> None:
        self._graph, self._steps, self._weights = graph, steps, weights
        self._links = list(zip(graph.first.tolist(), graph.second.tolist(), strict=True))
        rows: list[dict[int, Any]] = [
            defaultdict(float, {player: graph.precision}) for player in range(graph.size)
        ]
        for (first, second), weight in zip(self._links, weights.tolist(), strict=True):
            for one, other in ((first, second), (second, first)):
                rows[one][one] += weight
                rows[one][other] -= weight
        self._columns = []
        for player, others in steps.items():
            row, pivot = rows[player], rows[player][player]
            factors = [(other, row[other] / pivot) for other in others]
            for one, factor in factors:
                changed = rows[one]
                del changed[player]
                for other in others:
                    changed[other] -= factor * row[other]
            self._columns.append((player, pivot, factors))
        self._rest = [player for player in range(graph.size) if player not in steps]
        self._places = {player: place for place, player in enumerate(self._rest)}
        self._core = np.zeros((len(self._rest),) * 2, weights.dtype)
        for place, player in enumerate(self._rest):
            columns = [self._places[other] for other in rows[player]]
            self._core[place, columns] = list(rows[player].values())

    def solve(self, pull: Floats) -> Floats:
        values = pull.tolist()
        for player, _, factors in self._columns:
            for other, factor in factors:
                values[other] -= factor * values[player]
        solved = np.linalg.solve(self._core, np.array([values[each] for each in self._rest], float))
        for player, value in zip(self._rest, solved.tolist(), strict=True):
            values[player] = value
        for player, pivot, factors in reversed(self._columns):
            later = sum(factor * values[other] for other, factor in factors)
            values[player] = values[player] / pivot - later
        return np.array(values)

    def _inverse(self) -> Callable[[int, int], Any]:
        """Known on the diagonal and wherever L has an entry (Takahashi, Fagan and Chen, 1973)."""
        core, places = np.linalg.inv(self._core), self._places
        found: dict[tuple[int, int], Any] = {}

        def entry(one: int, other: int) -> Any:
            if (one, other) in found:
                return found[one, other]
            return core.item(places[one], places[other])

        for player, pivot, factors in reversed(self._columns):
            for one, _ in factors:
                value = -sum(factor * entry(one, other) for other, factor in factors)
                found[player, one] = found[one, player] = value
            later = sum(factor * found[player, other] for other, factor in factors)
            found[player, player] = 1 / pivot - later
        return entry

    def resistances(self) -> Floats:
        entry = self._inverse()
        return np.array([entry(a, a) + entry(b, b) - 2 * entry(a, b) for a, b in self._links])

    def sandwich(self, filling: Floats) -> Floats:
        """It is how fast the inverse falls as the filling is added to the matrix."""
        graph, nudge = self._graph, _STEP * 1j
        nudged = graph._replace(precision=graph.precision * (1 + nudge))  # type: ignore[arg-type]
        entry = _Sparse(nudged, self._steps, self._weights + nudge * filling)._inverse()
        diagonal = np.array([-entry(each, each).imag / _STEP for each in range(graph.size)])
        # The mean of all the players is known only from the prior.
        return np.asarray(diagonal - 1 / (graph.size * graph.precision), float)
