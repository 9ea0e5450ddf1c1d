"""Finds the placements whose words are all in the lexicon, with their exact points."""

from collections.abc import Callable, Container, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from turnhall.gamekit import compiled_module
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.notation import redemption_prefix
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.placement import with_tiles
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN

if TYPE_CHECKING:
    from turnhall.games.words.search.loop import Found, Search

ALL = -1
_LOOP = "turnhall.games.words.search.loop"


class ScoredPlacement(NamedTuple):
    """A placement, and the tiles that it leaves on the rack."""

    move: str
    points: int
    kept: str


class Query(NamedTuple):
    """What a search starts from."""

    board: str
    rack: str
    played_words: Container[str] = ()
    redeem: Sequence[int] = ()
    """The squares to redeem first, whose letters the rack must hold."""


def is_compiled() -> bool:
    return compiled_module(_LOOP) is not None


class Generator:
    """Safe to share between threads."""

    def __init__(self, rules: Rules, lexicon: Lexicon) -> None:
        self._rules = rules
        self._dawg = lexicon.dawg
        self._search_type: type[Search] = (compiled_module(_LOOP) or import_module(_LOOP)).Search
        self._idle = [self._new_search()]

    def best(
        self, query: Query, limit: int = ALL, should_stop: Callable[[], bool] | None = None
    ) -> list[tuple[str, int]]:
        """Up to `limit` moves with their points, best first and then by notation."""
        if limit == 0:
            return []
        prefix, _, found = self._run(query, limit, False, should_stop)
        return [(prefix + move, -cost) for cost, move, _ in found]

    def best_per_leave(
        self, query: Query, limit: int = 1, should_stop: Callable[[], bool] | None = None
    ) -> list[ScoredPlacement]:
        """The `limit` best moves for each set of tiles that can be kept, best first.

        `should_stop` is polled now and then; once it is true, those found so far are returned.
        """
        return _with_leaves(*self._run(query, limit, True, should_stop))

    def best_with_leaves(
        self, query: Query, limit: int = ALL, should_stop: Callable[[], bool] | None = None
    ) -> list[ScoredPlacement]:
        """As `best`, with the tiles that each keeps."""
        return _with_leaves(*self._run(query, limit, False, should_stop)) if limit else []

    def can_place(self, board: str, rack: str) -> bool:
        search = self._take_search()
        found = search.can_place(board, rack.replace(UNKNOWN, ""))
        self._idle.append(search)
        return found

    def _run(
        self,
        query: Query,
        limit: int,
        per_leave: bool = False,
        should_stop: Callable[[], bool] | None = None,
    ) -> "tuple[str, str, list[Found]]":
        """Return what goes before each move, the rack after redeeming, and what was found."""
        rules = self._rules
        board, rack, played_words, redeem = query
        rack = rack.replace(UNKNOWN, "")
        prefix = ""
        if redeem:
            letters = {
                square: rules.tiles.alphabet.letters[board[square]] for square in sorted(redeem)
            }
            for letter in letters.values():
                rack = rack.replace(letter, BLANK, 1)
            board, rack = with_tiles(board, letters), rules.tiles.in_order(rack)
            prefix = redemption_prefix(rules.layout.names[square] for square in letters)
        played = played_words if rules.repeated_words == "zero" else None
        fewest_blanks = len(redeem) if rules.redeem == "any" else 0
        search = self._take_search()
        found = search.run(board, rack, played, limit, per_leave, fewest_blanks, should_stop)
        self._idle.append(search)
        return prefix, rack, found

    def _take_search(self) -> "Search":
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_search()

    def _new_search(self) -> "Search":
        rules, layout, tile_set = self._rules, self._rules.layout, self._rules.tiles
        alphabet = "".join(dict.fromkeys(self._dawg.alphabet + tile_set.letters))
        return self._search_type(
            self._dawg.edges,
            alphabet,
            "".join([tile_set.alphabet.blanks.get(letter, letter) for letter in alphabet]),
            {shown: tile_set.values[shown] for shown in tile_set.written},
            tile_set.alphabet.write if tile_set.alphabet.exceptions else None,
            layout.columns,
            layout.coordinates,
            layout.letter_factors,
            layout.word_factors,
            rules.tile_bonus.by_count,
            rules.word_bonus.by_count,
        )


def _with_leaves(prefix: str, rack: str, found: "list[Found]") -> list[ScoredPlacement]:
    leaves = {left: _kept(rack, left) for left in {left for _, _, left in found}}
    return [ScoredPlacement(prefix + move, -cost, leaves[left]) for cost, move, left in found]


def _kept(rack: str, left: int) -> str:
    return "".join([tile for place, tile in enumerate(rack) if left >> place & 1])
