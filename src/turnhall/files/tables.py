"""CSV tables: written so that text stays text, and read as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from turnhall.errors import InputError
from turnhall.files.names import composed
from turnhall.files.text import open_text

# Apostrophes before a formula are guarded too, so that reading undoes writing exactly.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
_MARKDOWN_RULE = re.compile(":?-{3,}:?")
_DELIMITERS = ",;\t|"
_MAX_LINES_BEFORE_HEADER = 50
_MAX_ROW_CHARACTERS = 1 << 20


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def row_writer(file: TextIO) -> Callable[[Iterable[object]], None]:
    """Return a function that writes one row. Pass numbers as numbers: `-3` as text is guarded."""
    write = csv.writer(file).writerow

    def write_row(row: Iterable[object]) -> None:
        write([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row])

    return write_row


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]], *, for_excel: bool = False
) -> None:
    """Excel reads UTF-8 only after a byte order mark, which trips up many other programs."""
    with path.open("w", encoding="utf-8-sig" if for_excel else "utf-8", newline="") as file:
        _write_rows(file, columns, rows)


def table_bytes(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A table for people, who open it in Excel."""
    _write_rows(text := io.StringIO(), columns, rows)
    return text.getvalue().encode("utf-8-sig")


def _write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_row = row_writer(file)
    write_row(columns)
    for row in rows:
        write_row(row)


def read_table(
    path: Path,
    required_columns: Sequence[str],
    limit_name: str,
    optional_columns: Sequence[str] = (),
    rare_columns: Sequence[str] = (),
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number, and its cells in the order that the columns are asked for.

    Cells are trimmed, and a missing one is "". Empty rows and repeats of the header are skipped.
    `rare_columns` come last, and only if the table has any of them: other tables read faster.
    """
    with open_text(path, limit_name) as file:
        header_line, delimiter, header = _find_header(file, path, required_columns)
        wanted = [*required_columns, *optional_columns]
        if not set(rare_columns).isdisjoint(map(_column_name, header)):
            wanted += rare_columns
        yield from _rows(file, path, header_line, delimiter, header, wanted)


def column_titles(path: Path, required_columns: Sequence[str], limit_name: str) -> dict[str, str]:
    """Each column's title as the table has it, by the name that `read_table` knows it by."""
    with open_text(path, limit_name) as file:
        _, _, header = _find_header(file, path, required_columns)
    return {name: _clean_cell(cell) for cell in header if (name := _column_name(cell))}


@lru_cache(maxsize=1 << 14)
def _clean_cell(cell: str) -> str:
    text = composed(cell.replace("\ufeff", "").replace("\x1a", "")).strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _is_markup(cell: str, delimiter: str) -> bool:
    """The end of a Markdown block, or the line under a Markdown table's header."""
    return cell == "```" or (delimiter == "|" and bool(_MARKDOWN_RULE.fullmatch(cell)))


def lost_letters_advice(cell: str) -> str:
    """What to say of a name that a spreadsheet saved as question marks, else ""."""
    if "??" not in cell or any(map(str.isalpha, cell)):
        return ""
    return (
        f'"{cell[:60]}" has lost its letters. A spreadsheet writes question marks for those that'
        ' its code page lacks. Save the table again as "CSV UTF-8".'
    )


def _column_name(cell: str) -> str:
    return "_".join(_clean_cell(cell).lower().replace("-", " ").split())


def _find_header(file: TextIO, path: Path, required: Sequence[str]) -> tuple[int, str, list[str]]:
    delimiters = _DELIMITERS
    missing, widest = list(required), list[str]()
    for number in range(1, _MAX_LINES_BEFORE_HEADER + 1):
        line = file.readline(_MAX_ROW_CHARACTERS)
        if declared := re.match(r'"?sep=([^"\n])', line, re.IGNORECASE):
            delimiters = declared[1] + _DELIMITERS
            continue
        for delimiter in delimiters:
            cells = next(csv.reader([line[:65536]], delimiter=delimiter, skipinitialspace=True))
            header = [_column_name(cell) for cell in cells]
            absent = [column for column in required if column not in header]
            if not absent:
                return number, delimiter, cells
            missing = min(missing, absent, key=len)
            widest = max(widest, [*filter(None, map(_clean_cell, cells))], key=len)
    found = f" Its columns seem to be: {', '.join(widest)[:200]}." if widest else ""
    raise InputError(
        f'{path}: there is no column "{missing[0]}". '
        f"The table needs a header row that names: {', '.join(required)}.{found}"
    )


def _rows(
    file: TextIO, path: Path, header_line: int, delimiter: str, header: list[str], wanted: list[str]
) -> Iterator[tuple[int, list[str]]]:
    names = [_column_name(cell) for cell in header]
    for column in wanted:
        if names.count(column) > 1:
            raise InputError(f'{path}, line {header_line}: two columns are named "{column}".')
    width = len(header)
    # An absent column reads the empty cell that is added to every row.
    positions = [names.index(column) if column in names else -1 for column in wanted]
    titles = [_clean_cell([*header, ""][position]) for position in positions]
    # With one position, itemgetter would give a cell and not a sequence of them.
    pick = itemgetter(*positions) if len(positions) > 1 else lambda row: [row[positions[0]]]
    room = _MAX_ROW_CHARACTERS

    def lines() -> Iterator[str]:
        """The csv module bounds a cell, but would build a row of any number of them."""
        nonlocal room
        while text := file.readline(room):
            room -= len(text)
            if not room:
                raise csv.Error
            yield text

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = header_line + 1
    try:
        for row in reader:
            room = _MAX_ROW_CHARACTERS
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{path}, line {line}: {len(row)} cells under {width} columns. "
                        f'Put a value that holds "{delimiter}" in double quotes.'
                    )
                row += [""] * width
            row.append("")
            cells = [*map(_clean_cell, pick(row))]
            if any(cells) and cells != titles and not _is_markup(cells[0], delimiter):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}, line {line}: this row is far too long. Is a closing quote missing?"
        ) from None
