"""Takes the boxes on offer, and says what it would cost to decline the last of them."""

from typing import NamedTuple

from turnhall.games.dots.board import Grid, boxes_closed


class Captures(NamedTuple):
    boxes: int
    """All that the mover can take in a row."""
    lines: int
    """The lines drawn to take them, as a mask."""
    price: int
    """What the margin falls by if the mover leaves two boxes or four, so that the opponent must
    move next (the double-dealing move). 0 if that can't be done."""


def captures_on(board: Grid, free: int) -> Captures:
    left, taken = free, set()
    waiting = [box for box in board.boxes if (free & box.sides).bit_count() == 1]
    while waiting:
        side = left & waiting.pop().sides
        if side.bit_count() == 1:
            left ^= side
            for box in board.lines[side.bit_length() - 1].boxes:
                if left & box.sides:
                    waiting.append(box)
                else:
                    taken.add(box.index)
    # Any of these lines that closes no box yet can be kept for last, to hand out the two boxes
    # behind it. If there are boxes to take on both its sides, that makes four.
    prices = [
        4 * sum(box.index in taken for box in line.boxes)
        for line in board.lines_in(free ^ left)
        if not boxes_closed(line, free)
    ]
    return Captures(len(taken), free ^ left, min(prices, default=0))
