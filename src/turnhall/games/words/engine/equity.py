"""Ranks moves by equity: the points now, plus what the rack is then worth."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, cast

from turnhall.games.words.engine.racks import RackValues
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.notation import Placement, parse_move
from turnhall.games.words.rules.placement import new_tiles
from turnhall.games.words.rules.racks import exchanges, unseen_tiles
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN
from turnhall.games.words.search.generator import Query, ScoredPlacement

# The letter that a blank stands for decides whether it comes back, so the best isn't enough.
_PLACEMENTS_PER_LEAVE_WITH_A_BLANK = 4
_MAX_REDEMPTIONS = 4
_MOVES_BETWEEN_POLLS = 64
_RACKS_OF_DRAWS_AHEAD = 2


class RankedMove(NamedTuple):
    equity: float
    move: str
    points: int
    kept: str
    """With `?` for each letter that can redeem a blank on the next turn."""
    lent_blanks: float
    """How many of the seat's other blanks on the board are likely to come back."""


def ranked_moves(
    state: WordsState,
    values: RackValues,
    should_stop: Callable[[], bool] | None = None,
    per_leave: int = 1,
) -> list[RankedMove]:
    """The candidate moves, best first. There is always one."""
    evaluator = Evaluator(state, values)
    rules, rack = state.ruleset.rules, state.racks[state.to_move]
    moves: list[RankedMove] = []
    for query in redemptions(state):
        lends = rules.redeem == "own" and (query.redeem or BLANK in rack)
        limit = _PLACEMENTS_PER_LEAVE_WITH_A_BLANK if lends else per_leave
        found = state.ruleset.generator.best_per_leave(query, limit, should_stop)
        moves += _until(should_stop, evaluator.placements(query, found))
    # After a whole round without a placement, more exchanges would only end the game (W16c).
    seats = len(state.scores)
    is_stalling = moves and state.scoreless_turns >= min(seats, rules.scoreless_rounds * seats - 1)
    if len(state.bag.tiles) >= rules.rack_size and not is_stalling:
        moves += _until(should_stop, map(evaluator.exchange, exchanges(rules, rack)))
    if not moves:
        return [RankedMove(0.0, "pass", 0, rack, 0.0)]
    return sorted(moves, key=lambda move: (-move.equity, move.move))


def _until(
    should_stop: Callable[[], bool] | None, moves: Iterator[RankedMove]
) -> Iterator[RankedMove]:
    while batch := list(islice(moves, _MOVES_BETWEEN_POLLS)):
        yield from batch
        if should_stop is not None and should_stop():
            return


def redemptions(state: WordsState) -> Iterator[Query]:
    """The sets of blanks that are worth redeeming."""
    seat = state.to_move
    if state.ruleset.rules.redeem == "own":
        # It costs nothing: a blank does whatever the tile given for it could.
        yield choices.query(state, seat, choices.most_redeemable(state, seat))
        if not choices.redeemable(state, seat):
            return
        # Redeeming loses that tile's points, so also try without it.
        yield choices.query(state, seat)
    else:
        yield from islice(choices.queries(state, seat), _MAX_REDEMPTIONS)


class Evaluator:
    """Works out equities in one position."""

    def __init__(self, state: WordsState, values: RackValues) -> None:
        self._state = state
        self._rules = state.ruleset.rules
        self._letters = self._rules.tiles.alphabet.letters
        self._values = values
        self._rack = state.racks[state.to_move]
        self._is_lending = self._rules.redeem == "own"
        # As the bag runs out, kept tiles are likelier to be subtracted at the end (W18).
        self._future = min(1.0, len(state.bag.tiles) / self._rules.rack_size)
        self._outlooks: dict[tuple[str, str], tuple[float, str, float]] = {}

    def placements(self, query: Query, found: list[ScoredPlacement]) -> Iterator[RankedMove]:
        lent_before = self.lent(self._state, query)
        blanks = self._rack.count(BLANK) + len(query.redeem)
        for move, points, kept in found:
            lent = lent_before
            if self._is_lending and kept.count(BLANK) < blanks:
                parsed = cast(Placement, parse_move(move))
                tiles = new_tiles(self._rules, query.board, parsed)
                lent += "".join([self._letters.get(tile, "") for tile in tiles.values()])
            yield self._ranked(move, points, kept, lent)

    def exchange(self, given: str) -> RankedMove:
        kept = self._rack
        for tile in given:
            kept = kept.replace(tile, "", 1)
        lent = self.lent(self._state, Query(self._state.board, self._rack))
        return self._ranked(f"exchange {given}", 0, kept, lent)

    def played(self, move: str, after: WordsState) -> RankedMove:
        """Any move, from the position after it. The tiles that it drew must be unknown."""
        seat = self._state.to_move
        lent = self.lent(after, Query(after.board, after.racks[seat]))
        points = after.scores[seat] - self._state.scores[seat]
        return self._ranked(move, points, after.racks[seat].replace(UNKNOWN, ""), lent)

    def lent(self, state: WordsState, query: Query) -> str:
        """The letters of the seat's blanks that stay on the board."""
        if not self._is_lending:
            return ""
        return "".join(
            self._letters.get(query.board[square], "")
            for square, owner in state.blank_owners.items()
            if owner == self._state.to_move and square not in query.redeem
        )

    def _ranked(self, move: str, points: int, kept: str, lent: str) -> RankedMove:
        worth, kept, lent_blanks = self.outlook(kept, lent)
        return RankedMove(points + worth, move, points, kept, lent_blanks)

    def outlook(self, kept: str, lent: str) -> tuple[float, str, float]:
        """What these tiles and lent blanks are worth; then `RankedMove`'s last two fields."""
        if (kept, lent) not in self._outlooks:
            self._outlooks[kept, lent] = self._outlook(kept, lent * self._is_lending)
        return self._outlooks[kept, lent]

    def _outlook(self, kept: str, lent: str) -> tuple[float, str, float]:
        debt, lent_blanks = self._rules.tiles.worth(kept), 0.0
        for letter in lent:
            if letter in kept:
                kept = kept.replace(letter, BLANK, 1)
            else:
                lent_blanks += self._chance_of_drawing(letter)
        prospect = self._values.of(kept) + self._values.lent_blank * lent_blanks
        return self._future * prospect - (1 - self._future) * debt, kept, lent_blanks

    def _chance_of_drawing(self, letter: str) -> float:
        own_share = len(self._state.bag.tiles) / len(self._state.scores)
        draws = min(own_share, _RACKS_OF_DRAWS_AHEAD * self._rules.rack_size)
        return 1 - (1 - draws / max(1, len(self._unseen))) ** self._unseen.count(letter)

    @cached_property
    def _unseen(self) -> str:
        return unseen_tiles(self._rules.tiles, self._state.board, self._rack)
