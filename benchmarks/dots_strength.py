"""How `house:strong` scores against `house:greedy` at 100 ms a move, and what time it takes."""

import math
import statistics
import time
from random import Random

from turnhall.gamekit import Deal
from turnhall.games.dots.house import STRATEGIES
from turnhall.games.rulesets import load_ruleset
from turnhall.sdk import Turn

MOVE_TIME_MS = 100
GAMES_BY_SIZE = {"5x5": 400, "8x8": 40, "26x26": 2}


def play(size, games):
    """Return strong's result in each game, and the processor time of each of its moves."""
    ruleset = load_ruleset("dots", {"size": size}, None)
    seeds = Random(1)
    results, times_ms = [], []
    for game in range(games):
        state, strong_seat = ruleset.start(2, Deal()), game % 2
        while state.outcome is None:
            name = "strong" if state.to_move == strong_seat else "greedy"
            turn = Turn.from_state(ruleset, state, seed=seeds.getrandbits(31), time_ms=MOVE_TIME_MS)
            started = time.process_time()
            move = STRATEGIES[name](turn)
            if name == "strong":
                times_ms.append((time.process_time() - started) * 1000)
            state, _ = state.play(state.to_move, move)
        winners = state.outcome.winners
        results.append((strong_seat in winners) / len(winners))
    return results, times_ms


def wilson_interval(score, games, z=1.96):
    """Draws only narrow the true interval, so this one errs wide."""
    centre = score + z * z / (2 * games)
    reach = z * math.sqrt(score * (1 - score) / games + z * z / (4 * games * games))
    return [(centre + side) / (1 + z * z / games) for side in (-reach, reach)]


def main():
    for size, games in GAMES_BY_SIZE.items():
        results, times_ms = play(size, games)
        score = statistics.mean(results)
        low, high = wilson_interval(score, games)
        print(
            f"{size}: {score:.1%} over {games} games (95%: {low:.1%} to {high:.1%}); "
            f"a move takes {statistics.median(times_ms):.2f} ms, at most {max(times_ms):.0f} "
            f"of {MOVE_TIME_MS}"
        )


if __name__ == "__main__":
    main()
