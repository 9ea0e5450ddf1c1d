"""Reads a line as a person writes it, and applies D1, D2 and D6 to it."""

import re

from turnhall.gamekit import BadNotation, Refusal
from turnhall.games.dots.board import Dot, Grid, Line, dot_name, line_name

_LINE = re.compile(r"([a-z])0*+([0-9]*+)(?<=[0-9])[-‐‑–—−]([a-z])0*+([0-9]*+)(?<=[0-9])")
_LATIN_LOOKALIKES = str.maketrans("авсенкмортху", "abcehkmoptxy")


def squeezed(move: str) -> str:
    """Letter case and spaces don't matter."""
    return "".join(move.split()).lower()


def read_line(board: Grid, free: int, move: str, *, trim: bool) -> Line:
    """Return the free line that a move means, or raise `Refusal`."""
    start, end = _read_dots(board, move)
    written = f"{dot_name(start)}-{dot_name(end)}"
    down, across = end[0] - start[0], end[1] - start[1]
    if bool(down) == bool(across):
        fault = f"{written} is a diagonal." if down else f"{written} names the same dot twice."
        raise Refusal("NOT_A_LINE", "D1", f"{fault} Join two dots across or down.")
    length = abs(down + across)
    if length > 1 and not trim:
        raise Refusal("LINE_TOO_LONG", "D6", f"{written} is {length} sides long. Draw one side.")
    dots = [
        (start[0] + down // length * step, start[1] + across // length * step)
        for step in range(length + 1)
    ]
    for step in range(length):
        line = board.line_named[line_name(dots[step], dots[step + 1])]
        if free & line.bit:
            return line
    if length > 1:
        raise Refusal("LINE_TAKEN", "D6", f"every side along {written} is already drawn.")
    raise Refusal("LINE_TAKEN", "D2", f"{written} is already drawn.")


def _read_dots(board: Grid, move: str) -> tuple[Dot, Dot]:
    text = squeezed(move)
    match = _LINE.fullmatch(text)
    if match is None:
        quoted = f'"{move[:40]}…"' if len(move) > 40 else f'"{move}"'
        if _LINE.fullmatch(text.translate(_LATIN_LOOKALIKES)):
            raise BadNotation(f"{quoted} has a Cyrillic letter that looks Latin. Retype it.")
        raise BadNotation(f"{quoted} is not a move. Write two dots, such as a1-b1, or resign.")
    return _dot(board, match[1], match[2]), _dot(board, match[3], match[4])


def _dot(board: Grid, letter: str, digits: str) -> Dot:
    # Three digits are enough to tell that a row is off any board.
    row, col = int(digits[:3] or 0) - 1, ord(letter) - ord("a")
    if not (0 <= row < board.rows and col < board.cols):
        last = dot_name((board.rows - 1, board.cols - 1))
        message = f"{letter}{digits[:20] or 0} is off the board, which runs from a1 to {last}."
        raise Refusal("OFF_BOARD", "D1", message)
    return row, col
