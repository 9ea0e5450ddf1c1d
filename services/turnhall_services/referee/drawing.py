"""What an added game shows of a match: each position as marks, and the moves that clicks make."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from turnhall.gamekit import Board, State, printable
from turnhall.games.faults import GameHangs, game_fault
from turnhall.games.registry import game_named
from turnhall.v1 import records_pb2, referee_pb2
from turnhall_services.referee.positions import MatchPosition

Drawn = TypeVar("Drawn")


def add_drawing(match: referee_pb2.Match, position: MatchPosition, seat: int | None) -> None:
    """Drawn when asked, so that play pays nothing, and each caller sees their own secrets."""
    state, ruleset = position.state, position.fixture.ruleset

    def shown(state: State) -> State:
        return state.revealed() if match.deal_over else state

    match.text = _drawn(lambda: shown(state).draw(seat))
    if ruleset.lists_legal_moves and seat == match.to_move:
        board = _drawn(lambda: state.picture(seat))
        clicks = board.clicks if isinstance(board, Board) else {}
        for move in state.legal_moves():
            match.legal.add(move=move, clicks=clicks.get(move))
    if game_named(ruleset.game).draws_from_marks:
        return
    first = position.move_count - len(match.rulings)
    if match.rulings or not first:
        pictures = [_marks(shown(each), seat) for each in position.states_from(first)]
        if not first:
            match.first_marks.extend(_changes({}, pictures[0]))
        for ruling, (before, after) in zip(match.rulings, pairwise(pictures), strict=True):
            ruling.ClearField("marks")
            ruling.marks.extend(_changes(before, after))


def _drawn(draw: Callable[[], Drawn]) -> Drawn | str:
    """Play doesn't rest on a drawing, so one that fails is only replaced by its trace."""
    try:
        return draw()
    except Exception as error:
        # Each of a match's positions would take as long again.
        if isinstance(error, GameHangs) or not (fault := game_fault(error)):
            raise
        return fault


def _marks(state: State, seat: int | None) -> dict[str, str]:
    drawn = _drawn(lambda: state.picture(seat) or state.draw(seat))
    if isinstance(drawn, Board):
        return drawn.marks()
    # Line by line, since a move changes few. The bar keeps an empty line from reading as cleared.
    lines = printable(drawn).splitlines()
    return {f"text {number}": f"|{line}" for number, line in enumerate(lines)}  # untranslated


def _changes(before: dict[str, str], after: dict[str, str]) -> list[records_pb2.Mark]:
    changed = (place for place in before | after if before.get(place) != after.get(place))
    return [records_pb2.Mark(place=place, value=after.get(place, "")) for place in changed]
