"""The house bots of the word game."""

from collections.abc import Callable
from typing import cast

from turnhall.games.words.house.endgame import Endgame
from turnhall.games.words.house.equity import ranked_moves
from turnhall.games.words.house.racks import rack_values
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN
from turnhall.games.words.search.generator import ALL, is_compiled
from turnhall.sdk import Turn

# An endgame search gets this much, which takes about a quarter of the clock.
_WORK_PER_MS = 2.0
_INTERPRETED_SLOWDOWN = 25
_MAX_THOUGHT_MS = 1000
# With the runner's grace, even the shortest clock leaves time to find a placement.
_MIN_THOUGHT_MS = 10


def play_random(turn: Turn) -> str:
    """Any placement that takes at most one blank: with more, there are too many to list."""
    state = cast(WordsState, turn.state)
    if state.pending is not None:
        return "accept"
    position = choices.position(state, turn.seat)
    rack = position.rack.replace(BLANK, "", max(0, position.rack.count(BLANK) - 1))
    generator = state.ruleset.generator
    placements = generator.best_per_leave(position._replace(rack=rack), ALL, _alarm(turn))
    return turn.random.choice(placements).move if placements else play_greedy(turn)


def play_greedy(turn: Turn) -> str:
    """The first of the placements listed, which scores most."""
    if turn.view["asked"] == "challenge":
        return "accept"
    if placements := turn.view["placements"]:
        return str(placements[0]["move"])
    return "exchange" if turn.view["bag"] >= turn.match.setup["rack_size"] else "pass"


def play_strong(turn: Turn) -> str:
    """Weigh points against the tiles kept, and search to the end once every rack is known."""
    state = cast(WordsState, turn.state)
    if state.pending is not None:
        return "challenge" if state.ruleset.missing(state.pending.words) else "accept"
    alarm = _alarm(turn)
    move = ranked_moves(state, rack_values(state.ruleset.rules), alarm)[0].move
    if state.bag.tiles or any(UNKNOWN in rack for rack in state.racks):
        return move
    return Endgame(state, _work(turn), alarm).best_move() or move


def _thought_ms(turn: Turn) -> float:
    # With a bank, `time_ms` can be all the time that is left for the rest of the game.
    return turn.time_ms / (8 if turn.match.clock.get("bank_ms") else 1)


def _work(turn: Turn) -> float:
    work = _WORK_PER_MS * min(_thought_ms(turn), _MAX_THOUGHT_MS)
    return work if is_compiled() else work / _INTERPRETED_SLOWDOWN


def _alarm(turn: Turn) -> Callable[[], bool]:
    """Stops a search on a slow or busy machine. Otherwise the move never depends on time."""
    reserve_ms = turn.time_ms - max(_MIN_THOUGHT_MS, 0.7 * _thought_ms(turn))
    return lambda: turn.time_left_ms() < reserve_ms


STRATEGIES = {"random": play_random, "greedy": play_greedy, "strong": play_strong}
