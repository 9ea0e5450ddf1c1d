"""Exact values and best moves, in terms of a board's lines.

A value is how many more of the open boxes the player to move gets than the other, if both play
perfectly. `free` is a mask of the lines not yet drawn.
"""

import mmap
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from turnhall.games.dots.board import Grid, Line, boxes_closed
from turnhall.games.dots.chains import Chains, lines_by_chain, open_chain, price_of_control
from turnhall.games.dots.solver.book import book_of
from turnhall.games.dots.solver.captures import captures_on
from turnhall.games.dots.solver.compiled import search_type, slowdown

_NO_LIMIT = 1 << 60
# Reading a board in Python takes as long as so many compiled nodes. On a large one it adds up.
_NODES_PER_LINE, _NODES_PER_FREE_LINE, _NODES_PER_CHAIN = 2, 15, 10


class _Choice(NamedTuple):
    """Someone may take `boxes` and then move in `rest`, or pay `price` to make the other move."""

    boxes: int
    price: int
    rest: Chains

    def value(self, rest_value: int) -> int:
        taking = self.boxes + rest_value
        return max(taking, self.boxes - self.price - rest_value) if self.price else taking


class _Move(NamedTuple):
    """Equivalent lines. `then` is the opponent's choice, unless the lines close boxes."""

    lines: list[Line]
    closed: int
    then: _Choice


class Solver:
    """Solves positions of one board, and remembers what it proves in a table of a fixed size.

    Any question raises `OutOfBudget` once the budget that `allow` set is spent, or if the position
    has over 90 chains. What was proved is kept, so it can be asked again. The same questions in
    the same order take the same nodes on every machine. Not safe to share between threads.
    """

    def __init__(self, board: Grid, table_mb: int = 16, *, use_book: bool = True) -> None:
        self._board = board
        self._book = book_of(board) if use_book else None
        self._search = search_type()(_table_memory(table_mb))
        self._slowdown = slowdown()
        self.allow()

    @property
    def nodes(self) -> int:
        """The work so far: the positions looked at, and a charge for reading boards."""
        return self._search.nodes

    def allow(
        self, nodes: int | None = None, should_stop: Callable[[], bool] | None = None
    ) -> None:
        """Set the budget for all later questions. `should_stop` is asked every 4,096 nodes."""
        # Even with no deadline, a call into Python lets Ctrl-C through.
        self._search.allow(_NO_LIMIT if nodes is None else nodes, should_stop or (lambda: False))

    def is_in_book(self, free: int) -> bool:
        """Whether every question about this position is answered at once, with no budget."""
        return self._book is not None and self._book.has_every_move(free)

    def value(self, free: int) -> int:
        booked = self._book.value(free) if self._book else None
        return self._value(self._choice(free)) if booked is None else booked

    def move_value(self, free: int, line: Line) -> int:
        """`value`, if the player draws this line."""
        closed, after = boxes_closed(line, free), self.value(free ^ line.bit)
        return closed + after if closed else -after

    def best_lines(self, free: int) -> list[Line]:
        """Every line that keeps `value`, in board order."""
        top = self.value(free)
        if self.is_in_book(free):
            return self._book_lines(free, top)
        best = [move for move in self._moves(free, top) if self._move_reaches(move, top)]
        return sorted((line for move in best for line in move.lines), key=lambda line: line.index)

    def line_reaching(self, free: int, target: int) -> Line | None:
        """A line worth at least `target`, if there is one. Far cheaper than `best_lines`."""
        if self.is_in_book(free):
            return next(iter(self._book_lines(free, target)), None)
        if not self._reaches(self._choice(free), target):
            return None
        # The proof just made is in the table, so trying its move first saves a search of others.
        moves = sorted(self._moves(free, target), key=self._known_value, reverse=True)
        return next((move.lines[0] for move in moves if self._move_reaches(move, target)), None)

    def _book_lines(self, free: int, target: int) -> list[Line]:
        lines = self._board.lines_in(free)
        return [line for line in lines if self.move_value(free, line) >= target]

    def _charge(self, compiled_nodes: int) -> None:
        self._search.charge(compiled_nodes // self._slowdown)

    def _choice(self, free: int) -> _Choice:
        self._charge(
            _NODES_PER_LINE * len(self._board.lines) + _NODES_PER_FREE_LINE * free.bit_count()
        )
        captures = captures_on(self._board, free)
        chains = lines_by_chain(self._board, free ^ captures.lines)
        return _Choice(captures.boxes, captures.price, tuple(chain for chain, _ in chains))

    def _moves(self, free: int, target: int) -> Iterator[_Move]:
        """Enough moves to reach `target` if any does, and all that do if it is `value`."""
        captures = captures_on(self._board, free)
        if not captures.boxes:
            yield from self._openings(free)
            return
        # A line elsewhere only hands these boxes over. So does one among them that closes
        # nothing, which can pay only if there are no more than a double-dealing move leaves.
        may_decline = 2 * captures.boxes == captures.price
        for line in self._board.lines_in(captures.lines):
            closed = boxes_closed(line, free)
            if closed or may_decline:
                yield _Move([line], closed, self._choice(free ^ line.bit))

    def _openings(self, free: int) -> Iterator[_Move]:
        chains = lines_by_chain(self._board, free)
        position = tuple(chain for chain, _ in chains)
        for index, (chain, lines) in enumerate(chains):
            self._charge(_NODES_PER_CHAIN * len(position))
            given, rest = open_chain(position, index)
            if chain[0] == 2:
                # Opened in the middle it must be taken, but from an end it can be declined.
                yield _Move([lines[1]], 0, _Choice(given, 0, rest))
                yield _Move([lines[0], lines[2]], 0, _Choice(given, 4, rest))
            else:
                yield _Move(lines, 0, _Choice(given, price_of_control(chain), rest))

    def _value(self, choice: _Choice) -> int:
        lower, upper = self._search.known(choice.rest)
        # Most values are near 0, and a target far from the value is quick to settle.
        bound = 0
        while lower < upper:
            target = min(max(bound, lower + 1), upper)
            bound = self._search.bound(choice.rest, target)
            lower, upper = (bound, upper) if bound >= target else (lower, bound)
        return choice.value(lower)

    def _reaches(self, choice: _Choice, target: int) -> bool:
        boxes, price, rest = choice
        if price and boxes - price // 2 >= target:
            return True
        if self._search.bound(rest, target - boxes) >= target - boxes:
            return True
        too_good = boxes - price - target + 1
        return price > 0 and self._search.bound(rest, too_good) < too_good

    def _move_reaches(self, move: _Move, target: int) -> bool:
        if move.closed:
            return self._reaches(move.then, target - move.closed)
        return not self._reaches(move.then, 1 - target)

    def _known_value(self, move: _Move) -> int:
        """Roughly the least that the table promises for a move."""
        ends = [move.then.value(bound) for bound in self._search.known(move.then.rest)]
        return move.closed + min(ends) if move.closed else -max(ends)


def _table_memory(megabytes: int) -> memoryview:
    """Mapped, so that it is aligned to cache lines and takes no memory until it is used."""
    memory = mmap.mmap(-1, megabytes << 20, access=mmap.ACCESS_COPY)
    # Only Linux has large pages, and not every kernel. They make a look-up much cheaper.
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(memory).cast("Q")
