"""What a game's rules must implement. G1 to G5 are the rules of every game, in docs/rules.md."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from msgspec import Struct

from turnhall.errors import InputError

if TYPE_CHECKING:
    from turnhall.gamekit.board import Board

# The one move that every game has. A forfeit is recorded as it (G3).
RESIGN = "resign"

Json = dict[str, Any]
Countdown = Callable[[], float]
"""Gives the seconds that are left."""

# The most chance of winning that a move of each grade loses. These are Macondo's bounds.
_MAX_INACCURACY, _MAX_MISTAKE = 0.03, 0.07


class Refusal(Exception):
    """A move that the rules don't allow. It has changed nothing (G2)."""

    def __init__(self, reason: str, rule: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.rule = rule
        self.message = message


class BadNotation(Refusal):
    """Text that is no move at all."""

    def __init__(self, message: str) -> None:
        super().__init__("BAD_NOTATION", "G1", message)


class BrokenGame(Exception):
    """A mistake in a game's own code, which is no player's fault."""


class ScoreLine(Struct, frozen=True, gc=False):
    """Points given to or taken from one seat, with the rule behind them."""

    seat: int
    points: int
    rule: str
    label: str


class WordScore(Struct, frozen=True, gc=False):
    """A word formed: `base` is its face value, `points` what it scored."""

    word: str
    base: int
    points: int
    factor: int = 1
    """What the premiums on whole words multiplied it by."""
    repeated: bool = False
    """It scored nothing because it had been played before."""


class Ruling(Struct, frozen=True, gc=False):
    """What one accepted move did."""

    seat: int
    move: str
    """In canonical notation: playing this text again gives the same ruling."""
    public_move: str
    """As other seats are told it: `exchange 7`."""
    points: int
    outcome: str
    """One lower-case word, such as `played`, `withdrawn` or `resigned`."""
    rule: str
    """The rule behind the outcome."""
    scores: tuple[int, ...]
    """After this move, and before the end's adjustments."""
    lines: tuple[ScoreLine, ...] = ()
    """Adds up, seat by seat, to the change in `scores`."""
    marks: tuple[tuple[str, str], ...] = ()
    """Changes to the board, as (place, what is there now); "" clears the place."""
    words: tuple[WordScore, ...] = ()
    note: str = ""
    """A public remark of the referee's, such as which word was missing."""


class Outcome(Struct, frozen=True, gc=False):
    """How a game ended."""

    reason: str
    rule: str
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    ranks: tuple[int, ...]
    """1 is best; equal seats share a rank; dropouts rank by how long they stayed (G3)."""
    spreads: tuple[int, ...]
    """Each seat's score less the best of the others', with G3's floor for a dropout."""
    lines: tuple[ScoreLine, ...] = ()
    """Points added or taken at the end, as for tiles left on a rack."""


class Deal(Struct, frozen=True):
    """Where tiles or dice come from: the draws, then a key. With neither, they are unknown."""

    key: bytes | None = None
    draws: str | None = None


def choose(key: bytes, purpose: str, index: int, count: int) -> int:
    """Return the `index`th choice among `count`, from 0, in a way that any language can repeat.

    It is SHA-256(key + "purpose:index"), read as a big-endian number, modulo `count`.
    """
    # Loading OpenSSL would slow the start of every bot, and most never draw.
    import hashlib

    digest = hashlib.sha256(key + f"{purpose}:{index}".encode()).digest()
    return int.from_bytes(digest) % count


class State(ABC):
    """A position. It never changes: a move returns the next one."""

    __slots__ = ()

    to_move: int
    """The seat that must move or answer now. Meaningless once there is an outcome."""
    scores: tuple[int, ...]
    outcome: Outcome | None

    @abstractmethod
    def play(self, seat: int, move: str) -> tuple[Self, Ruling]:
        """Rule on a move in notation, or raise `Refusal`. A forfeit is played as `resign`."""

    @abstractmethod
    def view(self, seat: int | None, hints: int = 0) -> Json:
        """What a seat (None: a viewer) may know, as JSON.

        `hints` is how many of the best moves to list, in a game that lists them.
        """

    def thorough_view(self, seat: int, hints: int) -> Json:
        """As `view`, with hints that also cover the moves which are slow to find."""
        return self.view(seat, hints)

    @abstractmethod
    def legal_moves(self) -> Iterator[str]:
        """Moves that `play` accepts from the seat to move; never `resign`."""

    @abstractmethod
    def draw(self, seat: int | None) -> str:
        """The position in plain text, for a terminal, showing only what the seat may know."""

    def picture(self, seat: int | None) -> "Board | None":
        """What the site draws for the seat. With None, it shows the text of `draw`."""
        return None

    def revealed(self) -> Self:
        """The same position with nothing hidden in `picture` and `draw`, for a finished deal."""
        return self

    def guess(self, key: bytes) -> Self | None:
        """For a search: this position with its unknowns made up from the key, or else None."""
        return self

    def idle_move(self) -> str:
        """What a stand-in plays: a legal move that changes as little as possible."""
        return next(self.legal_moves())

    def holdings(self) -> tuple[str, ...]:
        """What each seat holds in secret; empty in a game that hides nothing."""
        return ()

    def hidden_values(self) -> Mapping[str, str]:
        """What no seat may know, such as the next card, by name. `game check` looks for it."""
        return {}

    def draws(self) -> str | None:
        """All that chance has given so far, as a sheet's `draws`; None in a game with none."""
        return None

    def skipped_checks(self) -> tuple[str, ...]:
        """What can't be checked because the deal is unknown."""
        return ()


class BetterMove(Struct, frozen=True):
    """A move that would have done better than the one played."""

    move: str
    gain: float
    """In points, over the move that was played."""
    chance: float | None = None
    marks: tuple[tuple[str, str], ...] = ()
    """As in its `Ruling`. Turnhall fills them in."""


class MoveAnalysis(Struct, frozen=True):
    """One move set against the best."""

    loss: int | None
    """Points lost against the best move; None where nothing can be said."""
    exact: bool
    """False for an estimate."""
    value: int | None = None
    best: tuple[tuple[str, int], ...] = ()
    """The best moves, each with its value."""
    decisive: bool = False
    """This move changed the result under perfect play."""
    comment: str = ""
    margin: float | None = None
    """By how much the mover can now expect to win."""
    margin_lost: float | None = None
    chance: float | None = None
    """The mover's chance of winning after the move, from 0 to 1. A draw counts as half."""
    chance_lost: float | None = None
    proven: bool = False
    """The margin and the chance are those of perfect play."""
    better: tuple[BetterMove, ...] = ()
    """Best first. Where there is no `chance`, Turnhall takes them from `best`."""

    @property
    def grade(self) -> str:
        if self.chance_lost is None:
            return ""
        if self.chance_lost > _MAX_MISTAKE:
            return "blunder"
        if self.chance_lost > _MAX_INACCURACY:
            return "mistake"
        return "inaccuracy" if self.margin_lost else "best"


class Ruleset(ABC):
    """How to play: a game and all its options."""

    game: str
    """The `name` of its `Game`."""
    lists_legal_moves: ClassVar[bool] = True
    """Whether a bot gets `turn.legal`. A game whose view gives the moves may leave it out."""

    name: str
    seat_counts: range
    tie: Literal["draw", "replay"]
    max_replays: int

    @abstractmethod
    def options(self) -> Json:
        """Every option, with files named by hash. `Game.thaw` turns this back into a ruleset."""

    @abstractmethod
    def start(self, seats: int, deal: Deal) -> State:
        """The first position. Raises `InputError` if that many can't play."""

    @abstractmethod
    def setup(self, locate: Callable[[str], str]) -> Json:
        """What a bot is told at the start. `locate` gives a file's path from its hash."""

    @abstractmethod
    def notation(self, move: Json) -> str:
        """Write a move that a bot gave in JSON as notation, or raise `BadNotation`."""

    @abstractmethod
    def restore(self, seat: int, scores: Sequence[int], view: Json) -> State:
        """A position for looking ahead, rebuilt from one seat's view on its turn."""

    def check_seats(self, seats: int) -> None:
        """Raise `InputError` if that many can't play."""
        if seats not in (counts := self.seat_counts):
            allowed = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else str(counts[0])
            raise InputError(f"{self.name} is for {allowed} players, not {seats}.")

    @property
    def has_analysis(self) -> bool:
        return type(self).analyse is not Ruleset.analyse

    def analyse(
        self, states: Sequence[State], moves: Sequence[str], seconds_left: Countdown | None = None
    ) -> list[MoveAnalysis]:
        """Judge each move of a game; `states[i]` is the position before `moves[i]`.

        It should take a few seconds at most. With `seconds_left`, it may go deeper until that is 0.
        """
        return [MoveAnalysis(None, exact=False)] * len(moves)

    def review(self, analyses: list[MoveAnalysis], rulings: Sequence[Ruling]) -> list[MoveAnalysis]:
        """Revise the analyses of moves that a later ruling took back."""
        return analyses

    def files(self) -> Mapping[str, Path]:
        """The files that `options` names, by the SHA-256 of their bytes."""
        return {}

    def bot_files(self) -> Mapping[str, Path]:
        """What a bot may read, by file name: each of `files` as `HASH.txt`, and helpers to it."""
        return {}

    def seating(self, seats: int, key: bytes) -> tuple[int, ...]:
        """For each seat, which of the listed players takes it."""
        return tuple(range(seats))

    def opening(self, length: int, key: bytes, seats: int = 2) -> list[str]:
        """Up to `length` seeded moves to start from; none in a game whose deals already vary."""
        return []
