"""How long it takes to rate 1,000 bots from a million games: the fit, and all of `rate`."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from turnhall.ratings import fit
from turnhall.ratings.results_table import read_results

BOTS = 1000
GAMES = 1_000_000
CHAIN = 5000
RUNS = 3
TARGET_SECONDS = 5


def write_games(path):
    """Random opponents, so that most of the half a million possible pairings occur."""
    luck = Random(1)
    elos = [luck.gauss(0, 250) for _ in range(BOTS)]
    with path.open("w") as file:
        file.write("first,second,result\n")
        for _ in range(GAMES):
            first, second = luck.sample(range(BOTS), 2)
            won = luck.random() < 1 / (1 + 10 ** ((elos[second] - elos[first]) / 400))
            file.write(f"{first},{second},{won:d}\n")
    return [1500 + elo - statistics.fmean(elos) for elo in elos]


def rate_a_chain(folder):
    """Each player meets only its two neighbours."""
    luck, path = Random(1), Path(folder, "chain.csv")
    games = (f"{n // 4},{n // 4 + 1},{luck.randrange(2)}\n" for n in range(4 * (CHAIN - 1)))
    path.write_text("first,second,result\n" + "".join(games))
    command = [sys.executable, "-m", "turnhall", "rate", str(path)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"a chain of {CHAIN:,}: {seconds:.2f} s of processor time, {usage.ru_maxrss / 1024:.0f} MB"
    )
    return seconds


def main():
    # As the command does, before NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    fit_seconds, command_seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        chain_seconds, path = rate_a_chain(folder), Path(folder, "games.csv")
        truth = write_games(path)
        command = [sys.executable, "-m", "turnhall", "rate", str(path), "--json"]
        for _ in range(RUNS):
            started = time.perf_counter()
            output = subprocess.run(command, check=True, capture_output=True).stdout
            command_seconds.append(time.perf_counter() - started)
        names, evidence = read_results(path)
    for _ in range(RUNS):
        started = time.perf_counter()
        fit(evidence, len(names))
        fit_seconds.append(time.perf_counter() - started)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = json.loads(output)["standings"]
    held = sum(row["rating_low"] <= truth[int(row["name"])] <= row["rating_high"] for row in rows)
    print(f"{BOTS:,} bots, {GAMES:,} games; medians of {RUNS} runs (target: {TARGET_SECONDS} s)")
    print(f"the fit alone: {statistics.median(fit_seconds):.2f} s")
    print(
        f"turnhall rate, from the CSV: {statistics.median(command_seconds):.2f} s"
        f" ({(usage.ru_utime + usage.ru_stime - chain_seconds) / RUNS:.2f} s of processor time,"
        f" {usage.ru_maxrss / 1024:.0f} MB)"
    )
    print(f"intervals that hold the true rating: {held / BOTS:.1%}")


if __name__ == "__main__":
    main()
