"""Positions that games start from. `records/positions.py` reads them from saved games."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from turnhall.errors import InputError, OptionError
from turnhall.gamekit import RESIGN, Deal, Refusal, Ruleset
from turnhall.games.registry import game_named
from turnhall.matches.replay import Replay

MAX_POSITIONS = 10_000
# The hall replays them all before it takes the book.
_MAX_MOVES, _MAX_AUTHORS_MOVES = 100_000, 20_000
# Draws that agree in this many characters are taken to be from one deal.
_DEAL_PREFIX_CHARACTERS = 7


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
        # Otherwise its moves could depend on the key, and be refused under another.
        has_chance = game_named(ruleset.game).has_chance
        if self.draws != ((has_chance and played.state.draws()) or ""):
            raise InputError("its draws must be just those of its moves, written as on a sheet.")
        return played


def repeats_of_deals(book: Sequence[Opening]) -> list[int]:
    """For each position, how many before it may be from the same deal: their draws begin alike."""
    length = min(len(opening.draws) for opening in book)
    seen, repeats = Counter[str](), []
    for opening in book:
        repeats.append(seen[start := opening.draws[: min(length, _DEAL_PREFIX_CHARACTERS)]])
        seen[start] += 1
    return repeats


def check_book(book: Sequence[Opening], ruleset: Ruleset, seats: int, *, is_staff: bool) -> None:
    check_book_size(len(book), sum(len(opening.moves) for opening in book), is_staff=is_staff)
    for number, opening in enumerate(book, 1):
        try:
            played = opening.replayed(ruleset, seats)
            if tuple(ruling.move for ruling in played.rulings) != opening.moves:
                raise InputError("write its moves as a record does.")
        except InputError as error:
            raise OptionError("book", f"position {number} of the book: {error}") from None


def check_book_size(positions: int, moves: int, *, is_staff: bool = True) -> None:
    max_moves = _MAX_MOVES if is_staff else _MAX_AUTHORS_MOVES
    if positions > MAX_POSITIONS or moves > max_moves:
        raise OptionError(
            "book", f"a book has at most {MAX_POSITIONS:,} positions, and {max_moves:,} moves."
        )
