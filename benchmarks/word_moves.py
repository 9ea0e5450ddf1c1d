"""Greedy self-play of Krestoslovitsa, compiled and interpreted; and what a bot and a referee pay.

Times are processor time, so that other work on the machine disturbs them less. With MAGPIE set to
the path of that engine's program, self-play of the classic game is also measured beside it.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

from benchmarks import magpie
from benchmarks.figures import ROUNDS, ratios, show
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.play import choices
from turnhall.games.words.search.generator import is_compiled

COMPILED_GAMES = 300
INTERPRETED_GAMES = 30
BOT_STARTS = 9
PEER_GAMES = 1000
# A process chooses between the compiled and the interpreted ruling as it imports them.
INTERPRETED = """
import json, sys
from benchmarks.word_moves import timed_game, warmed_up
ruleset = warmed_up()
for game in sys.stdin:
    print(json.dumps(timed_game(ruleset, int(game))), flush=True)
"""
# What a bot does between reading `start` and answering `ready`, after its imports.
LOAD_IN_A_BOT = """
import json, sys, time
from turnhall.games.words import GAME
setup = json.loads(sys.argv[1])
started = time.perf_counter()
ruleset = GAME.from_setup(setup)
assert not ruleset.missing(["ЗАБОР"]) and ruleset.generator
print((time.perf_counter() - started) * 1000)
"""


def start(ruleset, game):
    return ruleset.start(2, Deal(key=str(game).encode()))


def greedy_moves(ruleset, game):
    state, moves = start(ruleset, game), []
    while state.outcome is None:
        best = choices.hints(state, state.to_move, 1)
        otherwise = "exchange" if len(state.bag.tiles) >= ruleset.rules.rack_size else "pass"
        moves.append(best[0][0] if best else otherwise)
        state, _ = state.play(state.to_move, moves[-1])
    return moves


def warmed_up():
    ruleset = load_ruleset("krestoslovitsa", {"lexicon": "ru-nouns"}, None)
    greedy_moves(ruleset, "warm-up")
    return ruleset


def timed_game(ruleset, game):
    started = time.process_time()
    return greedy_moves(ruleset, game), time.process_time() - started


def speed_up(ruleset):
    """Each game is played on both paths in turn, so that both meet the same load."""
    fast = slow = 0.0
    command, pure = [sys.executable, "-c", INTERPRETED], os.environ | {"TURNHALL_PURE_PYTHON": "1"}
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=pure, text=True) as interpreted:
        for game in range(INTERPRETED_GAMES):
            print(game, file=interpreted.stdin, flush=True)
            slow_moves, slow_seconds = json.loads(interpreted.stdout.readline())
            moves, seconds = timed_game(ruleset, game)
            if moves != slow_moves:
                sys.exit("The compiled and the interpreted path played different games.")
            fast, slow = fast + seconds, slow + slow_seconds
    return INTERPRETED_GAMES / slow, slow / fast


def replay(ruleset, games):
    """Return the microseconds that it takes to rule on a move, and to restore a position."""
    ruling = restoring = 0.0
    for game, moves in enumerate(games):
        states = [start(ruleset, game)]
        started = time.process_time()
        for move in moves:
            states.append(states[-1].play(states[-1].to_move, move)[0])
        ruling += time.process_time() - started
        told = [(state.to_move, state.scores, state.view(state.to_move)) for state in states[:-1]]
        started = time.process_time()
        for seat, scores, view in told:
            ruleset.restore(seat, scores, view)
        restoring += time.process_time() - started
    return [seconds * 1e6 / sum(map(len, games)) for seconds in (ruling, restoring)]


def bot_load_ms(ruleset):
    files = ruleset.bot_files()
    setup = json.dumps(ruleset.setup(lambda file_hash: str(files[f"{file_hash}.txt"])))
    command = [sys.executable, "-c", LOAD_IN_A_BOT, setup]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(BOT_STARTS))


def beside_magpie(program):
    """Moves for each second of one core, since the two don't play the same games."""
    ruleset = load_ruleset("classic", {}, None)
    greedy_moves(ruleset, "warm-up")
    ours, theirs = [], {"MAGPIE": [], "MAGPIE with its word map": []}
    with magpie.installed(program, ruleset) as peer:
        for _ in range(ROUNDS):
            games, seconds = zip(*(timed_game(ruleset, n) for n in range(PEER_GAMES)), strict=True)
            ours.append(sum(map(len, games)) / sum(seconds))
            for has_word_map, rates in enumerate(theirs.values()):
                rates.append(peer.moves_a_second(PEER_GAMES, bool(has_word_map)))
    show("classic self-play for the top score, moves/s", ours)
    for name, rates in theirs.items():
        show(f"  {name}", rates)
        show("  ratio", ratios(ours, rates), "{:.2f}x", at_least=1)


def main():
    if not is_compiled():
        sys.exit("The generator isn't compiled: `turnhall doctor` says what to do.")
    ruleset = warmed_up()
    games, seconds = zip(*(timed_game(ruleset, n) for n in range(COMPILED_GAMES)), strict=True)
    moves = statistics.mean(map(len, games))
    print(f"compiled: {len(games) / sum(seconds):.0f} games/s, {moves:.0f} moves a game")
    slow_rate, ratio = speed_up(ruleset)
    print(f"interpreted: {slow_rate:.1f} games/s")
    print(f"compiled is {ratio:.1f} times as fast on the same {INTERPRETED_GAMES} games")
    ruling_us, restoring_us = replay(ruleset, games)
    print(f"ruling on a move, W16a included: {ruling_us:.1f} µs")
    print(f"restoring a position from a view: {restoring_us:.0f} µs")
    print(f"loading the lexicon in a bot process: {bot_load_ms(ruleset):.1f} ms")
    if program := os.environ.get("MAGPIE"):
        beside_magpie(Path(program))


if __name__ == "__main__":
    main()
