"""The stronger house bots' searches, which know no game.

Each plays on from guesses at what its seat can't see. Their effort is counted in positions, so
that a seed repeats a game; the clock only cuts them short on a slow machine or in a slow game.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle

from turnhall.gamekit import State
from turnhall.sdk import Turn

_GUESSES = 16
_GREEDY_EFFORT = 40_000
_STRONG_EFFORT = 150_000
# A position costs this much, and one more for each of its moves.
_EFFORT_OF_POSITION = 10
_PLAYOUT_MOVES = 100
_EXPLORATION = 0.9
_LEAD_WORTH_HALF = 3


class _Effort:
    def __init__(self, turn: Turn, budget: int) -> None:
        self._turn, self._left = turn, budget

    def moves(self, state: State) -> list[str]:
        moves = list(state.legal_moves())
        self._left -= _EFFORT_OF_POSITION + len(moves)
        return moves

    @property
    def is_spent(self) -> bool:
        return self._left <= 0 or self._turn.time_left_ms() < self._turn.time_ms / 2


def _worth(state: State, seat: int) -> float:
    """From 0 for a loss to 1 for a win. The lead in points decides between games that end alike."""
    scores = state.outcome.scores if state.outcome else state.scores
    lead = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
    by_lead = 0.5 + 0.5 * lead / (abs(lead) + _LEAD_WORTH_HALF)
    if state.outcome is None:
        return by_lead
    ranks = state.outcome.ranks
    halves = sum((ranks[seat] < rank) + (ranks[seat] <= rank) for rank in ranks) - 1
    return 0.9 * halves / (2 * len(ranks) - 2) + 0.1 * by_lead


def _guesses(turn: Turn, effort: _Effort) -> Iterator[State]:
    for _ in range(_GUESSES):
        if effort.is_spent:
            return
        if (state := turn.state.guess(turn.random.randbytes(16))) is None:
            return
        yield state


def play_greedy(turn: Turn, is_certain: bool) -> str:
    """The move that leaves it best off after the next player's best reply."""
    moves, effort = turn.legal_moves(), _Effort(turn, _GREEDY_EFFORT)
    turn.random.shuffle(moves)
    worths: dict[str, list[float]] = {move: [] for move in moves}
    for state in _guesses(turn, effort):
        for move in moves:
            # A guess may be a position that the rules could never reach.
            with suppress(Exception):
                worths[move].append(_after_reply(state, move, turn.seat, effort, is_certain))
            if turn.time_left_ms() < turn.time_ms / 2:
                break
        if is_certain:
            break
    return max(moves, key=lambda move: sum(worths[move]) / (len(worths[move]) or 1))


def _after_reply(state: State, move: str, seat: int, effort: _Effort, is_certain: bool) -> float:
    after = state.play(seat, move)[0]
    replies = effort.moves(after)
    if after.outcome or effort.is_spent:
        return _worth(after, seat)
    ends = [after.play(after.to_move, reply)[0] for reply in replies]
    for end in ends:
        effort.moves(end)
    # A rival who can't see our secrets or the dice is not sure to find the best reply.
    if not is_certain:
        return (_worth(after, seat) + sum(_worth(end, seat) for end in ends) / len(ends)) / 2
    return _worth(max(ends, key=lambda end: _worth(end, after.to_move)), seat)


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


def play_strong(turn: Turn, is_certain: bool) -> str:
    """Monte Carlo tree search, on one tree for all the guesses (Cowling et al., 2012)."""
    moves, root, effort = turn.legal_moves(), _Node(), _Effort(turn, _STRONG_EFFORT)
    if len(moves) == 1:
        return moves[0]
    guesses = [turn.state.guess(b"")] if is_certain else list(_guesses(turn, effort))
    for guess in cycle(filter(None, guesses)):
        effort.moves(guess)
        if effort.is_spent:
            break
        with suppress(Exception):
            # Each try rolls dice of its own.
            _try_a_line(root, guess.guess(turn.random.randbytes(16)) or guess, turn, effort)
    tries = {move: root.tries.get((turn.seat, move), [0, 0]) for move in moves}
    if min(count for count, _ in tries.values()) < 2:
        # Too few tries to tell a win in one from luck.
        return play_greedy(turn, is_certain) if is_certain else _best(tries, turn)
    return _best(tries, turn)


def _best(tries: dict[str, list[float]], turn: Turn) -> str:
    return max(turn.random.sample(list(tries), len(tries)), key=tries.__getitem__)


def _try_a_line(node: _Node, state: State, turn: Turn, effort: _Effort) -> None:
    path, is_new = [], False
    while not (state.outcome or is_new):
        step = (state.to_move, node.choose(state.to_move, effort.moves(state), turn))
        path.append((node, step))
        is_new = step not in node.tries
        state, ruling = state.play(*step)
        node = node.following.setdefault((ruling.public_move, ruling.note), _Node())
    for _ in range(_PLAYOUT_MOVES):
        if state.outcome or effort.is_spent:
            break
        state = state.play(state.to_move, turn.random.choice(effort.moves(state)))[0]
    worths = [_worth(state, seat) for seat in range(len(state.scores))]
    for node, step in path:
        tries = node.tries.setdefault(step, [0, 0])
        tries[0] += 1
        tries[1] += worths[step[0]]
