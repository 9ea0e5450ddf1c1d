"""The expert's use of the solver: a move that is proved to win, or at least to draw."""

from collections.abc import Callable
from contextlib import suppress
from math import log2

from turnhall.games.dots.board import Line, is_safe
from turnhall.games.dots.solver import OutOfBudget, Solver, slowdown
from turnhall.games.dots.state import DotsState

_NODES_PER_TABLE_MB, _MAX_TABLE_MB = 100_000, 64
# Each safe line about doubles a search. One with this many more than the budget covers is hopeless.
_SPARE_SAFE_LINES = 8


def proved_line(state: DotsState, nodes: int, is_late: Callable[[], bool]) -> Line | None:
    """The best line that the budget proves. None if it proves no draw."""
    board, free, nodes = state.board, state.free, max(1, nodes // slowdown())
    solver = Solver(board, min(1 + nodes // _NODES_PER_TABLE_MB, _MAX_TABLE_MB))
    safe_lines = sum(is_safe(line, free) for line in board.lines_in(free))
    if safe_lines > log2(nodes) + _SPARE_SAFE_LINES and not solver.is_in_book(free):
        return None
    solver.allow(nodes, is_late)
    target, line = state.scores[1 - state.to_move] - state.scores[state.to_move], None
    # A margin is as odd or even as the number of boxes left.
    target += (target + len(board.boxes) - sum(state.scores)) % 2
    with suppress(OutOfBudget):
        while better := solver.line_reaching(free, target):
            line, target = better, target + 2
    return line
