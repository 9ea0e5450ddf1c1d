"""The stronger house bots' searches, which know no game.

Each plays on from guesses at what its seat can't see. Their effort is counted in positions, so
that a seed repeats a game; the clock only cuts them short on a slow machine or in a slow game.
"""

import math
from contextlib import suppress
from itertools import cycle

from turnhall.gamekit import State
from turnhall.sdk import Turn

_GUESSES = 48
_GREEDY_EFFORT = 15_000
_STRONG_EFFORT = 150_000
# A position costs this much, and one more for each of its moves.
_EFFORT_PER_POSITION = 10
_PLAYOUT_MOVES = 100
_EXPLORATION = 0.9
# `strong` searches the moves whose worth is within this of the best.
_MARGIN = 0.3
_MARGIN_WITH_GUESSES = 0.005
# A lead of this many points is worth halfway between an even game and a win.
_LEAD_SCALE = 3


class _Effort:
    def __init__(self, turn: Turn, budget: int) -> None:
        self._turn, self._left = turn, budget

    def moves(self, state: State) -> list[str]:
        # A game may list moves even after its end.
        moves = [] if state.outcome else list(state.legal_moves())
        self._left -= _EFFORT_PER_POSITION + len(moves)
        return moves

    @property
    def is_late(self) -> bool:
        return self._turn.time_left_ms() < self._turn.time_ms / 2

    @property
    def is_spent(self) -> bool:
        return self._left <= 0 or self.is_late


def _worth(state: State, seat: int) -> float:
    """From 0 for a loss to 1 for a win. The lead in points decides between games that end alike."""
    scores = state.outcome.scores if state.outcome else state.scores
    lead = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
    by_lead = 0.5 + 0.5 * lead / (abs(lead) + _LEAD_SCALE)
    if state.outcome is None:
        return by_lead
    ranks = state.outcome.ranks
    halves = sum((ranks[seat] < rank) + (ranks[seat] <= rank) for rank in ranks) - 1
    return 0.9 * halves / (2 * len(ranks) - 2) + 0.1 * by_lead


def play_greedy(turn: Turn, is_certain: bool) -> str:
    """What looks best two moves ahead. A short search chooses between equals."""
    guesses, worths = _look_ahead(turn, is_certain, _GREEDY_EFFORT, _GUESSES // 8)
    most = max(worths.values())
    best = [move for move, worth in worths.items() if worth == most]
    return _search(turn, guesses, best, _Effort(turn, _GREEDY_EFFORT))


def play_strong(turn: Turn, is_certain: bool) -> str:
    """A long search, among the moves that don't look bad two moves ahead."""
    guesses, worths = _look_ahead(turn, is_certain, _STRONG_EFFORT, _GUESSES)
    # With guesses, playouts are too noisy to overrule much of what was seen.
    least = max(worths.values()) - (_MARGIN if is_certain else _MARGIN_WITH_GUESSES)
    good = [move for move, worth in worths.items() if worth >= least]
    return _search(turn, guesses, good, _Effort(turn, _STRONG_EFFORT))


def _look_ahead(
    turn: Turn, is_certain: bool, budget: int, count: int
) -> tuple[list[State], dict[str, float]]:
    """The guesses made, and each move's mean worth in them. The moves are shuffled."""
    moves, effort, guesses = turn.legal_moves(), _Effort(turn, budget), list[State]()
    turn.random.shuffle(moves)
    totals = dict.fromkeys(moves, 0.0)
    for _ in range(0 if len(moves) == 1 else 1 if is_certain else count):
        if effort.is_spent or (state := turn.state.guess(turn.random.randbytes(16))) is None:
            break
        guesses.append(state)
        for move in moves:
            # A guess may be a position that the rules could never reach.
            with suppress(Exception):
                totals[move] += _after_reply(state, move, effort, is_certain)
    return guesses, {move: round(total / (len(guesses) or 1), 6) for move, total in totals.items()}


def _after_reply(state: State, move: str, effort: _Effort, is_certain: bool) -> float:
    if effort.is_late:
        return _worth(state, state.to_move)
    seat, after = state.to_move, state.play(state.to_move, move)[0]
    ends = []
    for reply in effort.moves(after):
        if effort.is_spent:
            break
        ends.append(after.play(after.to_move, reply)[0])
        effort.moves(ends[-1])
    if not ends:
        return _worth(after, seat)
    worst = _worth(max(ends, key=lambda end: _worth(end, after.to_move)), seat)
    # A rival who can't see our secrets or the dice is not sure to find the best reply.
    return worst if is_certain else (worst + sum(_worth(end, seat) for end in ends) / len(ends)) / 2


class _Node:
    """A position as everyone sees it, so that no seat's choice rests on a move hidden from it."""

    def __init__(self) -> None:
        self.tries: dict[tuple[int, str], list[float]] = {}
        """By seat and move: how often it was tried, and the sum of what it was worth."""
        self.following: dict[tuple[str, str], _Node] = {}

    def choose(self, seat: int, moves: list[str], turn: Turn) -> str:
        if untried := [move for move in moves if (seat, move) not in self.tries]:
            return turn.random.choice(untried)
        tries = [self.tries[seat, move] for move in moves]
        doubt = _EXPLORATION * math.sqrt(math.log(sum(count for count, _ in tries)))
        bounds = [total / count + doubt / math.sqrt(count) for count, total in tries]
        return moves[bounds.index(max(bounds))]


def _search(turn: Turn, guesses: list[State], moves: list[str], effort: _Effort) -> str:
    """Monte Carlo tree search, on one tree for all the guesses (Cowling et al., 2012)."""
    root = _Node()
    for guess in cycle(guesses if len(moves) > 1 else ()):
        effort.moves(guess)
        if effort.is_spent:
            break
        with suppress(Exception):
            # Each try rolls dice of its own.
            _simulate(root, guess.guess(turn.random.randbytes(16)) or guess, moves, turn, effort)
    return max(moves, key=lambda move: root.tries.get((turn.seat, move), [0, 0]))


def _simulate(node: _Node, state: State, moves: list[str], turn: Turn, effort: _Effort) -> None:
    path, is_new = [], False
    while not (state.outcome or is_new):
        step = (state.to_move, node.choose(state.to_move, moves, turn))
        path.append((node, step))
        is_new = step not in node.tries
        state, ruling = state.play(*step)
        node = node.following.setdefault((ruling.public_move, ruling.note), _Node())
        moves = effort.moves(state)
    for _ in range(_PLAYOUT_MOVES):
        if state.outcome or effort.is_spent:
            break
        state = state.play(state.to_move, turn.random.choice(moves))[0]
        moves = effort.moves(state)
    worths = [_worth(state, seat) for seat in range(len(state.scores))]
    for node, step in path:
        tries = node.tries.setdefault(step, [0, 0])
        tries[0] += 1
        tries[1] += worths[step[0]]
