"""Connect Four, as a `SimpleGame`, beside Dots; and the strength of the general search."""

import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from random import Random

from benchmarks.desk import CORES, new_desk
from benchmarks.figures import ROUNDS, ratios, show
from tests.support.added_games import EXAMPLES, install
from turnhall.gamekit import Deal
from turnhall.games import registry
from turnhall.games.rulesets import load_ruleset
from turnhall.house import HOUSE_BOTS
from turnhall.house.strategies import strategy
from turnhall.sdk import Turn

GAMES = 10_000 * len(CORES)
DOTS_MOVES = 40
SAMPLE = 20_000
DUELS = 40


def play(ruleset, choose, random):
    """Return the count of moves, and the outcome. `choose` has a function for each seat."""
    state, moves = ruleset.start(2, Deal(random.randbytes(32))), 0
    while state.outcome is None:
        state = state.play(state.to_move, choose[state.to_move](state))[0]
        moves += 1
    return moves, state.outcome


def mean_length(game):
    """Of random games, from a sample: `run` doesn't count moves."""
    ruleset, random = load_ruleset(game, {}, None), Random(0)
    choose = [lambda state: random.choice(list(state.legal_moves()))] * 2
    return sum(play(ruleset, choose, random)[0] for _ in range(SAMPLE)) / SAMPLE


def moves_a_second(game, bot, length):
    with new_desk() as desk:
        return length * GAMES / desk.run(game, bot, GAMES)


def points(game, name, rival):
    ruleset, random = load_ruleset(game, {}, None), Random(0)

    def bot(name):
        choose = strategy(name, game)
        return lambda state: choose(Turn.from_state(ruleset, state, seed=random.getrandbits(31)))

    total = 0
    for number in range(DUELS):
        seats = [bot(name), bot(rival)][:: -1 if number % 2 else 1]
        winners = play(ruleset, seats, random)[1].winners
        total += (number % 2 in winners) / len(winners)
    return total / DUELS


def main():
    with tempfile.TemporaryDirectory(prefix="turnhall-bench-") as folder:
        os.environ["PYTHONPATH"] = str(install(Path(folder), *EXAMPLES))
        sys.path.append(folder)
        registry.forget()
        length, dots, four = mean_length("connect4"), [], []
        for _ in range(ROUNDS):
            dots.append(moves_a_second("dots", "./random_lines.py", DOTS_MOVES))
            four.append(moves_a_second("connect4", "./random_legal.py", length))
        show(f"5x5 Dots, {GAMES:,} games of random bots, moves/s", dots)
        show(f"Connect Four, of {length:.1f} moves a game", four)
        show("  ratio", ratios(four, dots), "{:.0%}", at_least=0.5)
        for game in ("connect4", "liars-dice", "openspiel:othello", "openspiel:leduc_poker"):
            for weaker, name in pairwise(HOUSE_BOTS[:3]):
                show(f"{game}: {name} against {weaker}", [points(game, name, weaker)], "{:.0%}")


if __name__ == "__main__":
    main()
