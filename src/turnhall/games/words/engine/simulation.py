"""Tries moves against racks dealt at random, as Quackle and Macondo do.

While the bag lasts, a trial is the rivals' top-scoring replies, this seat's next move, and the
worth of the tiles that it then keeps. Near the end it is the rest of the game. All candidates meet
the same deals, and the worse half is dropped from time to time.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from math import ceil, inf, log2, tanh

from turnhall.gamekit import choose
from turnhall.games.words.engine.equity import Evaluator, RankedMove, ranked_moves, redemptions
from turnhall.games.words.engine.odds import odds_of
from turnhall.games.words.engine.racks import RackValues
from turnhall.games.words.engine.work import OutOfWork, Work
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.alphabet import Alphabet
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.racks import unseen_tiles
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN

# A move's static equity counts for as much as so many trials.
_PRIOR_TRIALS, _PRIOR_TRIALS_NEAR_END = 20, 4
_CANDIDATES, _PLACEMENTS_PER_LEAVE = 12, 3
# A move that trails by more than so many tiles of the mean value is seldom the best.
_MAX_DEFICIT_IN_TILES = 7
_NEXT_MOVES_WEIGHED = 4
# As in the fit of the rack values.
_DISCOUNT = 0.85
_MAX_PLIES = 16
# A trial that is won gets a bonus, which ramps up with the spread: a narrow win is less sure.
_WIN_IN_TILES, _WIN_BONUS_RAMP_POINTS = 10, 15


class Candidate:
    def __init__(self, ranked: RankedMove, state: WordsState) -> None:
        self.move = ranked.move
        self.equity = ranked.equity
        self.after = settled(state, ranked.move)
        self.leads: list[float] = []
        """The final spread that each trial leads it to expect."""
        self.has_ended: list[bool] = []
        """Whether each trial reached the end of the game."""
        # Static equity says little once the end is near.
        self._prior_trials = _PRIOR_TRIALS_NEAR_END if _is_near_end(state) else _PRIOR_TRIALS

    def comes_to_the_same_as(self, other: "Candidate") -> bool:
        return (self.after.board, self.after.racks) == (other.after.board, other.after.racks)

    def gain_over(self, other: "Candidate") -> float:
        """By how many points it is better, on the deals that both have met."""
        shared = min(len(self.leads), len(other.leads))
        seen = sum(self.leads[:shared]) - sum(other.leads[:shared])
        prior = self._prior_trials
        return (seen + prior * (self.equity - other.equity)) / (shared + prior)


def _is_near_end(state: WordsState) -> bool:
    return len(state.bag.tiles) <= state.ruleset.rules.rack_size


def settled(state: WordsState, move: str) -> WordsState:
    """The position after a move that nobody challenges."""
    state, _ = state.play(state.to_move, move)
    while state.pending is not None:
        state, _ = state.play(state.to_move, "accept")
    return state


def shortlist(state: WordsState, values: RackValues, work: Work) -> list[RankedMove]:
    """The moves that are worth trying, best first by equity."""
    ranked = ranked_moves(state, values, work.should_stop, _PLACEMENTS_PER_LEAVE)
    max_deficit = _MAX_DEFICIT_IN_TILES * state.ruleset.rules.tiles.mean_value
    return [each for each in ranked[:_CANDIDATES] if each.equity >= ranked[0].equity - max_deficit]


class Simulation:
    """`state` holds only what the seat to move knows. `seed` and the work fix the result."""

    def __init__(
        self, state: WordsState, values: RackValues, seed: bytes, *, plays_to_win: bool = False
    ) -> None:
        """With `plays_to_win`, a trial that ends in a win counts for more than its spread."""
        rules = state.ruleset.rules
        self.plays_to_end = _is_near_end(state)
        self._win_bonus = plays_to_win * self.plays_to_end * _WIN_IN_TILES * rules.tiles.mean_value
        self._state = state
        self._seat = state.to_move
        self._evaluator = Evaluator(state, values)
        self._seed = seed
        self._offset = odds_of(rules).offset
        known = "".join(state.racks).replace(UNKNOWN, "")
        self._unseen = unseen_tiles(rules.tiles, state.board, known)

    def best(self, candidates: Sequence[Candidate], work: Work) -> Candidate:
        """By successive halving. The candidates come best first by equity."""
        alive = list(candidates)
        for rounds_left in range(ceil(log2(len(alive))), 0, -1):
            self.try_all(alive, work, work.left * (1 - 1 / rounds_left))
            first = alive[0]
            alive.sort(key=lambda each: -each.gain_over(first))
            del alive[(len(alive) + 1) // 2 :]
        return alive[0]

    def try_all(self, candidates: Sequence[Candidate], work: Work, keep: float = 0) -> None:
        """Add trials, the fewest first, until only so much work is left."""
        with suppress(OutOfWork):
            while work.left > keep:
                number = min(len(each.leads) for each in candidates)
                order = self._shuffled(number)
                for each in candidates:
                    if len(each.leads) == number:
                        self._try(each, order, work)

    def try_at_least(self, candidate: Candidate, trials: int) -> None:
        for number in range(len(candidate.leads), trials):
            self._try(candidate, self._shuffled(number), Work(inf))

    def _shuffled(self, number: int) -> str:
        """One hash gives the first tiles, which are all that a short trial draws."""
        left, drawn = list(self._unseen), []
        digits = choose(self._seed, "trial", number, 2**256)
        while left and digits:
            digits, at = divmod(digits, len(left))
            drawn.append(left.pop(at))
        return "".join(drawn + left)

    def _try(self, candidate: Candidate, order: str, work: Work) -> None:
        state = self._played_on(candidate, order, work)
        candidate.leads.append(self._lead(state, work))
        candidate.has_ended.append(self.plays_to_end or state.outcome is not None)

    def _played_on(self, candidate: Candidate, order: str, work: Work) -> WordsState:
        # The tiles left on the racks count at the end, so they are dealt first.
        if self.plays_to_end or candidate.after.outcome:
            work.spend()
            state = settled(self._dealt(self._state, order), candidate.move)
        else:
            state = self._dealt(candidate.after, order)
        for _ in range(_MAX_PLIES):
            if state.outcome or (state.to_move == self._seat and not self.plays_to_end):
                break
            state = settled(state, self._reply(state, work))
        return state

    def _lead(self, state: WordsState, work: Work) -> float:
        if state.outcome:
            work.spend()
            spread = state.outcome.spreads[self._seat]
            return spread + self._win_bonus * tanh(spread / _WIN_BONUS_RAMP_POINTS)
        scores = list(state.scores)
        lead = scores.pop(self._seat) - max(scores)
        return lead if self.plays_to_end else lead + self._next_move(state, work) + self._offset

    def _dealt(self, state: WordsState, order: str) -> WordsState:
        """The rivals draw first, so that their racks are the same whatever this seat played."""
        tile_set, racks = state.ruleset.rules.tiles, list(state.racks)
        for seat in sorted(range(len(racks)), key=lambda seat: seat == self._seat):
            count = racks[seat].count(UNKNOWN)
            racks[seat] = tile_set.in_order(racks[seat].replace(UNKNOWN, "") + order[:count])
            order = order[count:]
        dealt, size = copy(state), len(state.bag.tiles)
        # Tiles that were exchanged are not among the unseen, and lie at the bottom.
        tiles = (order + self._state.racks[self._seat])[:size]
        dealt.racks, dealt.bag = tuple(racks), Bag(tile_set, tiles)
        return dealt

    def _reply(self, state: WordsState, work: Work) -> str:
        """The top-scoring move. Once the bag is empty, the tiles that it sheds count too."""
        query, generator = next(redemptions(state)), state.ruleset.generator
        work.spend(query.rack.count(BLANK) + len(query.redeem))
        if state.bag.tiles:
            found = generator.best(query, 1, work.should_stop)
            return found[0][0] if found else "pass"
        worth = state.ruleset.rules.tiles.worth
        best = generator.best_with_leaves(query, _NEXT_MOVES_WEIGHED, work.should_stop)
        return max(best, key=lambda it: it.points - worth(it.kept)).move if best else "pass"

    def _next_move(self, state: WordsState, work: Work) -> float:
        query, rack = next(redemptions(state)), state.racks[self._seat]
        work.spend(rack.count(BLANK) + len(query.redeem))
        generator, evaluator = state.ruleset.generator, self._evaluator
        found = generator.best_with_leaves(query, _NEXT_MOVES_WEIGHED, work.should_stop)
        lent, alphabet = evaluator.lent(state, query), state.ruleset.rules.tiles.alphabet
        # A blank that it plays as a letter is lent too.
        prospects = (
            points
            + _DISCOUNT * evaluator.outlook(kept, lent + _blanks_in(alphabet, move, query.board))[0]
            for move, points, kept in found
        )
        return max(prospects, default=0.0)


def _blanks_in(alphabet: Alphabet, move: str, board: str) -> str:
    word, letters = alphabet.read(move.rpartition(" ")[2]), alphabet.letters
    return "".join([letters[tile] for tile in word if tile in letters and tile not in board])
