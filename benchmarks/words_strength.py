"""How each house bot scores against the next weaker, and what time it takes.

    python -m benchmarks.words_strength [GAME] [--bot strong|expert] [--games N] [--processes N]

Each deal is played twice with the seats swapped, and the interval is over those pairs.
"""

import argparse
import math
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import NamedTuple

from benchmarks.processor_clock import ProcessorTurn
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words import GAME
from turnhall.games.words.house import STRATEGIES
from turnhall.sdk import Match


class Duel(NamedTuple):
    rival: str
    move_time_ms: int
    games: int


DUELS = {"strong": Duel("greedy", 100, 2000), "expert": Duel("strong", 1000, 400)}


@cache
def ready_ruleset(game):
    ruleset = load_ruleset(game, {}, None)
    _ = ruleset.generator
    return ruleset


def play(game, bot, number):
    """Return the bot's result and spread, and the processor time of each of its moves."""
    ruleset, (rival, time_ms, _), (deal, own_seat) = (
        ready_ruleset(game),
        DUELS[bot],
        divmod(number, 2),
    )
    setup, state = ruleset.setup(str), ruleset.start(2, Deal(key=f"strength {deal}".encode()))
    clock, times_ms = {"move_time_ms": time_ms, "bank_ms": 0, "increment_ms": 0}, []
    while state.outcome is None:
        seat = state.to_move
        name = bot if seat == own_seat else rival
        view = state.view(seat, GAME.hints_for(name))
        message = {"time_ms": time_ms, "seed": len(times_ms), "scores": state.scores, "words": view}
        turn = ProcessorTurn(Match("", seat, 2, ruleset, setup, clock), message)
        move = STRATEGIES[name](turn)
        if name == bot:
            times_ms.append(turn.used_ms())
        state, _ = state.play(seat, move)
    winners = state.outcome.winners
    return (own_seat in winners) / len(winners), state.outcome.spreads[own_seat], times_ms


def measure(game, bot, games, pool):
    played = pool.map(partial(play, game, bot), range(2 * max(2, games // 2)))
    results, spreads, times = zip(*played, strict=True)
    pairs = [statistics.mean(results[at : at + 2]) for at in range(0, len(results), 2)]
    times_ms = [each for of_a_game in times for each in of_a_game]
    score = statistics.mean(pairs)
    reach = 1.96 * statistics.stdev(pairs) / math.sqrt(len(pairs))
    print(
        f"{bot}, {game}: {score:.1%} over {len(spreads)} games"
        f" (95%: {score - reach:.1%} to {score + reach:.1%}),"
        f" by {statistics.mean(spreads):.0f} points a game;"
        f" a move takes {statistics.median(times_ms):.2f} ms, at most {max(times_ms):.0f}"
        f" of {DUELS[bot].move_time_ms}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", default="krestoslovitsa")
    parser.add_argument("--bot", choices=DUELS)
    parser.add_argument("--games", type=int)
    parser.add_argument("--processes", type=int, default=1)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.processes) as pool:
        for bot in [arguments.bot] if arguments.bot else DUELS:
            measure(arguments.game, bot, arguments.games or DUELS[bot].games, pool)


if __name__ == "__main__":
    main()
