"""The board's shape and premiums.

A square is a number, `row * columns + column`. The tiles on a board are one string of that many
characters: `.` for an empty square, upper case for a tile, lower case for a blank (see alphabet.py
for letters with no case).
"""

from collections.abc import Sequence

from turnhall.gamekit import OptionError, suggestion
from turnhall.games.words.rules.letters import look_alike_hint, quoted

COLUMNS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
EMPTY = "."
LONGEST_SIDE = 25

_PREMIUMS = ".dtDT"


def _mirrored(top_half: str) -> tuple[str, ...]:
    rows = top_half.split()
    return (*rows, *rows[-2::-1])


NAMED_BOARDS = {
    "krestoslovitsa": _mirrored("""
        T..D...T...D..T
        .d...t...t...d.
        ..d...D.D...d..
        D..d...D...d..D
        ....d.....d....
        .t...t...t...t.
        ..D...d.d...D..
        T..D.......D..T
    """),
    "classic": _mirrored("""
        T..d...T...d..T
        .D...t...t...D.
        ..D...d.d...D..
        d..D...d...D..d
        ....D.....D....
        .t...t...t...t.
        ..d...d.d...d..
        T..d...D...d..T
    """),
    "plain": (EMPTY * 15,) * 15,
}


class Layout:
    """Rows of premiums, with what follows from them worked out for each square."""

    def __init__(self, premiums: Sequence[str]) -> None:
        self.premiums = tuple(premiums)
        self.rows = len(premiums)
        self.columns = len(premiums[0])
        flat = "".join(premiums)
        self.empty_board = EMPTY * len(flat)
        self.centre = len(flat) // 2
        self.letter_factors = tuple({"d": 2, "t": 3}.get(premium, 1) for premium in flat)
        self.word_factors = tuple({"D": 2, "T": 3}.get(premium, 1) for premium in flat)
        self.names = tuple(
            f"{column}{row + 1}" for row in range(self.rows) for column in COLUMNS[: self.columns]
        )
        starts = range(0, len(flat), self.columns)
        self._row_slices = [slice(start, start + self.columns) for start in starts]
        self.squares = {name: square for square, name in enumerate(self.names)}
        self.coordinates = (tuple(name[1:] + name[0] for name in self.names), self.names)
        """For each square: `8H` for a word that runs across from there; then `H8`, for down."""

    def as_option(self) -> str | list[str]:
        """The board's name if it has one, however it was written; else its rows."""
        for name, premiums in NAMED_BOARDS.items():
            if premiums == self.premiums:
                return name
        return list(self.premiums)

    def split(self, board: str) -> list[str]:
        """The board's rows."""
        return list(map(board.__getitem__, self._row_slices))

    def coordinate(self, square: int, down: bool) -> str:
        return self.coordinates[down][square]


def parse_layout(given: object) -> Layout:
    """Read the `board` option."""
    if isinstance(given, str) and given in NAMED_BOARDS:
        return Layout(NAMED_BOARDS[given])
    if not (isinstance(given, list) and given and all(isinstance(row, str) for row in given)):
        names = ", ".join(f'"{name}"' for name in NAMED_BOARDS)
        hint = suggestion(given, NAMED_BOARDS) if isinstance(given, str) else ""
        raise OptionError(
            "board", f'"board" is {quoted(given)}. It must be {names} or a list of rows.{hint}'
        )
    rows, columns = len(given), len(given[0])
    for number, row in enumerate(given, 1):
        if len(row) != columns:
            raise OptionError(
                "board", f'row {number} of "board" has {len(row)} squares, but row 1 has {columns}.'
            )
    if max(rows, columns) > LONGEST_SIDE or rows % 2 == 0 or columns % 2 == 0:
        raise OptionError(
            "board",
            f'"board" is {rows}x{columns}. Each side must be odd, so that there is a centre,'
            f" and at most {LONGEST_SIDE}.",
        )
    if rows == columns == 1:
        raise OptionError("board", '"board" is 1x1, which has no room for a word.')
    for number, row in enumerate(given, 1):
        if strange := row.lstrip(_PREMIUMS)[:1]:
            raise OptionError(
                "board",
                f'row {number} of "board" holds {quoted(strange)}. A square is one of'
                f" {' '.join(_PREMIUMS)}.{look_alike_hint(strange, _PREMIUMS)}",
            )
    return Layout(given)
