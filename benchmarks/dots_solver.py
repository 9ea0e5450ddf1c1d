"""How many moves of a game of Dots the analysis solves, and the processor time that it takes."""

import time
from random import Random

from benchmarks.figures import show
from turnhall.gamekit import Deal
from turnhall.games.dots.analysis import analyse_game
from turnhall.games.dots.house import STRATEGIES
from turnhall.games.dots.solver import is_compiled
from turnhall.games.rulesets import load_ruleset
from turnhall.sdk import Turn

PAIRINGS = [("strong", "strong"), ("strong", "greedy"), ("random", "random")]
GAMES_BY_SIZE = {"5x5": 30, "6x6": 9, "8x8": 3, "26x26": 3}
DEEP_GAMES, DEEP_SECONDS = 6, 30


def played(size, number):
    """The positions and moves of a seeded game of house bots."""
    ruleset = load_ruleset("dots", {"size": size}, None)
    names, seeds = PAIRINGS[number % len(PAIRINGS)], Random(number)
    state, states, moves = ruleset.start(2, Deal()), [], []
    while state.outcome is None:
        turn = Turn.from_state(ruleset, state, seed=seeds.getrandbits(31), time_ms=100)
        states.append(state)
        moves.append(STRATEGIES[names[state.to_move]](turn))
        state, _ = state.play(state.to_move, moves[-1])
    return states, moves


def analysed(game, seconds=None):
    """Return how many moves were exact, and the time taken."""
    started = time.process_time()
    is_late = (lambda: time.process_time() > started + seconds) if seconds else None
    judged = analyse_game(*game, is_late=is_late)
    return sum(move.exact for move in judged), time.process_time() - started


def main():
    print("compiled" if is_compiled() else "interpreted")
    for size, games in GAMES_BY_SIZE.items():
        lines, seconds = zip(*(analysed(played(size, n)) for n in range(games)), strict=True)
        is_default = size == "5x5"
        show(f"{size}, {games} games: exact moves", lines, at_least=37 if is_default else None)
        show("  seconds a game", seconds, "{:.2f}", at_most=5 if is_default else None)
    deep = (analysed(played("5x5", n), DEEP_SECONDS) for n in range(DEEP_GAMES))
    lines, seconds = zip(*deep, strict=True)
    show(f"5x5, {DEEP_GAMES} games: exact moves within {DEEP_SECONDS} s", lines)
    show("  seconds a game", seconds, "{:.2f}")


if __name__ == "__main__":
    main()
