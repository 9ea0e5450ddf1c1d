"""Alpha-beta search of a word game's end, where the bag is empty and every rack is known.

Each round of it plays every line to the end, and tries more moves in each position than the round
before. The first tries one, which is a greedy play-out; a round that left no move out is the last.
"""

from collections.abc import Sequence
from contextlib import suppress
from math import inf

from turnhall.games.words.engine.equity import redemptions
from turnhall.games.words.engine.simulation import settled
from turnhall.games.words.engine.work import OutOfWork, Work
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN

_FIRST_MOVES_PER_WIDTH = 12
# An empty rack ends the game, or at least is safe from W18.
_POINTS_FOR_AN_EMPTY_RACK = 5


def are_racks_known(state: WordsState) -> bool:
    return not (state.bag.tiles or any(UNKNOWN in rack for rack in state.racks))


class Endgame:
    """The same budget gives the same move, unless the clock stops the search."""

    def __init__(self, state: WordsState, work: Work) -> None:
        self._root = state
        self._seat = state.to_move
        self._work = work
        self._width = 1
        self.is_exact = False
        """The last search left no move out."""
        self._left_moves_out = False
        self._found: dict[tuple[str, str, tuple[int, ...]], tuple[int, list[str]]] = {}

    def best_move(self) -> str | None:
        """None if the work didn't suffice to play out a single move."""
        best = None
        try:
            while True:
                self._left_moves_out = False
                moves = self._moves(self._root, _FIRST_MOVES_PER_WIDTH * self._width)
                alpha = -inf
                # The last round's choice goes first, so that half a round can only improve on it.
                for move in dict.fromkeys([best or moves[0], *moves]):
                    value = self._after(self._root, move, alpha, inf)
                    if value > alpha:
                        alpha, best = value, move
                if not self._left_moves_out:
                    self.is_exact = True
                    return best
                self._width *= 2
        except OutOfWork:
            return best

    def spreads(self, moves: Sequence[str]) -> list[int]:
        """The final spread after each. Empty if the work didn't suffice to play them all out."""
        found: list[int] = []
        with suppress(OutOfWork):
            while not self.is_exact:
                self._left_moves_out = False
                found = [int(self._after(self._root, move, -inf, inf)) for move in moves]
                self.is_exact = not self._left_moves_out
                self._width *= 2
        return found

    def _after(self, state: WordsState, move: str, alpha: float, beta: float) -> float:
        """The final spread for the searching seat, with all the others against it."""
        self._work.spend()
        state = settled(state, move)
        if state.outcome is not None:
            return state.outcome.spreads[self._seat]
        if self._is_stalled(state):
            return self._spread_as_it_stands(state)
        is_ours = state.to_move == self._seat
        for reply in self._moves(state, self._width):
            value = self._after(state, reply, alpha, beta)
            alpha, beta = (max(alpha, value), beta) if is_ours else (alpha, min(beta, value))
            if alpha >= beta:
                break
        return alpha if is_ours else beta

    def _is_stalled(self, state: WordsState) -> bool:
        """Whether all have passed within the search. More rounds of that would change nothing."""
        passed_before = self._root.passes if state.board == self._root.board else None
        return all(
            passes > (passed_before[seat] if passed_before else 0)
            for seat, passes in enumerate(state.passes)
            if state.racks[seat]
        )

    def _spread_as_it_stands(self, state: WordsState) -> int:
        worth = state.ruleset.rules.tiles.worth
        scores = [score - worth(state.racks[seat]) for seat, score in enumerate(state.scores)]
        return scores.pop(self._seat) - max(scores)

    def _moves(self, state: WordsState, most: int) -> list[str]:
        seat = state.to_move
        key = state.board, state.racks[seat], tuple(choices.redeemable(state, seat))
        if key not in self._found or self._found[key][0] < self._width:
            self._found[key] = self._width, self._promising_moves(state)
        moves = self._found[key][1]
        # The generator lists `_width` moves for each leave, so with fewer in all none is missing.
        self._left_moves_out |= len(moves) > self._width
        return moves[:most]

    def _promising_moves(self, state: WordsState) -> list[str]:
        """Those that score most and shed most come first, and `pass` last."""
        ruleset, found = state.ruleset, []
        for query in redemptions(state):
            self._work.spend(query.rack.count(BLANK) + len(query.redeem))
            found += ruleset.generator.best_per_leave(query, self._width, self._work.should_stop)
        worth = ruleset.rules.tiles.worth
        found.sort(
            key=lambda it: (worth(it.kept) if it.kept else -_POINTS_FOR_AN_EMPTY_RACK) - it.points
        )
        return [*(placement.move for placement in found), "pass"]
