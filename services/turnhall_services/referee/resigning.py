"""Resigning out of turn, within rules that take a move only from the seat to move (G1, G3).

The resignation is kept in the friendly's document, and played when that seat's turn comes. Once one
player is left, the referee moves for them until then, so that they win without waiting.
"""

from collections.abc import Collection
from itertools import chain, islice

from turnhall.gamekit import RESIGN, State
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.store.documents import MoveLog, Note

STAND_IN_REMARK = "the referee made this move, so that a resignation out of turn could be played"
_MAX_STAND_IN_MOVES = 200
_MAX_MOVES_TRIED = 2000


def dropouts(log: MoveLog) -> set[int]:
    return {seat for seat, move in zip(log.seats, log.moves, strict=True) if move == RESIGN}


def owed_moves(position: MatchPosition, resigned: Collection[int]) -> MoveLog:
    """What the referee must play now, for the seats that have resigned out of turn."""
    state, moves = position.state, list[tuple[int, str]]()
    while state.outcome is None and state.to_move in resigned:
        moves.append((state.to_move, RESIGN))
        state = state.play(state.to_move, RESIGN)[0]
    if len(dropouts(position.log).union(resigned)) == len(state.scores) - 1:
        moves += _ending(state, resigned)
    notes = [
        Note(index, STAND_IN_REMARK)
        for index, (seat, _) in enumerate(moves, position.move_count)
        if seat not in resigned
    ]
    return MoveLog([seat for seat, _ in moves], [m for _, m in moves], [0] * len(moves), notes)


def _ending(state: State, resigned: Collection[int]) -> list[tuple[int, str]]:
    """Nothing if it would cost the last player the win: then they play on for themselves."""
    moves: list[tuple[int, str]] = []
    while state.outcome is None and len(moves) < _MAX_STAND_IN_MOVES:
        seat = state.to_move
        moves.append((seat, RESIGN if seat in resigned else _quietest_move(state)))
        state = state.play(*moves[-1])[0]
    return moves if state.outcome and set(resigned).isdisjoint(state.outcome.winners) else []


def _quietest_move(state: State) -> str:
    """One that doesn't end the game and scores nothing, or the nearest to that."""
    harms: dict[str, tuple[bool, bool]] = {}
    for move in chain([state.idle_move()], islice(state.legal_moves(), _MAX_MOVES_TRIED)):
        after = state.play(state.to_move, move)[0]
        harms[move] = (after.outcome is not None, after.scores != state.scores)
        if not any(harms[move]):
            break
    return min(harms, key=harms.__getitem__)
