"""Dots and Boxes seen as chains: runs of boxes that each have two free sides.

A chain ends at the edge of the board or at a junction, a box with three or four free sides. Every
line of one chain gives the same boxes away, so a search over chains is far smaller than one over
lines. The view is that of Berlekamp's strings and coins.
"""

from typing import NamedTuple

from turnhall.games.dots.board import Box, Grid, Line

EDGE = 0
LOOP = -1

Chain = tuple[int, int, int]
"""Its boxes, then its two ends in order: `EDGE`, a junction's number, or `LOOP` for both.

A chain of no boxes is a safe line.
"""
Chains = tuple[Chain, ...]
"""Sorted. No box in it can be taken at once."""


class Offer(NamedTuple):
    """Boxes that can be taken in a row, by drawing `lines` in order."""

    lines: list[Line]
    boxes: int

    @property
    def handout(self) -> int:
        """The boxes to leave so that the opponent must move next (the double-cross), or 0."""
        needed = 2 if self.boxes == len(self.lines) else 4
        return needed if self.boxes >= needed else 0


def _follow(board: Grid, free: int, start: Box | None, line: Line) -> tuple[list[Line], Box | None]:
    """Cross `line` and go on along the chain. Return its lines, and the box that it ends at."""
    lines, box = [line], start
    while True:
        box = next((other for other in lines[-1].boxes if other is not box), None)
        if box is None or box is start or (free & box.sides).bit_count() != 2:
            return lines, box
        lines.append(board.lines[(free & box.sides ^ lines[-1].bit).bit_length() - 1])


def offers(board: Grid, free: int) -> list[Offer]:
    found, far_ends = [], set()
    for box in board.boxes:
        sides = free & box.sides
        if sides.bit_count() == 1 and box.index not in far_ends:
            lines, end = _follow(board, free, box, board.lines[sides.bit_length() - 1])
            if end is not None and (free & end.sides).bit_count() == 1:
                far_ends.add(end.index)
                found.append(Offer(lines, len(lines) + 1))
            else:
                found.append(Offer(lines, len(lines)))
    return found


def chains_on(board: Grid, free: int) -> list[tuple[Chain, Line]]:
    """The chains of a board with nothing on offer, sorted, each with the line that opens it."""
    # Opening a chain of two in the middle leaves no room for a double-cross.
    return [(chain, lines[len(lines) // 2]) for chain, lines in lines_by_chain(board, free)]


def lines_by_chain(board: Grid, free: int) -> list[tuple[Chain, list[Line]]]:
    """As `chains_on`, but with all the lines of each chain, from one end to the other."""
    starts: list[tuple[Box | None, Line]] = []
    inner: list[tuple[Box | None, Line]] = []
    for line in board.lines_in(free):
        junctions = [box for box in line.boxes if (free & box.sides).bit_count() > 2]
        if junctions or len(line.boxes) == 1:
            starts.append((junctions[0] if junctions else None, line))
        else:
            inner.append((line.boxes[0], line))
    chains, seen = [], set()
    for number, (start, line) in enumerate(starts + inner):
        if line.index in seen:
            continue
        lines, end = _follow(board, free, start, line)
        seen.update([crossed.index for crossed in lines])
        near, far = (EDGE if box is None else box.index + 1 for box in (start, end))
        chain = (len(lines) - 1, min(near, far), max(near, far))
        chains.append((chain if number < len(starts) else (len(lines), LOOP, LOOP), lines))
    return sorted(chains, key=lambda pair: pair[0])


def open_chain(position: Chains, index: int) -> tuple[int, Chains]:
    """Return how many boxes opening a chain offers, and the position once they are all taken."""
    chains = list(position)
    boxes, near, far = chains.pop(index)
    if far <= EDGE:
        return boxes, tuple(chains)
    boxes += _settle(chains, far)
    if EDGE < near != far:
        _settle(chains, near)
    chains.sort()
    return boxes, tuple(chains)


def _settle(chains: list[Chain], junction: int) -> int:
    """Dissolve a junction that has under three sides left. Return the boxes that fall with it."""
    meeting = [chain for chain in chains if chain[1] == junction or chain[2] == junction]
    if len(meeting) > 2:
        return 0
    first, last = meeting[0], meeting[-1]
    near, far = first[1] + first[2] - junction, last[1] + last[2] - junction
    if len(meeting) == 2:
        if junction != near and junction != far:
            chains.remove(first)
            chains.remove(last)
            boxes = first[0] + last[0] + 1
            chains.append((boxes, near, far) if near < far else (boxes, far, near))
        return 0
    chains.remove(first)
    if near == junction:
        chains.append((first[0] + 1, LOOP, LOOP))
        return 0
    if near > EDGE:
        _settle(chains, near)
    return first[0] + 1


def price_of_control(chain: Chain) -> int:
    """What the margin falls by for declining the last boxes of this chain; 0 if one can't."""
    return 8 if chain[1] == LOOP else 4 if chain[0] > 2 else 0


def boxes_in(position: Chains) -> int:
    junctions = {end for chain in position for end in chain[1:] if end > EDGE}
    return sum([chain[0] for chain in position]) + len(junctions)
