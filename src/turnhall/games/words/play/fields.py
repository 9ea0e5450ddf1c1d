"""What a position holds. `state.py` adds the moves, with the help of modules that read this."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from turnhall.gamekit import InputError, State
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.tiles import UNKNOWN
from turnhall.games.words.search.generator import Generator


class Rulebook:
    """What a position needs of its ruleset. With no lexicon, every word passes."""

    rules: Rules
    lexicon: Lexicon | None

    @cached_property
    def generator(self) -> Generator:
        if self.lexicon is None:
            raise InputError("placements can't be found without a lexicon. Name one.")
        return Generator(self.rules, self.lexicon)

    def missing(self, words: Iterable[str]) -> list[str]:
        """Those of these upper-case words that the lexicon doesn't hold."""
        return [] if self.lexicon is None else self.lexicon.missing(words)


class Pending(Struct, frozen=True, gc=False):
    """A placement that doesn't stand yet, with all that is needed to withdraw it."""

    seat: int
    move: str
    words: tuple[str, ...]
    points: int
    squares: tuple[int, ...]
    redeemed: tuple[int, ...]
    board_before: str
    rack_before: str
    blank_owners_before: Mapping[int, int]


class StateFields(State):
    def __init__(self, ruleset: Rulebook, seats: int, bag: Bag) -> None:
        """An empty board, with no racks dealt."""
        self.ruleset = ruleset
        self.board = ruleset.rules.layout.empty_board
        self.blank_owners: Mapping[int, int] = {}
        """Who played the blank on a square. It may list one that has since been redeemed."""
        self.bag = bag
        self.is_dealt = UNKNOWN not in bag.tiles
        """False where the deal is unknown, as on a paper score sheet."""
        self.racks = ("",) * seats
        self.scores = (0,) * seats
        self.played_words: dict[str, None] = {}
        """A set that keeps its order."""
        self.pending: Pending | None = None
        self.to_move = 0
        self.passes = (0,) * seats
        self.owed_turns = (0,) * seats
        self.scoreless_turns = 0
        self.out: tuple[int, ...] = ()
        self.outcome = None
