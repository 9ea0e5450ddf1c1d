"""Games to a verdict in Krestoslovitsa: by wins from one end of the bag, and by margin from both.

    python -m benchmarks.verdicts [--pairs N] [--tests N]

Three pairs of bots play under each rule, with no hall. Whole tests are then run by the hall's own
code on pairs drawn at random from those games, since one test's length is mostly luck. For the
error rates, the bots are made level by swapping their sides at random, and `elo1` is set to the
lead that they really have.
"""

import argparse
import math
import multiprocessing
import random
import statistics
from functools import cache

from benchmarks.desk import CORES
from benchmarks.figures import show
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.engine.equity import ranked_moves
from turnhall.games.words.engine.racks import rack_values
from turnhall.games.words.play import choices
from turnhall.sdk.words import placements
from turnhall.tournaments.comparison import Comparison, ComparisonRun
from turnhall.tournaments.results import Result

OLD_WAY, NEW_WAY = ("one-end", "wins"), ("opposite-ends", "margin")
MOST_GAMES = 20_000


def greedy(state):
    best = choices.hints(state, state.to_move, 1)
    return best[0][0] if best else "exchange" if len(state.bag.tiles) >= 7 else "pass"


def redeeming(state):
    best = placements(state, 1)
    return best[0].move if best else greedy(state)


def saving_blanks(state):
    found = placements(state, 1, per_leave=True) if "?" in state.racks[state.to_move] else []
    worth = 15 * bool(state.bag.tiles)
    best = max(found, key=lambda each: each.points + worth * each.kept.count("?"), default=None)
    return best.move if best else redeeming(state)


def weighing_racks(state):
    return ranked_moves(state, rack_values(state.ruleset.rules), lambda: False)[0].move


def wary_of_doubles(state):
    def worth(each):
        return each.points - 3 * (len(each.kept) - len(set(each.kept)))

    found = placements(state, 10)
    return max(found, key=worth).move if found else greedy(state)


RIVALS = [(redeeming, greedy), (weighing_racks, redeeming), (wary_of_doubles, greedy)]


@cache
def ruleset_with(draw_from):
    return load_ruleset("krestoslovitsa", {"draw_from": draw_from}, None)


def play_pair(bots, draw_from, number):
    """Each game's ranks and spreads, the new bot's first."""
    games = []
    for step in (1, -1):
        state = ruleset_with(draw_from).start(2, Deal(b"verdicts %d" % number))
        while state.outcome is None:
            state, _ = state.play(state.to_move, bots[::step][state.to_move](state))
        games.append((state.outcome.ranks[::step], state.outcome.spreads[::step]))
    return games


def run_test(comparison, pairs, seed, is_level):
    """Return its verdict and its length."""
    run, chance = ComparisonRun(comparison), random.Random(seed)
    for first in range(0, MOST_GAMES, 2):
        seats = (1, 0) if is_level and chance.random() < 0.5 else (0, 1)
        for number, (ranks, spreads) in enumerate(chance.choice(pairs), first):
            run.source.add(Result(number, 0, 0, first, 2, seats, ranks, (), spreads, ("", "")))
        run.catch_up(MOST_GAMES)
        if run.judgement.verdict != "undecided":
            break
    return run.judgement.verdict, sum(run.games)


def run_tests(pool, comparison, pairs, count, *, is_level=False):
    """Return the share of "stronger", and the mean length."""
    ended = pool.starmap(run_test, [(comparison, pairs, seed, is_level) for seed in range(count)])
    stronger = statistics.mean(verdict == "stronger" for verdict, _ in ended)
    return stronger, statistics.mean(games for _, games in ended)


def measure(pool, bots, way, arguments):
    draw_from, judge_by = way
    pairs = pool.starmap(play_pair, [(bots, draw_from, n) for n in range(arguments.pairs)])
    score = statistics.mean((1 + r[1] - r[0]) / 2 for pair in pairs for r, _ in pair)
    elo, usual = 400 * math.log10(score / (1 - score)), Comparison(judge_by=judge_by)
    _, games = run_tests(pool, usual, pairs, arguments.tests)
    alpha, level_games = run_tests(pool, usual, pairs, arguments.tests, is_level=True)
    at_its_lead = Comparison(elo1=elo, model="logistic", judge_by=judge_by)
    beta = 1 - run_tests(pool, at_its_lead, pairs, arguments.tests)[0]
    print(
        f"  {draw_from:<14}{judge_by:<7}{elo:+5.0f} Elo:{games:6,.0f} games;{level_games:6,.0f} if "
        f'level; wrongly "stronger" {alpha:.1%}, wrongly "not stronger" {beta:.1%}',
        flush=True,
    )
    return games, level_games


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--tests", type=int, default=400)
    arguments, ratios = parser.parse_args(), []
    with multiprocessing.Pool(len(CORES)) as pool:
        for bots in RIVALS:
            print(" against ".join(bot.__name__ for bot in bots))
            old, new = (measure(pool, bots, way, arguments) for way in (OLD_WAY, NEW_WAY))
            ratios.append([after / before for before, after in zip(old, new, strict=True)])
    real, level = zip(*ratios, strict=True)
    show("games to a verdict, the new way over the old", real, "{:.2f}", at_most=0.5)
    show("  between level bots", level, "{:.2f}", at_most=0.5)


if __name__ == "__main__":
    main()
