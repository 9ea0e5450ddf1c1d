"""Sets each move against the best one: exactly where that is in reach, else by an estimate."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from turnhall.gamekit import BetterMove, MoveAnalysis
from turnhall.games.dots.board import Line, boxes_closed, is_safe
from turnhall.games.dots.solver import OutOfBudget, Solver, is_compiled, slowdown
from turnhall.games.dots.state import DotsState

SOLVED_LINES = 32
SOLVED_LINES_INTERPRETED = 24
# With no compiler, a board of up to 3x6 dots is still worth solving from its first move.
SOLVED_BOARD_LINES = 27
# Budgets are in nodes for the whole game, so that every machine gives the same analysis.
# The first is only a backstop for the lines above. The second is for going further back.
_MAX_NODES, _SPARE_NODES = 200_000_000, 12_000_000
# With more safe lines than this, the spare nodes would be spent in vain.
_MAX_SAFE_LINES = 28
_TABLE_MB, _DEEP_TABLE_MB = 64, 256
_MAX_BEST_MOVES = 12
_RESULTS = {1: "win", 0: "draw", -1: "loss"}
_CHANCES = {"win": 1.0, "draw": 0.5, "loss": 0.0}


def analyse_game(
    states: Sequence[DotsState],
    moves: Sequence[str],
    *,
    is_late: Callable[[], bool] | None = None,
) -> list[MoveAnalysis]:
    """With `is_late`, the exact moves go on back from where they would end, until it says so."""
    turns = [
        (state, state.board.line_named.get(state.play(state.to_move, move)[1].move))
        for state, move in zip(states, moves, strict=False)
    ]
    if not turns:
        return []
    solver = Solver(states[0].board, _DEEP_TABLE_MB if is_late else _TABLE_MB)
    # From the end, since each position's proofs are part of those before it.
    solved = []
    while turns and (judged := _solve(solver, *turns[-1], is_late)):
        solved.append(judged)
        turns.pop()
    earlier = [
        _exact(solver, state, line) if solver.is_in_book(state.free) else _estimate(state, line)
        for state, line in turns
    ]
    return earlier + solved[::-1]


def _solve(
    solver: Solver, state: DotsState, played: Line | None, is_late: Callable[[], bool] | None
) -> MoveAnalysis | None:
    with suppress(OutOfBudget):
        solver.allow(_nodes_for(state, solver.nodes))
        return _exact(solver, state, played)
    if is_late:
        with suppress(OutOfBudget):
            solver.allow(should_stop=is_late)
            return _exact(solver, state, played)
    return None


def _nodes_for(state: DotsState, spent: int) -> int:
    board, free = state.board, state.free
    promised_lines = SOLVED_LINES if is_compiled() else SOLVED_LINES_INTERPRETED
    if free.bit_count() <= promised_lines or len(board.lines) <= SOLVED_BOARD_LINES:
        return _MAX_NODES // slowdown() - spent
    spare = _SPARE_NODES // slowdown() - spent
    # One more line usually costs more than all those after it did.
    is_affordable = spare > 2 * spent
    safe_lines = sum(is_safe(line, free) for line in board.lines_in(free))
    return spare if is_affordable and safe_lines <= _MAX_SAFE_LINES else 0


def _exact(solver: Solver, state: DotsState, played: Line | None) -> MoveAnalysis:
    """A value is the mover's final margin."""
    lead = state.scores[state.to_move] - state.scores[1 - state.to_move]
    top = lead + solver.value(state.free)
    best = tuple((line.name, top) for line in solver.best_lines(state.free))
    if played is None:
        comment = f"resigns where the best move gives a {_result(top)}"
        return MoveAnalysis(None, True, None, best, top >= 0, comment, proven=True)
    value = lead + solver.move_value(state.free, played)
    decisive = _result(value) != _result(top)
    comment = f"turns a {_result(top)} into a {_result(value)}" if decisive else ""
    return MoveAnalysis(
        *(top - value, True, value, best, decisive, comment),
        margin=value,
        margin_lost=top - value,
        chance=_CHANCES[_result(value)],
        chance_lost=_CHANCES[_result(top)] - _CHANCES[_result(value)],
        proven=True,
        better=tuple(BetterMove(name, top - value) for name, _ in best if top > value),
    )


def _result(margin: int) -> str:
    return _RESULTS[(margin > 0) - (margin < 0)]


def _estimate(state: DotsState, played: Line | None) -> MoveAnalysis:
    """Counts only the boxes that the opponent can take at once, so a sacrifice reads as a loss."""
    if played is None:
        return MoveAnalysis(None, exact=False, comment="resigns")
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
