"""The Dots solver's oracle: a table of every subset of the free lines, which uses no theory.

The table is a matrix: the first half of the lines picks the column, the rest the row. Filling it a
whole row or column at a time keeps NumPy on contiguous bytes, about ten times as fast as indexing
each position.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from turnhall.games.dots.board import Grid, Line, boxes_closed

Values = NDArray[np.int8]
Subsets = NDArray[np.int64]

_ROWS_AT_ONCE = 256
_BELOW_ANY_VALUE = -127


class Solution:
    """Solves a position and all that can follow it, in 2 ** (free lines) bytes."""

    def __init__(self, board: Grid, free: int) -> None:
        self._lines = board.lines_in(free)
        # For each line, and each box beside it, the other sides that must be drawn first.
        blockers = [
            [self._subset(box.sides ^ line.bit) for box in line.boxes] for line in self._lines
        ]
        self._table = _fill(blockers).reshape(-1)

    def value(self, free: int) -> int:
        """Of the boxes still open, how many more the player to move gets than the other."""
        return int(self._table[self._subset(free)])

    def move_value(self, free: int, line: Line) -> int:
        """`value`, if the player draws this line and both then play perfectly."""
        closed, after = boxes_closed(line, free), self.value(free ^ line.bit)
        return closed + after if closed else -after

    def _subset(self, mask: int) -> int:
        return sum(1 << index for index, line in enumerate(self._lines) if mask & line.bit)


def _by_size(bits: int) -> list[Subsets]:
    """All subsets of so many lines, smaller ones first, since a move leads to a smaller one."""
    subsets = np.arange(1 << bits, dtype=np.int64)
    sizes = np.bitwise_count(subsets)
    return [subsets[sizes == size] for size in range(bits + 1)]


def _fill(blockers: list[list[int]]) -> Values:
    low_bits = len(blockers) // 2
    high_bits = len(blockers) - low_bits
    low_mask = (1 << low_bits) - 1
    by_row = [[(b >> low_bits, b & low_mask) for b in line] for line in blockers[low_bits:]]
    by_column = [[(b & low_mask, b >> low_bits) for b in line] for line in blockers[:low_bits]]
    table = np.empty((1 << high_bits, 1 << low_bits), np.int8)
    all_columns = np.arange(1 << low_bits, dtype=np.int64)
    column_layers = _by_size(low_bits)
    for layer in _by_size(high_bits):
        for start in range(0, len(layer), _ROWS_AT_ONCE):
            rows = layer[start : start + _ROWS_AT_ONCE]
            block = np.full((len(rows), len(all_columns)), _BELOW_ANY_VALUE, np.int8)
            if rows[0] == 0:
                block[0, 0] = 0
            _try_moves(block, table, rows, all_columns, by_row)
            turned = np.ascontiguousarray(block.T)
            for columns in column_layers:
                best = turned[columns]
                _try_moves(best, turned, columns, rows, by_column)
                turned[columns] = best
            table[rows] = turned.T
    return table


def _try_moves(
    best: Values,
    solved: Values,
    subsets: Subsets,
    others: Subsets,
    blockers: Sequence[Sequence[tuple[int, int]]],
) -> None:
    """Raise `best[i, j]` to the value of drawing each line of `subsets[i]` beside `others[j]`."""
    for index, boxes in enumerate(blockers):
        places = np.flatnonzero(subsets & (1 << index))
        after = subsets[places] ^ (1 << index)
        values = solved[after]
        closed = np.zeros(values.shape, np.int8)
        for here, there in boxes:
            closed[after & here == 0] += (others & there == 0).view(np.int8)
        # The sign flips where no box is closed, because the turn passes.
        values *= (closed > 0).view(np.int8) * np.int8(2) - np.int8(1)
        values += closed
        best[places] = np.maximum(best[places], values, out=values)
