"""Fit the rack values of `house:strong` by self-play, and write them into the package.

    python scripts/fit_rack_values.py [--games N] [--rounds N]

This is fitted value iteration. A round plays games with the values so far. Then the tiles kept
after each move are regressed on what that seat's next turn brought: its best move's points, plus
the discounted worth of the tiles which that one kept. Every game is seeded, so a run repeats.
"""

import argparse
import json
from random import Random

import numpy as np

from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.engine.equity import ranked_moves
from turnhall.games.words.engine.racks import FITTED_FILE, RackValues, terms_of
from turnhall.games.words.rules.options import DEFAULTS

DISCOUNT = 0.85
# Some moves are picked among the best few, so that poor racks are seen too.
EXPLORATION, EXPLORED_MOVES = 0.2, 12
# Ridge penalties, in samples: a rare pair stays near 0 until the games say otherwise.
TILE_PENALTY, PAIR_PENALTY = 3.0, 60.0
MIN_WORTH_WRITING = 0.05


def self_play(ruleset, values, games, seed):
    """Yield each move made with a stocked bag, and the best move of that seat's next turn."""
    random = Random(seed)
    for _ in range(games):
        state, previous = ruleset.start(2, Deal(key=random.randbytes(16))), {}
        while state.outcome is None and len(state.bag.tiles) >= ruleset.rules.rack_size:
            moves = ranked_moves(state, values)
            if state.to_move in previous:
                yield previous[state.to_move], moves[0]
            explores = random.random() < EXPLORATION
            move = random.choice(moves[:EXPLORED_MOVES]) if explores else moves[0]
            previous[state.to_move] = move
            state, _ = state.play(state.to_move, move.move)


def fit(samples, values):
    """Ridge regression by the normal equations, which stay small however many games there are."""
    terms = sorted({term for move, _ in samples for term in terms_of(move.kept)})
    columns = {term: column for column, term in enumerate(terms)}
    lent_blank, mean_turn = len(terms), len(terms) + 1
    penalties = [TILE_PENALTY if len(term) == 1 else PAIR_PENALTY for term in terms]
    gram, moments = np.diag([*penalties, TILE_PENALTY, 0.0]), np.zeros(len(terms) + 2)
    for start in range(0, len(samples), 4096):
        batch = samples[start : start + 4096]
        rows, targets = np.zeros((len(batch), len(moments))), np.zeros(len(batch))
        for row, (move, later) in enumerate(batch):
            for term in terms_of(move.kept):
                rows[row, columns[term]] += 1
            rows[row, lent_blank], rows[row, mean_turn] = move.lent_blanks, 1
            worth = values.of(later.kept) + values.lent_blank * later.lent_blanks
            targets[row] = later.points + DISCOUNT * worth
        gram += rows.T @ rows
        moments += rows.T @ targets
    weights = np.linalg.solve(gram, moments).round(2).tolist()
    fitted = {
        term: weight
        for term, weight in zip(terms, weights, strict=False)
        if len(term) == 1 or abs(weight) >= MIN_WORTH_WRITING
    }
    return RackValues(fitted, weights[lent_blank])


def fit_ruleset(ruleset, games, rounds):
    """The first round is greedy play. Each fit also uses the games of the round before."""
    values, earlier = RackValues({}, 0.0), []
    for number in range(1, rounds + 1):
        samples = list(self_play(ruleset, values, games, f"{ruleset.name} {number}"))
        values, earlier = fit(earlier + samples, values), samples
        mean = sum(later.points for _, later in samples) / len(samples)
        print(f"{ruleset.name}, round {number}: {mean:.2f} points a turn", flush=True)
    return values


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1200, help="in each round")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if min(arguments.games, arguments.rounds) < 1:
        parser.error("--games and --rounds must be at least 1")
    tables = {}
    for name in DEFAULTS:
        values = fit_ruleset(load_ruleset(name, {}, None), arguments.games, arguments.rounds)
        tables[name] = {"lent_blank": values.lent_blank, "terms": values.terms}
    FITTED_FILE.write_text(json.dumps(tables, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
