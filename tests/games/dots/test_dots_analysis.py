from itertools import count
from random import Random

import pytest

from tests.support.dots_table import Solution
from turnhall.gamekit import Deal
from turnhall.games.dots import analysis
from turnhall.games.dots.analysis import analyse_game
from turnhall.games.dots.board import board_of
from turnhall.games.dots.solver import is_compiled
from turnhall.games.rulesets import load_ruleset

needs_compiled = pytest.mark.skipif(not is_compiled(), reason="too deep to interpret")


def replayed(size, moves, **options):
    ruleset = load_ruleset("dots", {"size": size} | options, None)
    states = [ruleset.start(2, Deal())]
    for move in moves:
        states.append(states[-1].play(states[-1].to_move, move)[0])
    return ruleset, states


def analysed(size, moves, **options):
    ruleset, states = replayed(size, moves, **options)
    return states, ruleset.analyse(states[:-1], moves)


def shuffled_lines(rows, cols, seed):
    lines = list(board_of(rows, cols).line_named)
    Random(seed).shuffle(lines)
    return lines


def exact_moves(judged):
    """How many there are after those that a book may hold. They must be the last ones."""
    flags = [move.exact for move in judged[5:]]
    assert flags == sorted(flags)
    return sum(flags)


@pytest.fixture
def no_spare_nodes(monkeypatch):
    monkeypatch.setattr(analysis, "_SPARE_NODES", 0)


def test_on_3x3_only_the_border_lines_keep_the_win():
    inner = {"b1-b2", "a2-b2", "b2-c2", "b2-b3"}
    for line in board_of(3, 3).line_named:
        [move] = analysed("3x3", [line])[1]
        expected = (0, 2, True) if line in inner else (2, 0, False)
        assert (move.value, move.loss, move.decisive) == expected


@pytest.mark.parametrize("long_lines", ["trim", "refuse"])
@pytest.mark.parametrize("tie", ["draw", "replay"])
def test_every_move_is_judged_as_the_plain_table_judges_it(long_lines, tie):
    moves = shuffled_lines(3, 4, seed=long_lines + tie)
    states, judged = analysed("3x4", moves, long_lines=long_lines, tie=tie)
    board = states[0].board
    table = Solution(board, board.all_lines)
    for state, name, move in zip(states[:-1], moves, judged, strict=True):
        lead = state.scores[state.to_move] - state.scores[1 - state.to_move]
        lines = board.lines_in(state.free)
        values = {line.name: lead + table.move_value(state.free, line) for line in lines}
        top = max(values.values())
        assert (move.exact, move.value, move.loss) == (True, values[name], top - values[name])
        assert move.best == tuple(item for item in values.items() if item[1] == top)


def test_a_trimmed_line_is_judged_as_the_line_that_it_draws():
    states, [move] = analysed("3x3", ["a2-c2"])
    [drawn] = states[0].board.lines_in(states[0].free ^ states[1].free)
    assert [move] == analysed("3x3", [drawn.name])[1]


@needs_compiled
@pytest.mark.parametrize("side", [5, 6, 9])
def test_the_last_32_lines_are_exact_and_their_losses_explain_the_result(side, no_spare_nodes):
    states, moves = analysed(f"{side}x{side}", shuffled_lines(side, side, seed=1))
    assert exact_moves(moves) == 32
    signs = [1 - 2 * state.to_move for state in states[-33:-1]]
    lost = sum(sign * move.loss for sign, move in zip(signs, moves[-32:], strict=True))
    assert signs[0] * moves[-32].best[0][1] - lost == states[-1].outcome.spreads[0]


def test_with_no_compiler_the_last_24_lines_are_exact(monkeypatch, no_spare_nodes):
    monkeypatch.setenv("TURNHALL_PURE_PYTHON", "1")
    assert exact_moves(analysed("5x5", shuffled_lines(5, 5, seed=1))[1]) == 24


def test_spare_nodes_go_further_back_and_always_as_far(monkeypatch):
    monkeypatch.setattr(analysis, "_SPARE_NODES", 2_000_000)
    first, second = (analysed("6x6", shuffled_lines(6, 6, seed=1))[1] for _ in range(2))
    assert first == second
    assert exact_moves(first) > (32 if is_compiled() else 24)


def test_time_goes_further_back_and_changes_no_exact_move(no_spare_nodes):
    moves = shuffled_lines(6, 6, seed=1)
    states = replayed("6x6", moves)[1]
    plain = analyse_game(states, moves)
    assert analyse_game(states, moves, is_late=lambda: True) == plain
    polls = count()
    deeper = analyse_game(states, moves, is_late=lambda: next(polls) > 20)
    assert exact_moves(plain) < exact_moves(deeper) < len(moves) - 5
    assert deeper[-exact_moves(plain) :] == plain[-exact_moves(plain) :]


def test_the_first_five_moves_of_the_default_board_are_exact():
    moves = analysed("5x5", ["b3-c3", "c2-d2", "a1-b1", "a5-b5", "e1-e2", "d5-e5"])[1]
    assert [move.exact for move in moves] == [True] * 5 + [False]
    assert [(move.value, move.decisive) for move in moves[:2]] == [(0, False), (-2, True)]


def test_an_estimate_counts_the_boxes_given_away():
    moves = analysed("6x6", ["a1-b1", "a1-a2", "a2-b2", "e5-f5", "b1-b2", "resign"])[1]
    assert [move.loss for move in moves] == [0, 0, 1, 1, 0, None]
    assert moves[3].best == (("b1-b2", 0),)
    assert not any(move.exact for move in moves)


def test_resigning_a_won_game_throws_it_away():
    [move] = analysed("3x3", ["resign"])[1]
    assert move.decisive


def test_a_game_of_no_moves_has_no_analysis():
    assert analysed("5x5", [])[1] == []
