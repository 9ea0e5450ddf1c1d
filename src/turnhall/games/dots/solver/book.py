"""The values of the default board's first positions, which take minutes each to solve.

scripts/make_dots_book.py writes book.json.
"""

from functools import cache
from pathlib import Path

import msgspec

from turnhall.games.dots.board import Dot, Grid, line_name

PATH = Path(__file__).with_name("book.json")
SIDE = 5


class Contents(msgspec.Struct, frozen=True):
    depth: int
    """Every position with up to so many lines drawn is covered."""
    positions: dict[int, list[int]]
    """By value, the drawn lines as `Symmetries.least` gives them. The rest have the value 0."""


class Symmetries:
    """The eight ways to turn and mirror a square board."""

    def __init__(self, board: Grid) -> None:
        last = board.rows - 1
        dots = [(row, col) for row in range(board.rows) for col in range(board.cols)]

        def images(dot: Dot) -> list[Dot]:
            return [
                (row, col)
                for down, across in (dot, dot[::-1])
                for row in (down, last - down)
                for col in (across, last - across)
            ]

        self._board = board
        self._images = {
            name: [
                board.line_named[line_name(*ends)].bit
                for ends in zip(images(first), images(second), strict=True)
            ]
            for first in dots
            for second in dots
            if (name := line_name(first, second)) in board.line_named
        }

    def least(self, lines: int) -> int:
        """The smallest mask among the images of a set of lines."""
        images = [self._images[line.name] for line in self._board.lines_in(lines)]
        return min(map(sum, zip(*images, strict=True)), default=0)


class Book:
    def __init__(self, board: Grid, contents: Contents) -> None:
        self._all_lines = board.all_lines
        self._symmetries = Symmetries(board)
        self._depth = contents.depth
        self._values = {
            drawn: value for value, positions in contents.positions.items() for drawn in positions
        }

    def value(self, free: int) -> int | None:
        drawn = self._all_lines ^ free
        if drawn.bit_count() > self._depth:
            return None
        return self._values.get(self._symmetries.least(drawn), 0)

    def has_every_move(self, free: int) -> bool:
        return (self._all_lines ^ free).bit_count() < self._depth


@cache
def _default_book(board: Grid) -> Book:
    return Book(board, msgspec.json.decode(PATH.read_bytes(), type=Contents))


def book_of(board: Grid) -> Book | None:
    return _default_book(board) if board.rows == board.cols == SIDE else None
