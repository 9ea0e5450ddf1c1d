"""How each house bot scores against the next weaker at 100 ms a move, and what time it takes.

    python -m benchmarks.dots_strength [strong|expert]

Each seed is played twice, with the seats swapped.
"""

import math
import statistics
import sys
from random import Random

from benchmarks.processor_clock import ProcessorTurn
from turnhall.gamekit import Deal
from turnhall.games.dots.house import STRATEGIES
from turnhall.games.rulesets import load_ruleset

MOVE_TIME_MS = 100
RIVALS = {"strong": "greedy", "expert": "strong"}
GAMES_BY_SIZE = {"5x5": 400, "6x6": 400, "8x8": 40, "26x26": 2}


def play(bot, size, games):
    """Return the bot's result in each game, and the processor time of each of its moves."""
    ruleset = load_ruleset("dots", {"size": size}, None)
    results, times_ms = [], []
    for game in range(games):
        state, seat, seeds = ruleset.start(2, Deal()), game % 2, Random(game // 2)
        while state.outcome is None:
            name = bot if state.to_move == seat else RIVALS[bot]
            seed = seeds.getrandbits(31)
            turn = ProcessorTurn.from_state(ruleset, state, seed=seed, time_ms=MOVE_TIME_MS)
            move = STRATEGIES[name](turn)
            if name == bot:
                times_ms.append(turn.used_ms())
            state, _ = state.play(state.to_move, move)
        winners = state.outcome.winners
        results.append((seat in winners) / len(winners))
    return results, times_ms


def wilson_interval(score, games, z=1.96):
    """Draws only narrow the true interval, so this one errs wide."""
    centre = score + z * z / (2 * games)
    reach = z * math.sqrt(score * (1 - score) / games + z * z / (4 * games * games))
    return [(centre + side) / (1 + z * z / games) for side in (-reach, reach)]


def measure(bot):
    for size, games in GAMES_BY_SIZE.items():
        results, times_ms = play(bot, size, games)
        score = statistics.mean(results)
        low, high = wilson_interval(score, games)
        print(
            f"{bot}, {size}: {score:.1%} over {games} games (95%: {low:.1%} to {high:.1%}); "
            f"a move takes {statistics.median(times_ms):.2f} ms, at most {max(times_ms):.0f} "
            f"of {MOVE_TIME_MS}",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or RIVALS:
        measure(name)
