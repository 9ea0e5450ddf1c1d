from functools import cache
from random import Random

import pytest

from turnhall.gamekit import Deal
from turnhall.games.dots.board import board_of
from turnhall.games.dots.solver.plain import Solution
from turnhall.games.rulesets import load_ruleset

MARGINS = {"2x2": -1, "2x3": 0, "2x4": -1, "3x3": 2, "3x4": -2, "3x5": 2, "4x4": -3, "3x6": -2}


def analysed(size, moves):
    ruleset = load_ruleset("dots", {"size": size}, None)
    states = [ruleset.start(2, Deal())]
    for move in moves:
        states.append(states[-1].play(states[-1].to_move, move)[0])
    return states, ruleset.analyse(states[:-1], moves)


def shuffled_lines(rows, cols, seed):
    lines = list(board_of(rows, cols).line_named)
    Random(seed).shuffle(lines)
    return lines


@pytest.mark.parametrize(("size", "margin"), MARGINS.items())
def test_the_first_players_margin_under_perfect_play(size, margin):
    [first] = analysed(size, ["a1-b1"])[1]
    assert first.exact
    assert first.best[0][1] == margin


def test_on_3x3_only_the_border_lines_keep_the_win():
    inner = {"b1-b2", "a2-b2", "b2-c2", "b2-b3"}
    for line in board_of(3, 3).line_named:
        [move] = analysed("3x3", [line])[1]
        expected = (0, 2, True) if line in inner else (2, 0, False)
        assert (move.value, move.loss, move.decisive) == expected


@pytest.mark.parametrize("seed", range(4))
def test_the_table_agrees_with_minimax_through_the_rules(seed):
    ruleset = load_ruleset("dots", {"size": "6x7"}, None)

    @cache
    def minimax(free):
        state = ruleset.restore(0, (0, 0), {"free": free})
        values = []
        for move in free:
            child, ruling = state.play(0, move)
            rest = minimax(tuple(child.view(0)["free"]))
            values.append(ruling.points + (rest if child.to_move == 0 else -rest))
        return max(values, default=0)

    corner = [line.name for line in ruleset.board.lines if max(line.name[0], line.name[3]) < "e"]
    free = tuple(name for name in corner[:20] if name in Random(seed).sample(corner[:20], 11))
    mask = ruleset.restore(0, (0, 0), {"free": free}).free
    assert Solution(ruleset.board, mask).value(mask) == minimax(free)


def test_the_last_24_lines_are_exact_and_their_losses_explain_the_result():
    states, moves = analysed("6x6", shuffled_lines(6, 6, seed=1))
    assert [move.exact for move in moves] == [False] * 36 + [True] * 24
    signs = [1 - 2 * state.to_move for state in states]
    lost = sum(sign * move.loss for sign, move in zip(signs[36:], moves[36:], strict=False))
    assert signs[36] * moves[36].best[0][1] - lost == states[-1].outcome.spreads[0]


def test_an_estimate_counts_the_boxes_given_away():
    moves = analysed("6x6", ["a1-b1", "a1-a2", "a2-b2", "e5-f5", "b1-b2", "resign"])[1]
    assert [move.loss for move in moves] == [0, 0, 1, 1, 0, None]
    assert moves[3].best == (("b1-b2", 0),)
    assert not any(move.exact for move in moves)


def test_resigning_a_won_game_throws_it_away():
    [move] = analysed("3x3", ["resign"])[1]
    assert move.decisive
