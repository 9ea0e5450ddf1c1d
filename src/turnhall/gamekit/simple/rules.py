"""The class that a game's author extends. docs/gamekit.md is its manual."""

import marshal
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

from turnhall.gamekit.board import Board
from turnhall.gamekit.rules import BrokenGame
from turnhall.gamekit.simple.chance import Chance

Item = TypeVar("Item")

PLAIN_DATA = "Keep to numbers, text, True, False, None, lists, and dicts with text keys."


class SimpleGame:
    """A position whose methods change it in place. Turnhall copies it before each move.

    Its attributes are the whole position, and must be plain data: bots get them as JSON.
    """

    name: ClassVar[str]
    """The entry point's name."""
    title: ClassVar[str]
    seat_counts: ClassVar[Sequence[int]] = (2,)
    has_chance: ClassVar[bool] = False
    """It calls `roll`, `pick` or `shuffle`."""
    private: ClassVar[Sequence[str]] = ()
    """Attributes that are lists with an item for each seat, which that seat alone sees."""
    hidden: ClassVar[Sequence[str]] = ()
    """Attributes that nobody sees, such as a deck."""
    may_reveal: ClassVar[Sequence[str]] = ()
    """What tells of a secret on purpose, for `game check`: attributes, `move` or `note`."""
    max_moves: ClassVar[int] = 2000
    """After so many, the scores decide (G5)."""
    rules_version: ClassVar[int] = 1
    house_bots: ClassVar[Mapping[str, Callable[[Any], str]]] = {}
    """Functions from the SDK's `Turn` to a move, in place of the house bots of those names."""

    # Slots, so that `vars` holds the author's attributes alone.
    __slots__ = ("__dict__", "_chance", "_ending", "_notes", "scores", "seats", "to_move")

    seats: int
    scores: list[int]
    to_move: int | list[int]
    """During `play` it is already the next seat. A list of seats choose at the same time."""
    _chance: Chance
    _ending: tuple[str, Sequence[Any]] | None
    _notes: list[str]

    # What a game writes.

    def start(self) -> None:
        """Set the attributes of the first position."""

    def moves(self, seat: int) -> Iterable[object]:
        """The legal moves of a seat that is to move. `play` gets one of them, of the same type."""
        raise BrokenGame(f"{type(self).__name__} has no method moves(self, seat).")

    def play(self, seat: int, move: Any) -> None:
        """Make a legal move."""
        raise BrokenGame(f"{type(self).__name__} has no method play(self, seat, move).")

    def play_together(self, moves: dict[int, Any]) -> None:
        """Make the moves that the seats in `to_move` chose unseen. They choose again next."""
        raise BrokenGame(f"{type(self).__name__} has no method play_together(self, moves).")

    def picture(self) -> Board | None:
        """What to draw. Like `text`, it is called after `hide`, so it can't show a secret."""
        return None

    def text(self) -> str:
        """The position for a terminal, and for the site if there is no `picture`."""
        if board := checked_picture(self):
            return board.text()
        return "\n".join(f"{name}: {value}" for name, value in vars(self).items())

    def public_move(self, seat: int, move: Any) -> object:
        """What the others are told of a move that is about to be made."""
        return move

    def hide(self, seat: int | None) -> None:
        """Wipe what a seat, or a viewer, may not know. A secret list keeps its length."""
        for name in self.private:
            items = enumerate(getattr(self, name))
            setattr(self, name, [item if each == seat else _wiped(item) for each, item in items])
        for name in self.hidden:
            setattr(self, name, _wiped(getattr(self, name)))

    def guess(self, seat: int, key: bytes) -> bool | None:
        """For a search: make up what `hide` wiped, by `choose`. Return whether that could be done.

        Without it, the gaps get values that were seen there in random games.
        """
        return None

    @classmethod
    def check_options(cls) -> None:
        """Raise `OptionError` for options that don't go together."""

    @classmethod
    def prepare(cls) -> None:
        """Once for each ruleset: set class attributes that follow from the options."""

    def copy(self) -> Self:
        """Extend it if the class has `__slots__` of its own."""
        twin = object.__new__(type(self))
        twin.__dict__, to_move = copied(self.__dict__), self.to_move
        twin.to_move = to_move.copy() if isinstance(to_move, list) else to_move
        twin.seats, twin.scores, twin._chance = self.seats, [*self.scores], self._chance
        twin._ending, twin._notes = self._ending, []
        return twin

    # What a game calls.

    def win(self, *seats: int, reason: str = "won") -> None:
        """End the game with these winners. If nobody has scored, they get a point."""
        if not seats or not all(seat in range(self.seats) for seat in seats):
            raise BrokenGame(f"win takes seats from 0 to {self.seats - 1}, and was given {seats}.")
        if not any(self.scores):
            self.scores = [int(seat in seats) for seat in range(self.seats)]
        # The winners share first place whatever their scores, and the rest rank by theirs.
        merits = [(1, 0) if seat in seats else (0, score) for seat, score in enumerate(self.scores)]
        self.end(reason, by=merits)

    def end(self, reason: str = "finished", by: Sequence[Any] = ()) -> None:
        """End the game. The highest score wins, or the highest in `by`, a list by seat."""
        if not isinstance(reason, str) or len(by) not in (0, self.seats):
            raise BrokenGame("end takes a reason in words. To name a winner, call win(seat).")
        self._ending = (reason, by)

    def say(self, text: object) -> None:
        """Add a remark for everyone to this move's ruling."""
        self._notes.append(str(text))

    def roll(self, sides: int = 6) -> int:
        return self.pick(range(1, sides + 1))

    def pick(self, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
        if not self.has_chance:
            raise BrokenGame("a game that rolls, picks or shuffles must set has_chance = True.")
        self._chance = self._chance.draw(len(items), weights)
        return items[self._chance.drawn[-1] - 1]

    def shuffle(self, items: list[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.pick(range(last + 1))
            items[last], items[other] = items[other], items[last]


def copied(attributes: dict[str, Any]) -> dict[str, Any]:
    try:
        # Far faster than `deepcopy`. Like JSON, version 2 doesn't track shared references.
        return marshal.loads(marshal.dumps(attributes, 2))  # type: ignore[no-any-return]
    except ValueError:
        if len(attributes) > 1:
            for name, value in attributes.items():
                copied({name: value})
        [name] = attributes
        raise BrokenGame(f"self.{name} holds an object. {PLAIN_DATA}") from None


def checked_picture(game: SimpleGame) -> Board | None:
    if not isinstance(board := game.picture(), Board | None):
        raise BrokenGame(f"picture() must return a Board, not {type(board).__name__}.")
    return board


def _wiped(value: object) -> list[None] | None:
    return [None] * len(value) if isinstance(value, list | tuple) else None


def overrides(rules: type[SimpleGame], method: str) -> bool:
    return getattr(rules, method) is not getattr(SimpleGame, method)
