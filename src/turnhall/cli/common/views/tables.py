"""Plain tables, which line up whatever script the names are in."""

import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from turnhall.cli.common.output import counted, say

Row = Mapping[str, Any]
"""A row of standings, as `--json` prints it."""

_CELLS: dict[str, Callable[[Row], str]] = {
    "#": lambda row: str(row["rank"]),
    "Name": lambda row: row["name"],
    "Rating": lambda row: f"{row['rating']:.0f}",
    "95% interval": lambda row: f"{row['rating_low']:.0f} to {row['rating_high']:.0f}",
    "Played": lambda row: str(row["played"]),
    "Won": lambda row: str(row["wins"]),
    "Drawn": lambda row: str(row["draws"]),
    "Lost": lambda row: str(row["losses"]),
    "Points": lambda row: f"{row['points']:.1f}",
    "H2H": lambda row: f"{row['head_to_head']:.1f}",
    "SB": lambda row: f"{row['sonneborn_berger']:.2f}",
    "Buchholz": lambda row: f"{row['buchholz']:.1f}",
    "Spread": lambda row: f"{row['spread']:+.0f}",
}
RECORD = ("Played", "Won", "Drawn", "Lost")
RATING = ("Rating", "95% interval")
_TIE_BREAKS = {
    "head_to_head": "head-to-head",
    "sonneborn_berger": "Sonneborn-Berger",
    "buchholz": "Buchholz",
}


def points_text(points: float) -> str:
    """2.5 is 2½."""
    whole = int(points)
    return f"{whole or ''}½" if points != whole else str(whole)


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def would_wrap(lines: Iterable[str]) -> bool:
    """Only in a terminal: a file or a pipe takes any width."""
    return sys.stdout.isatty() and widest(lines) > shutil.get_terminal_size().columns


def widest(lines: Iterable[str]) -> int:
    return max(map(cell_len, lines), default=0)


def print_table(lines: Iterable[Sequence[str]], left: Collection[int] | None = None) -> None:
    """The columns in `left` hold text, and the others numbers. By default all hold text."""
    for line in _aligned(lines, left):
        say(line)


def _aligned(lines: Iterable[Sequence[str]], left: Collection[int] | None) -> Iterator[str]:
    table = list(lines)
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for line in table:
        cells = [
            padded(cell, width)
            if left is None or column in left
            else " " * (width - cell_len(cell)) + cell
            for column, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        yield "  ".join(cells).rstrip()


def print_rows(rows: Sequence[Row], columns: Sequence[str]) -> None:
    """After the rank and the name come `columns`, and last whatever is notable about a row."""
    titles = ["#", "Name", *columns]
    table = [[*titles, ""], *([*(_CELLS[t](row) for t in titles), _notes(row)] for row in rows)]
    left = (1, len(titles))
    if not would_wrap(_aligned(table, left)):
        print_table(table, left)
        return
    indent = " " * (widest(cells[0] for cells in table) + 4)
    for line, cells in zip(_aligned((cells[:-1] for cells in table), left), table, strict=True):
        say(line)
        if cells[-1]:
            say(indent + cells[-1])


def print_ratings(rows: Sequence[Row]) -> None:
    print_rows(rows, (*RATING, *RECORD, "Points"))


def _notes(row: Row) -> str:
    tie_break = row.get("decided_by", "")
    forfeits = ", ".join(f"{count} {cause}" for cause, count in row["forfeits"].items() if count)
    notes = (
        row.get("reached", ""),
        f"by {_TIE_BREAKS.get(tie_break, tie_break)}" if tie_break else "",
        counted(row["byes"], "bye") if row.get("byes") else "",
        "disqualified" if row.get("disqualified") else "",
        "withdrawn" if row.get("withdrawn") else "",
        f"forfeits: {forfeits}" if forfeits else "",
    )
    return "; ".join(filter(None, notes))
