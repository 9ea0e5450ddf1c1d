"""Bots that use 10 ms a move: how much of the cores they get, and what a second worker adds.

The time is that of a whole `turnhall run` that joins a running hall.
"""

from benchmarks.desk import CORES, new_desk
from benchmarks.figures import ROUNDS, ratios, show

GAMES_A_WORKER = 100
THINKING_S_A_GAME = 40 * 0.01


def games_a_second(workers):
    with new_desk() as desk, desk.kept_running(workers):
        games = GAMES_A_WORKER * workers
        return games / desk.run("dots", "./spins.py", games)


def main():
    rates = {workers: [] for workers in sorted({1, min(2, len(CORES)), len(CORES)})}
    for _ in range(ROUNDS):
        for workers, found in rates.items():
            found.append(games_a_second(workers))
    shares = [rate * THINKING_S_A_GAME / len(CORES) for rate in rates[len(CORES)]]
    show(f"share of {len(CORES)} cores that goes to the bots", shares, "{:.1%}", at_least=0.95)
    if 2 in rates:
        show("2 workers against 1", ratios(rates[2], rates[1]), "{:.2f}x", at_least=1.8)


if __name__ == "__main__":
    main()
