"""Boards for the commonest grid games, read from OpenSpiel's own text for a position."""

from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase
from typing import Any

from turnhall.gamekit import Board


def _moves(state: Any) -> Iterator[tuple[int, str]]:
    return ((action, state.action_to_string(action)) for action in state.legal_actions())


def _fill(board: Board, rows: Sequence[Sequence[str]], seats: tuple[str, str]) -> Board:
    """`seats` has the letters that stand for each seat's pieces."""
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            for seat in (0, 1):
                if letter in seats[seat]:
                    board.put(x, y, seat)
    return board


def _lettered(rows: Sequence[Sequence[str]]) -> str | int:
    return ascii_lowercase[: len(rows[0])] if len(rows[0]) <= 26 else len(rows[0])


def _by_number(board: Board, state: Any) -> Board:
    """For a game whose actions count the places row by row. Any beyond them is a pass or a swap."""
    for action, move in _moves(state):
        y, x = divmod(action, len(board.columns))
        if y < len(board.rows):
            board.click(move, (x, y))
    return board


def _connect_four(state: Any) -> Board:
    rows = str(state).split()
    board = _fill(Board(range(len(rows[0])), len(rows), "holes"), rows, ("x", "o"))
    for column, move in _moves(state):
        for y in range(len(rows)):
            board.click(move, (column, y))
    return board


def _othello(state: Any) -> Board:
    rows = [line.split()[1:-1] for line in str(state).splitlines() if line[:1].isdigit()]
    return _by_number(_fill(Board(_lettered(rows), range(1, 9)), rows, ("x", "o")), state)


def _gomoku(state: Any) -> Board | None:
    if state.get_game().get_parameters()["dims"] != 2:
        return None
    rows = str(state).split()[1:]
    board = Board(range(len(rows)), range(len(rows)), "points")
    return _by_number(_fill(board, rows, ("b", "w")), state)


def _hex(state: Any) -> Board:
    rows = [line.split() for line in str(state).splitlines() if line.strip()]
    board = Board(_lettered(rows), range(1, len(rows) + 1), "hexes")
    right, bottom = len(rows[0]) - 1, len(rows) - 1
    # The sides that each seat must join.
    for y in (0, bottom):
        board.line((0, y), (right, y), 0)
    for x in (0, right):
        board.line((x, 0), (x, bottom), 1)
    return _by_number(_fill(board, rows, ("xyzX", "opqO")), state)


def _breakthrough(state: Any) -> Board | None:
    rows = [line[1:] for line in str(state).splitlines()[:-1]]
    if len(rows) > 9 or len(rows[0]) > 26:
        return None
    board = Board(_lettered(rows), range(len(rows), 0, -1), "checkered")
    for _, move in _moves(state):
        squares = ((ascii_lowercase.index(move[i]), len(rows) - int(move[i + 1])) for i in (0, 2))
        board.click(move, *squares)
    return _fill(board, rows, ("b", "w"))


BOARDS: dict[str, Callable[[Any], Board | None]] = {
    "breakthrough": _breakthrough,
    "connect_four": _connect_four,
    "gomoku": _gomoku,
    "hex": _hex,
    "othello": _othello,
}
