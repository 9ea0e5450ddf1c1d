"""What the match runner and the sandbox cost, with no referee: one core, 5x5 Dots.

Quick bots are set against a bare pipe loop that sends the same messages with the standard `json`.
For bots that think 10 ms a move, it prints their share of the time.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from turnhall.bots.clock import Clock
from turnhall.games.protocol import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall_workers.play import BotPool, MatchSetup, play_match
from turnhall_workers.sandbox import Limits, Program, Sandbox

ROUNDS = 15
GAMES = 60
THINK_SECONDS = 0.01
RULESET = load_ruleset("dots", {}, None)
LINES = RULESET.start(2, Deal()).view(0)["free"]
LIMITS = Limits()

BOT = """
import json, sys, time
think = float(sys.argv[1])
for line in sys.stdin:
    until = think and time.process_time() + think
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        free = message["turn"]["dots"]["free"]
        while think and time.process_time() < until:
            pass
        print(free[message["turn"]["seed"] % len(free)], flush=True)
"""


def bare_game(bots: list[subprocess.Popen[bytes]]) -> None:
    def send(bot: subprocess.Popen[bytes], message: object) -> None:
        bot.stdin.write(json.dumps(message).encode() + b"\n")
        bot.stdin.flush()

    for seat, bot in enumerate(bots):
        send(bot, {"start": {"match": "m", "game": "dots", "seat": seat, "players": 2}})
        bot.stdout.readline()
    free, moves = list(LINES), []
    while free:
        seat = len(moves) % 2
        turn = {"time_ms": 1000, "seed": 7919 * len(free), "scores": [0, 0], "moves": moves[-2:]}
        send(bots[seat], {"turn": turn | {"dots": {"free": free, "boxes": "." * 16}}})
        move = bots[seat].stdout.readline().decode().strip()
        free.remove(move)
        moves.append({"seat": seat, "move": move, "points": 0, "outcome": "played"})
    for bot in bots:
        send(bot, {"end": {"scores": [0, 0], "winners": [], "reason": "", "moves": moves[-1:]}})


def pooled_game(pool: BotPool, program: Program) -> None:
    setup = MatchSetup("m", RULESET, Deal(), Clock(1000), (os.urandom(16), os.urandom(16)))
    moves = []
    play_match(setup, [pool.seat(key, program, LIMITS, RULESET) for key in "ab"], moves)
    if len(moves) != len(LINES):
        raise SystemExit(f"A bot forfeited: {moves[-1].detail}")


def seconds_for(games: int, play, *arguments) -> float:
    began = perf_counter()
    for _ in range(games):
        play(*arguments)
    return perf_counter() - began


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    sandbox = Sandbox.detect()
    if not sandbox.available:
        raise SystemExit(sandbox.why_not)
    runtime = (Path(sys.prefix), Path(sys.base_prefix))
    with tempfile.TemporaryDirectory() as folder, BotPool(sandbox) as pool:
        Path(folder, "bot.py").write_text(BOT)
        quick, thinking = (
            Program((sys.executable, "bot.py", str(think)), Path(folder), runtime)
            for think in (0, THINK_SECONDS)
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        bots = [subprocess.Popen(quick.command, cwd=folder, env={}, **pipes) for _ in range(2)]
        bare, ours, shares, starts = [], [], [], []
        for _ in range(ROUNDS):
            bare.append(GAMES / seconds_for(GAMES, bare_game, bots))
            ours.append(GAMES / seconds_for(GAMES, pooled_game, pool, quick))
            shares.append(len(LINES) * THINK_SECONDS / seconds_for(1, pooled_game, pool, thinking))
            starts.append(seconds_for(1, lambda: sandbox.spawn(quick, LIMITS, {}).kill()))
        for bot in bots:
            bot.communicate()
    ratios = [a / b for a, b in zip(ours, bare, strict=True)]
    print(f"bare loop              {statistics.median(bare):6.0f} games/s")
    print(f"runner and sandbox     {statistics.median(ours):6.0f} games/s")
    print(f"ratio                  {statistics.median(ratios):6.0%}")
    print(f"10 ms bots' share      {statistics.median(shares):6.1%}")
    print(f"a sandbox, up and down {statistics.median(starts) * 1000:6.0f} ms")


if __name__ == "__main__":
    main()
