"""How long a Swiss of 1,024 bots takes to pair, round by round, and its standings to work out."""

import statistics
import time
from random import Random

from turnhall.tournaments.plan import Plan, Stage
from turnhall.tournaments.results import Result, Tally
from turnhall.tournaments.schedule import next_blocks
from turnhall.tournaments.standings import standings

TARGET_SECONDS = 2


def play(bots, rounds, games):
    """Return the seconds taken to pair each round, to tally one game, and for the standings."""
    luck = Random(1)
    elos = sorted((luck.gauss(0, 250) for _ in range(bots)), reverse=True)
    plan = Plan((Stage("swiss", games=games, rounds=rounds),))
    blocks, tally, pairing_seconds, tally_seconds = [], Tally(), [], []
    for _ in range(rounds):
        started = time.process_time()
        (block,) = next_blocks(plan, bots, blocks, tally, set())
        pairing_seconds.append(time.process_time() - started)
        blocks.append(block)
        results = []
        for game in block.all_games():
            lead = round((elos[game.seats[0]] - elos[game.seats[1]] + luck.gauss(0, 300)) / 100)
            place = (game.number, 0, game.pairing, game.deal, 2, game.seats)
            ranks = (1 + (lead < 0), 1 + (lead > 0))
            results.append(Result(*place, ranks, (lead, 0), (lead, -lead), ("", "")))
        started = time.process_time()
        for result in results:
            tally.add(result)
        tally_seconds.append((time.process_time() - started) / len(results))
    started = time.process_time()
    standings(plan, bots, blocks, tally, set())
    return pairing_seconds, statistics.median(tally_seconds), time.process_time() - started


def main():
    print(f"Processor time. Target: the slowest of nine rounds in under {TARGET_SECONDS} s.")
    for bots, rounds, games in ((1024, 9, 2), (1023, 9, 10), (1000, 20, 10)):
        pairing, adding, reporting = play(bots, rounds, games)
        print(
            f"{bots:,} bots, {rounds} rounds, {bots // 2 * rounds * games:,} games:"
            f" a round is paired in {statistics.median(pairing):.2f} s (median),"
            f" the slowest in {max(pairing):.2f} s;"
            f" a result is tallied in {adding * 1e6:.1f} µs; standings take {reporting:.2f} s"
        )


if __name__ == "__main__":
    main()
