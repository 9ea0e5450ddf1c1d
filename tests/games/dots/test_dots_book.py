from itertools import combinations
from random import Random

import pytest

from turnhall.games.dots.board import board_of
from turnhall.games.dots.solver import OutOfBudget, Solver
from turnhall.games.dots.solver.book import Symmetries

BOARD = board_of(5, 5)


@pytest.fixture
def solver():
    """With no nodes, only the book can answer."""
    solver = Solver(BOARD, table_mb=1)
    solver.allow(0)
    return solver


def test_the_empty_board_is_a_draw_after_any_first_move(solver):
    assert solver.value(BOARD.all_lines) == 0
    assert solver.best_lines(BOARD.all_lines) == list(BOARD.lines)
    assert solver.line_reaching(BOARD.all_lines, 0) == BOARD.lines[0]
    assert solver.line_reaching(BOARD.all_lines, 1) is None


@pytest.mark.parametrize("drawn", range(1, 5))
def test_a_value_is_that_of_the_best_move(solver, drawn):
    random = Random(drawn)
    for _ in range(100):
        free = BOARD.all_lines ^ sum(line.bit for line in random.sample(BOARD.lines, drawn))
        assert solver.is_in_book(free)
        values = [solver.move_value(free, line) for line in BOARD.lines_in(free)]
        assert solver.value(free) == max(values)


def test_the_book_ends_after_five_lines_and_serves_no_other_board(solver):
    assert not solver.is_in_book(BOARD.all_lines >> 5)
    with pytest.raises(OutOfBudget):
        solver.value(BOARD.all_lines >> 6)
    assert not Solver(board_of(5, 6)).is_in_book(board_of(5, 6).all_lines)


def test_mirror_images_are_one_position():
    symmetries, bits = Symmetries(BOARD), [line.bit for line in BOARD.lines]
    counts = [
        len({symmetries.least(sum(drawn)) for drawn in combinations(bits, n)}) for n in (1, 2)
    ]
    assert counts == [6, 111]
