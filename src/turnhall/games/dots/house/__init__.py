"""The house bots for Dots and Boxes."""

from typing import cast

from turnhall.games.dots.board import Grid, Line
from turnhall.games.dots.chains import Chains, Offer, boxes_in, chains_on, offers
from turnhall.games.dots.house.search import ChainSearch, OutOfWork
from turnhall.games.dots.state import DotsState
from turnhall.sdk import Turn

# Each of a move's two searches gets this much, which takes about an eighth of the clock.
_WORK_PER_MS = 1200
# Enough to solve 3x3 dots from the first move, on any clock.
_MIN_WORK = 30_000
_MAX_THINK_MS = 1000
_MAX_CHAINS_TO_SOLVE = 40
# With more safe lines than this, nobody can yet tell who will run out of them first.
_MAX_SAFE_LINES_TO_ESTIMATE = 8
# The solver takes up to a third of the clock, and on a slow machine is stopped at the share.
_EXPERT_NODES_PER_MS, _EXPERT_SHARE_OF_CLOCK = 1200, 0.65
_MAX_EXPERT_THINK_MS = 5000


def play_random(turn: Turn) -> str:
    free: list[str] = turn.view["free"]
    return free[turn.seed % len(free)]


def play_greedy(turn: Turn) -> str:
    """Take a box; else avoid giving one a third side; else draw any line."""
    state = cast(DotsState, turn.state)
    closing = risky = 0
    for box in state.board.boxes:
        sides = state.free & box.sides
        if sides.bit_count() == 1:
            closing |= sides
        elif sides.bit_count() == 2:
            risky |= sides
    lines = state.board.lines_in(closing or state.free & ~risky or state.free)
    return lines[turn.seed % len(lines)].name


def play_strong(turn: Turn) -> str:
    """Fight for control of the long chains, and play perfectly once few safe lines are left."""
    state = cast(DotsState, turn.state)
    on_offer = offers(state.board, state.free)
    if on_offer:
        return _take_or_decline(turn, state.board, state.free, on_offer).name
    chains = chains_on(state.board, state.free)
    safe = [line for chain, line in chains if chain[0] == 0]
    position = tuple(chain for chain, _ in chains)
    if _is_solvable(turn, position):
        winning_target = turn.scores[1 - turn.seat] - turn.scores[turn.seat] + 1
        try:
            return chains[_search(turn).best_move(position, winning_target)][1].name
        except OutOfWork:
            pass
    if len(safe) > _MAX_SAFE_LINES_TO_ESTIMATE:
        return safe[turn.seed % len(safe)].name
    return chains[_search(turn).likely_move(position)][1].name


def play_expert(turn: Turn) -> str:
    """Play what the solver proves to win or draw; where it proves neither, play as `strong`."""
    # The other bots start a sixth sooner without the solver.
    from turnhall.games.dots.house.proofs import proved_line

    think_ms = min(_think_ms(turn), _MAX_EXPERT_THINK_MS)
    reserve_ms = turn.time_ms - _EXPERT_SHARE_OF_CLOCK * _think_ms(turn)
    state, nodes = cast(DotsState, turn.state), _EXPERT_NODES_PER_MS * think_ms
    line = proved_line(state, nodes, lambda: turn.time_left_ms() < reserve_ms)
    return line.name if line else play_strong(turn)


def _take_or_decline(turn: Turn, board: Grid, free: int, on_offer: list[Offer]) -> Line:
    """Take every box but the last few; leave those if whoever moves next will lose by it."""
    # The offer that is cheapest to decline is kept for last.
    offer = max(on_offer, key=lambda offer: offer.handout or 5)
    if len(on_offer) > 1 or offer.boxes != offer.handout:
        return offer.lines[0]
    rest = chains_on(board, free ^ sum(line.bit for line in offer.lines))
    keeps_control = _is_worse_than(turn, tuple(chain for chain, _ in rest), -offer.handout)
    return offer.lines[1 if keeps_control else 0]


def _is_worse_than(turn: Turn, position: Chains, margin: int) -> bool:
    if _is_solvable(turn, position):
        try:
            return not _search(turn).reaches(position, boxes_in(position), margin)
        except OutOfWork:
            pass
    if sum(chain[0] == 0 for chain in position) > _MAX_SAFE_LINES_TO_ESTIMATE:
        return False
    try:
        return _search(turn).estimate(position) < margin
    except OutOfWork:
        return position[0][0] > 2


def _think_ms(turn: Turn) -> int:
    # With a bank, `time_ms` can be all the time that is left for the rest of the game.
    return turn.time_ms // (8 if turn.match.clock.get("bank_ms") else 1)


def _work(turn: Turn) -> int:
    return max(_MIN_WORK, _WORK_PER_MS * min(_think_ms(turn), _MAX_THINK_MS))


def _search(turn: Turn) -> ChainSearch:
    return ChainSearch(_work(turn), lambda: turn.time_left_ms() < turn.time_ms / 4)


def _is_solvable(turn: Turn, position: Chains) -> bool:
    """Whether a search can finish: each safe line about doubles its work."""
    safe_lines = len({chain for chain in position if chain[0] == 0})
    return len(position) <= _MAX_CHAINS_TO_SOLVE and 2**safe_lines * 50 <= _work(turn)


STRATEGIES = {
    "random": play_random,
    "greedy": play_greedy,
    "strong": play_strong,
    "expert": play_expert,
}
