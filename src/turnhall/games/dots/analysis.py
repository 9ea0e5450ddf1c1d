"""Sets each move against the best one: exactly near the end, and by an estimate before that."""

from collections.abc import Sequence

from turnhall.gamekit import MoveAnalysis
from turnhall.games.dots.board import Line, boxes_closed, is_safe
from turnhall.games.dots.solver.plain import Solution
from turnhall.games.dots.state import DotsState

SOLVED_LINES = 24
# A board that is only a little larger, up to 3x6 dots, is worth solving from its first move.
SOLVED_BOARD_LINES = 27
_MAX_BEST_MOVES = 12
_RESULTS = {1: "win", 0: "draw", -1: "loss"}


def analyse_game(states: Sequence[DotsState], moves: Sequence[str]) -> list[MoveAnalysis]:
    solution = None
    judged = []
    for state, move in zip(states, moves, strict=False):
        board = state.board
        line = board.line_named.get(state.play(state.to_move, move)[1].move)
        if state.free.bit_count() <= SOLVED_LINES or len(board.lines) <= SOLVED_BOARD_LINES:
            solution = solution or Solution(board, state.free)
            judged.append(_exact(solution, state, line))
        elif line is None:
            judged.append(MoveAnalysis(None, exact=False, comment="resigns"))
        else:
            judged.append(_estimate(state, line))
    return judged


def _exact(solution: Solution, state: DotsState, played: Line | None) -> MoveAnalysis:
    """A value is the mover's final margin."""
    lead = state.scores[state.to_move] - state.scores[1 - state.to_move]
    lines = state.board.lines_in(state.free)
    values = {line.name: lead + solution.move_value(state.free, line) for line in lines}
    top = max(values.values())
    best = tuple((name, value) for name, value in values.items() if value == top)
    if played is None:
        comment = f"resigns where the best move gives a {_result(top)}"
        return MoveAnalysis(None, True, None, best, decisive=top >= 0, comment=comment)
    value = values[played.name]
    decisive = _result(value) != _result(top)
    comment = f"turns a {_result(top)} into a {_result(value)}" if decisive else ""
    return MoveAnalysis(top - value, True, value, best, decisive, comment)


def _result(margin: int) -> str:
    return _RESULTS[(margin > 0) - (margin < 0)]


def _estimate(state: DotsState, played: Line) -> MoveAnalysis:
    """Counts only the boxes that the opponent can take at once, so a sacrifice reads as a loss."""
    board, free = state.board, state.free
    on_offer = [line for line in board.lines_in(free) if boxes_closed(line, free)]
    if played in on_offer or (not on_offer and is_safe(played, free)):
        return MoveAnalysis(0, exact=False)
    given = _boxes_given(state, [played, *on_offer], free ^ played.bit)
    if on_offer:
        options = {line.name: 0 for line in on_offer}
    else:
        lines = board.lines_in(free)
        options = {line.name: 0 for line in lines if is_safe(line, free)} or {
            line.name: _boxes_given(state, [line], free ^ line.bit) for line in lines
        }
    least = min(options.values())
    best = [(name, -least) for name, count in options.items() if count == least]
    comment = "gives away 1 box" if given == 1 else f"gives away {given} boxes"
    return MoveAnalysis(
        given - least, False, -given, tuple(best[:_MAX_BEST_MOVES]), comment=comment
    )


def _boxes_given(state: DotsState, near: list[Line], free: int) -> int:
    """How many boxes can be taken in a row, starting beside these lines."""
    taken = 0
    while near:
        for box in near.pop().boxes:
            last_side = free & box.sides
            if last_side.bit_count() == 1:
                line = state.board.lines[last_side.bit_length() - 1]
                taken += boxes_closed(line, free)
                free ^= last_side
                near.append(line)
    return taken
