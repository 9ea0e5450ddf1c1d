"""How much of a bot's lost strength `turnhall tune` recovers, with its defaults.

The bot has five planted best values. Its defaults, and each tuning's result, play those values.
"""

import json
import subprocess
from time import perf_counter

from benchmarks.desk import BOTS, TURNHALL, new_desk
from benchmarks.figures import ROUNDS, show
from turnhall.bots.params import settings_text
from turnhall.ratings.sprt import difference

BOT = str(BOTS / "planted.c")
BEST = {"a": 0.7, "b": 35, "c": 1.5, "d": 6, "e": 400.0}
MEASURING_GAMES = 20_000


def ask(desk, *arguments):
    command = [TURNHALL, *map(str, arguments), "--json", "--data", desk.data]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def elo_lost(desk, values):
    best, other = (f"{BOT},{settings_text(each)}".rstrip(",") for each in (BEST, values))
    # Bounds so near each other that it plays all its games.
    options = ("--elo1", 0.001, "--max-games", MEASURING_GAMES, "--seed", "measuring")
    return difference(ask(desk, "compare", "dots", best, other, *options)["pairs"])


def main():
    with new_desk() as desk:
        before, after, rates = elo_lost(desk, {}), [], []
        print(f"The defaults lose {before.elo:.0f} ± {before.error:.0f} Elo to {BEST}.")
        for seed in range(1, ROUNDS + 1):
            began = perf_counter()
            tuned = ask(desk, "tune", "dots", BOT, "--seed", seed)
            rates.append(tuned["games"] / (perf_counter() - began))
            after.append(lost := elo_lost(desk, tuned["params"]))
            print(f"{tuned['params']} loses {lost.elo:.1f} ± {lost.error:.1f}.", flush=True)
    recovered = [1 - each.elo / before.elo for each in after]
    show(f"lost strength recovered in {tuned['games']:,} games", recovered, "{:.0%}", at_least=0.9)
    show("games/s while tuning", rates)


if __name__ == "__main__":
    main()
