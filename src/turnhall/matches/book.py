"""Positions that games start from. `records/positions.py` reads them from saved games."""

from collections.abc import Sequence

from msgspec import Struct

from turnhall.errors import InputError, OptionError
from turnhall.gamekit import RESIGN, Deal, Refusal, Ruleset
from turnhall.matches.replay import Replay

MAX_POSITIONS = 10_000
MAX_MOVES = 100_000


class Opening(Struct, frozen=True, array_like=True):
    """The moves that lead to a position. Later chance follows from each game's own key."""

    moves: tuple[str, ...] = ()
    draws: str = ""
    """What chance has given until then, as on a sheet."""

    def deal(self, key: bytes) -> Deal:
        return Deal(key, self.draws or None)

    def replayed(self, ruleset: Ruleset, seats: int) -> Replay:
        """Raises `InputError` unless a game can go on from it."""
        played = Replay(ruleset.start(seats, self.deal(bytes(32))))
        try:
            played.play((None, move) for move in self.moves)
        except Refusal as refusal:
            raise InputError(f"move {len(played.states)} is refused: {refusal.message}") from None
        if played.state.outcome or RESIGN in self.moves:
            raise InputError("its game is over, or a player has left it.")
        return played


def check_book(book: Sequence[Opening], ruleset: Ruleset, seats: int) -> None:
    check_book_size(len(book), sum(len(opening.moves) for opening in book))
    for number, opening in enumerate(book, 1):
        try:
            played = opening.replayed(ruleset, seats)
            if tuple(ruling.move for ruling in played.rulings) != opening.moves:
                raise InputError("write its moves as a record does.")
        except InputError as error:
            raise OptionError("book", f"position {number} of the book: {error}") from None


def check_book_size(positions: int, moves: int) -> None:
    if positions > MAX_POSITIONS or moves > MAX_MOVES:
        raise OptionError(
            "book", f"a book has at most {MAX_POSITIONS:,} positions, and {MAX_MOVES:,} moves."
        )
