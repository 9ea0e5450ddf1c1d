"""Whether 70% means 70%: the chances that analysis gives, against how the games ended.

    python -m benchmarks.win_chances [GAME] [--games N]

`house:strong` plays itself, on deals that the curve was not fitted to. A few moves of each game are
analysed, so that the samples are nearly independent.
"""

import argparse
import math
from collections import defaultdict
from random import Random
from statistics import fmean

from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.house import play_strong
from turnhall.sdk import Turn

MOVES_OF_A_GAME, MOVE_TIME_MS = 2, 50


def samples(ruleset, number):
    """Yield a chance that analysis gave a player, and that player's result."""
    state, turns = ruleset.start(2, Deal(key=f"chances {number}".encode())), []
    while state.outcome is None:
        move = play_strong(Turn.from_state(ruleset, state, time_ms=MOVE_TIME_MS, placements=0))
        if state.pending is None:
            turns.append((state, move))
        state, _ = state.play(state.to_move, move)
    winners = state.outcome.winners
    for before, move in Random(number).sample(turns, MOVES_OF_A_GAME):
        (judged,) = ruleset.analyse([before], [move])
        yield judged.chance, (before.to_move in winners) / len(winners)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", default="krestoslovitsa")
    parser.add_argument("--games", type=int, default=1000)
    arguments = parser.parse_args()
    ruleset, bins = load_ruleset(arguments.game, {}, None), defaultdict(list)
    for number in range(arguments.games):
        for chance, result in samples(ruleset, number):
            # One side's 30% is the other's 70%.
            favourite = (chance, result) if chance >= 0.5 else (1 - chance, 1 - result)
            bins[round(favourite[0], 1)].append(favourite)
    for _, pairs in sorted(bins.items()):
        given, won = map(fmean, zip(*pairs, strict=True))
        reach = 1.96 * math.sqrt(given * (1 - given) / len(pairs))
        print(f"given {given:6.1%}, won {won:6.1%} (±{reach:.1%}) in {len(pairs)} positions")


if __name__ == "__main__":
    main()
