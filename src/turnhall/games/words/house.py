"""The house bots of the word game."""

from collections.abc import Callable
from typing import cast

from turnhall.games.words.engine.endgame import Endgame, are_racks_known
from turnhall.games.words.engine.equity import ranked_moves
from turnhall.games.words.engine.racks import rack_values
from turnhall.games.words.engine.simulation import Candidate, Simulation, shortlist
from turnhall.games.words.engine.work import Work, scaled_to_machine
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.tiles import BLANK
from turnhall.games.words.search.generator import ALL
from turnhall.sdk import Turn

# An endgame search gets this much, which takes less than a quarter of the clock.
_WORK_PER_MS = 2.0
_MAX_THINK_MS = 1000
# The expert's searches take less than a third.
_EXPERT_ENDGAME_WORK_PER_MS, _SIMULATION_WORK_PER_MS = 3.0, 2.0
_MAX_EXPERT_THINK_MS = 5000
# With the runner's grace, even the shortest clock leaves time to find a placement.
_MIN_THINK_MS = 10


def play_random(turn: Turn) -> str:
    """Any placement that takes at most one blank: with more, there are too many to list."""
    state = cast(WordsState, turn.state)
    if state.pending is not None:
        return "accept"
    query = choices.query(state, turn.seat)
    rack = query.rack.replace(BLANK, "", max(0, query.rack.count(BLANK) - 1))
    generator = state.ruleset.generator
    placements = generator.best_per_leave(query._replace(rack=rack), ALL, _deadline_check(turn))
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
    work = _work(turn, _WORK_PER_MS, _MAX_THINK_MS)
    move = ranked_moves(state, rack_values(state.ruleset.rules), work.should_stop)[0].move
    return (are_racks_known(state) and Endgame(state, work).best_move()) or move


def play_expert(turn: Turn) -> str:
    """As `play_strong`, but it first tries its best moves against racks dealt at random."""
    state = cast(WordsState, turn.state)
    if state.pending is not None:
        return play_strong(turn)
    values = rack_values(state.ruleset.rules)
    if are_racks_known(state):
        work = _work(turn, _EXPERT_ENDGAME_WORK_PER_MS, _MAX_EXPERT_THINK_MS)
        return (
            Endgame(state, work).best_move()
            or ranked_moves(state, values, work.should_stop)[0].move
        )
    work = _work(turn, _SIMULATION_WORK_PER_MS, _MAX_EXPERT_THINK_MS)
    moves = shortlist(state, values, work)
    if len(moves) == 1:
        return moves[0].move
    simulation = Simulation(state, values, b"%d" % turn.seed, plays_to_win=True)
    return simulation.best([Candidate(move, state) for move in moves], work).move


def _think_ms(turn: Turn) -> float:
    # With a bank, `time_ms` can be all the time that is left for the rest of the game.
    return turn.time_ms / (8 if turn.match.clock.get("bank_ms") else 1)


def _work(turn: Turn, per_ms: float, max_ms: int) -> Work:
    return Work(scaled_to_machine(per_ms * min(_think_ms(turn), max_ms)), _deadline_check(turn))


def _deadline_check(turn: Turn) -> Callable[[], bool]:
    """Stops a search on a slow or busy machine. Otherwise the move never depends on time."""
    reserve_ms = turn.time_ms - max(_MIN_THINK_MS, 0.7 * _think_ms(turn))
    return lambda: turn.time_left_ms() < reserve_ms


STRATEGIES = {
    "random": play_random,
    "greedy": play_greedy,
    "strong": play_strong,
    "expert": play_expert,
}
