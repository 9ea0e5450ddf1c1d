"""How `house:strong` scores against `house:greedy` at 100 ms a move, and what time it takes.

    python -m benchmarks.words_strength [GAME] [--games N]

Each deal is played twice with the seats swapped, and the interval is over those pairs.
"""

import argparse
import math
import statistics
import time

from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words import GAME
from turnhall.games.words.house import STRATEGIES
from turnhall.sdk import Match, Turn

MOVE_TIME_MS = 100
CLOCK = {"move_time_ms": MOVE_TIME_MS, "bank_ms": 0, "increment_ms": 0}


def play(ruleset, deal, strong_seat, times_ms):
    """Return strong's result and spread, and add the processor time of each of its moves."""
    setup, state = ruleset.setup(str), ruleset.start(2, deal)
    while state.outcome is None:
        seat = state.to_move
        name = "strong" if seat == strong_seat else "greedy"
        view = state.view(seat, GAME.house_hints.get(name, 0))
        message = {"time_ms": MOVE_TIME_MS, "seed": 0, "scores": state.scores, "words": view}
        started = time.process_time()
        move = STRATEGIES[name](Turn(Match("", seat, 2, ruleset, setup, CLOCK), message))
        if name == "strong":
            times_ms.append((time.process_time() - started) * 1000)
        state, _ = state.play(seat, move)
    winners = state.outcome.winners
    return (strong_seat in winners) / len(winners), state.outcome.spreads[strong_seat]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", default="krestoslovitsa")
    parser.add_argument("--games", type=int, default=2000)
    arguments = parser.parse_args()
    ruleset = load_ruleset(arguments.game, {}, None)
    _ = ruleset.generator
    pairs, spreads, times_ms = [], [], []
    for number in range(max(2, arguments.games // 2)):
        deal = Deal(key=f"strength {number}".encode())
        results = [play(ruleset, deal, seat, times_ms) for seat in (0, 1)]
        pairs.append(statistics.mean(result for result, _ in results))
        spreads += [spread for _, spread in results]
    score = statistics.mean(pairs)
    reach = 1.96 * statistics.stdev(pairs) / math.sqrt(len(pairs))
    print(
        f"{ruleset.name}: {score:.1%} over {len(spreads)} games"
        f" (95%: {score - reach:.1%} to {score + reach:.1%}),"
        f" by {statistics.mean(spreads):.0f} points a game;"
        f" a move takes {statistics.median(times_ms):.2f} ms, at most {max(times_ms):.0f}"
        f" of {MOVE_TIME_MS}"
    )


if __name__ == "__main__":
    main()
