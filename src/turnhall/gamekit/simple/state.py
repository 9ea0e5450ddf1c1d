"""A `SimpleGame` as a `State`, which never changes."""

from collections.abc import Iterator
from typing import Any, final

from turnhall.errors import TurnhallError
from turnhall.gamekit.board import Board
from turnhall.gamekit.rules import (
    RESIGN,
    BadNotation,
    BrokenGame,
    Json,
    Refusal,
    Ruling,
    ScoreLine,
    State,
)
from turnhall.gamekit.simple.chance import Chance, MissingDraw
from turnhall.gamekit.simple.guessing import fill_gaps
from turnhall.gamekit.simple.mutable import MutableState
from turnhall.gamekit.simple.rules import SimpleGame, checked_picture

_MOVES_QUOTED = 12
_MAX_SCORE = 10**9


@final
class SimpleState(State):
    __slots__ = ("_has_gaps", "_moves", "_mutable", "outcome", "scores", "to_move")

    def __init__(self, mutable: MutableState, has_gaps: bool = False) -> None:
        """`has_gaps` marks a state made from a view, whose secrets are already wiped.

        Such a state is drawn without `hide`, and lists its moves only when asked.
        """
        self._mutable, self._has_gaps = mutable, has_gaps
        self.scores, self.outcome = tuple(mutable.game.scores), mutable.outcome()
        self.to_move = 0 if self.outcome else mutable.seat_to_move()
        self._moves = {} if self.outcome else None if has_gaps else mutable.moves(self.to_move)

    def play(self, seat: int, move: str) -> tuple["SimpleState", Ruling]:
        if self.outcome is not None:
            raise Refusal("GAME_OVER", "G1", "the game is over.")
        if seat != self.to_move:
            raise Refusal("NOT_YOUR_TURN", "G1", "it is another player's turn.")
        moves = self._moves or self._legal()
        if move not in moves:
            move = _intended_move(move, moves)
        mutable = self._mutable.copy()
        try:
            if move == RESIGN:
                mutable.dropped_out += (seat,)
                told, outcome, rule = move, "resigned", "G3"
            else:
                told, outcome, rule = mutable.make(seat, moves[move]), "played", "G1"
            if mutable.dropped_out:
                _move_for_dropouts(mutable)
            after = SimpleState(mutable, self._has_gaps)
        except MissingDraw as error:
            raise Refusal("BAD_DRAWS", "G5", str(error)) from None
        except (Refusal, TurnhallError) as error:
            raise BrokenGame(f'"{move}" is a legal move, and was refused: {error}') from error
        scores, note = after.scores, " ".join(mutable.game._notes)
        lines = () if scores == self.scores else _score_lines(self.scores, scores)
        points = scores[seat] - self.scores[seat]
        return after, Ruling(seat, move, told, points, outcome, rule, scores, lines, (), (), note)

    def _legal(self) -> dict[str, Any]:
        if self._moves is None:
            self._moves = self._mutable.moves(self.to_move)
        return self._moves

    def legal_moves(self) -> Iterator[str]:
        return iter(self._legal())

    def idle_move(self) -> str:
        return _stand_in_move(self._mutable, self._legal())

    def view(self, seat: int | None, hints: int = 0) -> Json:
        return self._mutable.view(seat)

    def draw(self, seat: int | None) -> str:
        if not isinstance(text := self._seen_by(seat).text(), str):
            raise BrokenGame(f"text() must return a str, not {text!r:.40}.")  # untranslated
        return text

    def picture(self, seat: int | None) -> Board | None:
        return checked_picture(self._seen_by(seat))

    def _seen_by(self, seat: int | None) -> SimpleGame:
        return self._mutable.game.copy() if self._has_gaps else self._mutable.seen_by(seat)

    def revealed(self) -> "SimpleState":
        return SimpleState(self._mutable, has_gaps=True)

    def guess(self, key: bytes) -> "SimpleState | None":
        mutable = self._mutable.copy()
        mutable.game._chance = Chance(key)
        if self._has_gaps and not fill_gaps(mutable.game, self.to_move, key):
            return None
        return SimpleState(mutable)

    def holdings(self) -> tuple[str, ...]:
        return _holdings(game) if (game := self._mutable.game).private else ()

    def hidden_values(self) -> dict[str, str]:
        game, values = self._mutable.game, dict[str, str]()
        for name in game.hidden:
            if isinstance(value := getattr(game, name), list) and value:
                values |= {f"{name}[{end}]": _as_text(value[end]) for end in (0, -1)}
            else:
                values[name] = _as_text(value)
        return values

    def draws(self) -> str | None:
        game = self._mutable.game
        return " ".join(map(str, game._chance.drawn)) if game.has_chance else None


def _intended_move(text: str, moves: dict[str, Any]) -> str:
    """Letter case and spaces count only where they tell two moves apart."""
    if not (folded := _folded(text)):
        raise BadNotation("the move is empty.")
    if folded == RESIGN:
        return RESIGN
    if len(alike := [move for move in moves if _folded(move) == folded]) == 1:
        return alike[0]
    listed = ", ".join([*moves][:_MOVES_QUOTED]) + (", ..." if len(moves) > _MOVES_QUOTED else "")
    message = f'"{text[:60]}" is not among the legal moves: {listed}.'
    raise Refusal("ILLEGAL_MOVE", "G5", message)


def _folded(move: str) -> str:
    return "".join(move.split()).casefold()


def _move_for_dropouts(mutable: MutableState) -> None:
    """The game's own code knows nothing of them, so their seats must go on moving (G5)."""
    while mutable.outcome() is None and (seat := mutable.seat_to_move()) in mutable.dropped_out:
        moves = mutable.moves(seat)
        mutable.make(seat, moves[_stand_in_move(mutable, moves)])


def _stand_in_move(mutable: MutableState, moves: dict[str, Any]) -> str:
    """Sorted, since each process must take the same. Not always the first, which could loop."""
    return sorted(moves)[mutable.move_count % len(moves)]


def _score_lines(before: tuple[int, ...], after: tuple[int, ...]) -> tuple[ScoreLine, ...]:
    if len(after) != len(before) or not all(type(s) is int and abs(s) < _MAX_SCORE for s in after):
        raise BrokenGame(f"scores is {list(after)}. It must hold a whole number for each seat.")
    changes = enumerate(new - old for old, new in zip(before, after, strict=True))
    return tuple(ScoreLine(seat, points, "G4", "the move") for seat, points in changes if points)


def _holdings(game: SimpleGame) -> tuple[str, ...]:
    by_seat = zip(*(getattr(game, name) for name in game.private), strict=True)
    return tuple("; ".join(filter(None, map(_as_text, held))) for held in by_seat)


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_as_text, value))
    return "" if value is None else str(value)
