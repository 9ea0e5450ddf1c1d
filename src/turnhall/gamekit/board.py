"""A description of what to draw, from which the site makes a board and a terminal its text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from msgspec import json

Style = Literal["squares", "checkered", "holes", "points", "hexes", "plain"]
Shape = Literal["disc", "card", "die", "spot", "label", "name"]
Point = tuple[float, float]
"""A column from the left and a row from the top, each from 0."""

_SEAT_LETTERS = "xoabcd"


class _Piece(NamedTuple):
    shape: Shape
    seat: int | None
    text: str


class Board:
    """`columns` and `rows` are each a count, or the labels to write along that edge."""

    def __init__(
        self,
        columns: int | Iterable[object],
        rows: int | Iterable[object],
        style: Style = "squares",
        caption: str = "",
    ) -> None:
        _require(style, get_args(Style), "style")
        self.columns, self.rows = _labels(columns), _labels(rows)
        self.style, self.caption = style, caption
        self.clicks: dict[str, list[str]] = {}
        """For each move, the ways to make it: places to click in turn, as `0,1 0,2`."""
        self._pieces: dict[Point, _Piece] = {}
        self._lines: dict[str, int | None] = {}

    def put(
        self, x: float, y: float, seat: int | None = None, text: object = "", shape: Shape = "disc"
    ) -> None:
        """Draw a piece in a seat's colour. A card or a die whose `text` is None is face down."""
        _require(shape, get_args(Shape), "shape")
        if seat not in (None, *range(len(_SEAT_LETTERS))):
            raise ValueError(f"a seat is a number from 0, not {seat!r}. Give letters as text=.")
        self._place((x, y))
        self._pieces[x, y] = _Piece(shape, seat, "" if text is None else str(text))

    def line(self, start: Point, end: Point, seat: int | None = None) -> None:
        """Join two places, under the pieces."""
        self._lines[f"line {self._place(start)} {self._place(end)}"] = seat

    def click(self, move: object, *places: Point) -> None:
        """Clicking these places in turn makes the move, whenever it is legal."""
        self.clicks.setdefault(str(move), []).append(" ".join(map(self._place, places)))

    def marks(self) -> dict[str, str]:
        """As the site's board takes it: JSON, by place."""
        frame = {"columns": self.columns, "rows": self.rows, "style": self.style}
        parts: dict[str, object] = {"board": frame, "caption": self.caption, **self._lines}
        parts |= {self._place(point): piece for point, piece in self._pieces.items()}
        return {place: json.encode(part).decode() for place, part in parts.items()}

    def text(self) -> str:
        empty = " " if self.style == "plain" else "."
        cells = [[empty] * len(self.columns) for _ in self.rows]
        for (x, y), piece in self._pieces.items():
            cells[round(y)][round(x)] = _letters(piece)
        table = [[label, *row] for label, row in zip(self.rows, cells, strict=True)]
        if any(self.columns):
            table.insert(0, ["", *self.columns])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [" ".join(map(str.rjust, row, widths)).rstrip() for row in table]
        if self.style == "hexes":
            lines = [" " * number + line for number, line in enumerate(lines)]
        return "\n".join([*lines, self.caption] if self.caption else lines)

    def _place(self, point: Point) -> str:
        x, y = point
        if not (0 <= x <= len(self.columns) - 1 and 0 <= y <= len(self.rows) - 1):
            size = f"{len(self.columns)} columns and {len(self.rows)} rows"
            raise ValueError(f"({x}, {y}) is off the board, which has {size}, counted from 0.")
        return f"{x:g},{y:g}"


def _labels(given: int | Iterable[object]) -> list[str]:
    return [""] * given if isinstance(given, int) else list(map(str, given))


def _letters(piece: _Piece) -> str:
    if piece.shape == "name":
        return f"seat {piece.seat}:"
    if piece.text or piece.shape == "label":
        return piece.text
    if piece.shape in ("card", "die"):
        return "?"
    return "." if piece.seat is None else _SEAT_LETTERS[piece.seat]


def _require(value: str, choices: tuple[str, ...], what: str) -> None:
    if value not in choices:
        raise ValueError(f"a {what} is one of {', '.join(choices)}, not {value!r}.")
