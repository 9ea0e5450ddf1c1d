"""The lines and boxes of one size of board, worked out once. A set of lines is a bit mask."""

from functools import lru_cache

from msgspec import Struct

from turnhall.gamekit import ScoreLine

_COLUMNS = "abcdefghijklmnopqrstuvwxyz"
Dot = tuple[int, int]
"""Row and column, from 0."""
Marks = tuple[tuple[str, str], ...]


class Box(Struct, frozen=True, gc=False):
    index: int
    name: str
    """Its top-left dot."""
    sides: int
    marks: tuple[Marks, ...]
    """`Ruling.marks` for closing it, by seat."""
    scored: tuple[tuple[ScoreLine, ...], ...]
    """By seat: its point as a move's first box, and as its second."""


class Line(Struct, frozen=True, gc=False):
    index: int
    name: str
    bit: int
    earlier: int
    """The lines before it in board order."""
    boxes: tuple[Box, ...]
    marks: tuple[Marks, ...]
    """`Ruling.marks` for drawing it, by seat."""


def dot_name(dot: Dot) -> str:
    return f"{_COLUMNS[dot[1]]}{dot[0] + 1}"


def line_name(first: Dot, second: Dot) -> str:
    return f"{dot_name(min(first, second))}-{dot_name(max(first, second))}"


class Grid:
    """`rows` and `cols` count dots."""

    __slots__ = ("all_lines", "boxes", "cols", "line_named", "lines", "rows")

    def __init__(self, rows: int, cols: int) -> None:
        self.rows = rows
        self.cols = cols
        names = [
            line_name((row, col), end)
            for row in range(rows)
            for col in range(cols)
            for end in ((row, col + 1), (row + 1, col))
            if end[0] < rows and end[1] < cols
        ]
        bits = {name: 1 << index for index, name in enumerate(names)}
        beside: dict[str, list[Box]] = {name: [] for name in names}
        boxes = []
        for index in range((rows - 1) * (cols - 1)):
            corner = divmod(index, cols - 1)
            sides = _sides(corner)
            boxes.append(_box(index, dot_name(corner), sum(bits[side] for side in sides)))
            for side in sides:
                beside[side].append(boxes[-1])
        self.boxes = tuple(boxes)
        self.lines = tuple(
            Line(index, name, bit, bit - 1, tuple(beside[name]), (((name, "0"),), ((name, "1"),)))
            for index, (name, bit) in enumerate(bits.items())
        )
        self.line_named = {line.name: line for line in self.lines}
        self.all_lines = (1 << len(names)) - 1

    def lines_in(self, mask: int) -> list[Line]:
        return [line for line in self.lines if mask & line.bit]


def _box(index: int, name: str, sides: int) -> Box:
    scored = (
        tuple(ScoreLine(seat, 1, rule, f"box {name}") for rule in ("D3", "D4")) for seat in (0, 1)
    )
    return Box(index, name, sides, (((name, "0"),), ((name, "1"),)), tuple(scored))


def _sides(corner: Dot) -> tuple[str, ...]:
    row, col = corner
    others = ((row, col + 1), (row + 1, col))
    return tuple(line_name(end, other) for end in (corner, (row + 1, col + 1)) for other in others)


@lru_cache(maxsize=32)
def board_of(rows: int, cols: int) -> Grid:
    return Grid(rows, cols)


def boxes_closed(line: Line, free: int) -> int:
    """How many boxes drawing this free line would close."""
    return sum(free & box.sides == line.bit for box in line.boxes)


def is_safe(line: Line, free: int) -> bool:
    """Whether drawing this free line gives no box a third side, or a fourth."""
    return all((free & box.sides).bit_count() > 2 for box in line.boxes)
