"""Fit the curve from a simulated lead to a chance of winning, and write it into the package.

    python scripts/fit_win_chances.py [--games N]

`house:strong` plays itself. Some of its moves are simulated as analysis does it, and the curve
that makes the games' results likeliest is found by a search on one number at a time.
"""

import argparse
import json
from random import Random

import numpy as np

from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.engine.forecast import as_seen, candidate
from turnhall.games.words.engine.odds import FITTED_FILE, odds_of
from turnhall.games.words.engine.racks import rack_values
from turnhall.games.words.engine.simulation import Simulation
from turnhall.games.words.house import play_strong
from turnhall.games.words.rules.options import DEFAULTS
from turnhall.sdk import Turn

TRIALS, SHARE_OF_MOVES, MOVE_TIME_MS = 16, 0.25, 50
START = {"offset": -10.0, "scale": 3.0, "tiles": 5.0, "end_scale": 5.0}
PLAYED_OUT = -1


def self_play(ruleset, games):
    """Yield a move's leads in its trials, the bag's size, and its player's result."""
    random, values = Random(ruleset.name), rack_values(ruleset.rules)
    offset = odds_of(ruleset.rules).offset
    for _ in range(games):
        state, samples = ruleset.start(2, Deal(key=random.randbytes(16))), []
        while state.outcome is None:
            move = play_strong(Turn.from_state(ruleset, state, time_ms=MOVE_TIME_MS, placements=0))
            if state.pending is None and state.bag.tiles and random.random() < SHARE_OF_MOVES:
                seen = as_seen(state)
                played, simulation = candidate(seen, move), Simulation(seen, values, b"fit")
                simulation.try_at_least(played, TRIALS)
                bag = PLAYED_OUT if simulation.plays_to_end else len(state.bag.tiles)
                # Without the offset of the last fit.
                leads = np.array(played.leads) - offset * ~np.array(played.has_ended)
                samples.append((leads, bag, state.to_move))
            state, _ = state.play(state.to_move, move)
        winners = state.outcome.winners
        yield from ((leads, bag, (seat in winners) / len(winners)) for leads, bag, seat in samples)


def surprise(odds, leads, bags, results):
    """The mean log loss of what `Odds.chance` gives, averaged over each move's trials."""
    is_short = (bags != PLAYED_OUT)[:, None]
    short_scales = odds["scale"] * np.sqrt(bags.clip(0) + odds["tiles"])[:, None]
    scaled = np.where(is_short, (leads + odds["offset"]) / short_scales, leads / odds["end_scale"])
    chances = ((1 + np.tanh(scaled / 2)) / 2).mean(axis=1).clip(1e-4, 1 - 1e-4)
    return -np.mean(results * np.log(chances) + (1 - results) * np.log(1 - chances))


def fit(ruleset, games):
    leads, bags, results = map(np.array, zip(*self_play(ruleset, games), strict=True))
    samples, odds = (leads / ruleset.rules.tiles.mean_value, bags, results), START
    for step in np.geomspace(1.5, 1.005, 120):
        for name in START:
            tries = [odds | {name: odds[name] * factor} for factor in (1, step, 1 / step)]
            odds = min(tries, key=lambda tried: surprise(tried, *samples))
    print(f"{ruleset.name}: {len(results)} moves, log loss {surprise(odds, *samples):.3f}")
    return {name: round(float(value), 2) for name, value in odds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1000, help="of each built-in ruleset")
    games = parser.parse_args().games
    if games < 1:
        parser.error("--games must be at least 1")
    tables = {name: fit(load_ruleset(name, {}, None), games) for name in DEFAULTS}
    FITTED_FILE.write_text(json.dumps(tables) + "\n")


if __name__ == "__main__":
    main()
