"""Games a second of `turnhall run`, from a stopped hall to its exit, beside the references."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.desk import CORES, new_desk
from benchmarks.figures import ROUNDS, ratios, show

# `make bench` sets this up. Its pins would clash with ours.
KAGGLE_PYTHON = Path(sys.prefix, "kaggle/bin/python")
DOTS_GAMES = 15_000 * len(CORES)
WORD_GAMES = 2_000 * len(CORES)
REFERENCE_SECONDS = 5


def reference(kind, python=sys.executable):
    """A process for each core, all at once."""
    command = [python, "-m", "benchmarks.references", kind]
    running = [
        subprocess.Popen([*command, str(core), str(REFERENCE_SECONDS)], stdout=subprocess.PIPE)
        for core in CORES
    ]
    return sum(float(process.communicate()[0].splitlines()[-1]) for process in running)


def ours(game, bot, games):
    with new_desk() as desk:
        return games / desk.run(game, bot, games)


def main():
    ours("krestoslovitsa", "house:greedy", 2)
    rates = defaultdict(list)
    for _ in range(ROUNDS):
        rates["bare"].append(reference("bare"))
        rates["dots"].append(ours("dots", "./random_lines.py", DOTS_GAMES))
        rates["fresh"].append(reference("fresh"))
        if KAGGLE_PYTHON.exists():
            rates["kaggle"].append(reference("kaggle", KAGGLE_PYTHON))
        rates["words"].append(ours("krestoslovitsa", "house:greedy", WORD_GAMES))
        rates["bare words"].append(reference("words"))
        rates["piped words"].append(reference("piped_words"))
    dots = rates["dots"]
    show(f"5x5 Dots, {DOTS_GAMES:,} games of random bots, games/s", dots)
    show("  a bare pipe loop", rates["bare"])
    show("  ratio", ratios(dots, rates["bare"]), "{:.0%}", at_least=0.4)
    show("  new processes for each game", rates["fresh"])
    show("  ratio", ratios(dots, rates["fresh"]), "{:.0f}x", at_least=10)
    if rates["kaggle"]:
        show("  kaggle-environments", rates["kaggle"])
        show("  ratio", ratios(dots, rates["kaggle"]), "{:.0f}x", at_least=25)
    else:
        print("  kaggle-environments was not run: `make bench` installs it.")
    show(f"Krestoslovitsa, {WORD_GAMES:,} games of house:greedy, games/s", rates["words"])
    show("  the same bots in a bare pipe loop", rates["piped words"])
    show("  ratio", ratios(rates["words"], rates["piped words"]), "{:.0%}", at_least=0.5)
    show("  the rules library alone, with no bot processes", rates["bare words"])
    show("  ratio", ratios(rates["words"], rates["bare words"]), "{:.0%}", at_least=0.5)


if __name__ == "__main__":
    main()
