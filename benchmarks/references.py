"""What Turnhall is measured against. `references.py KIND CORE SECONDS` prints games a second.

None of them counts its own start-up, while Turnhall's figures include it.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from time import perf_counter

BOT = Path(__file__).with_name("bots") / "random_lines.py"
LINES = [
    f"{'abcde'[col]}{row + 1}-{'abcde'[col + right]}{row + 1 + down}"
    for row in range(5)
    for col in range(5)
    for right, down in ((1, 0), (0, 1))
    if col + right < 5 and row + down < 5
]


def start_bots(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # As in the sandbox. A setting such as PYTHONUNBUFFERED would slow them.
    return [subprocess.Popen([sys.executable, *arguments], env={}, **pipes) for _ in range(2)]


def send(bot, message):
    bot.stdin.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
    bot.stdin.flush()


def piped_game(bots):
    """The protocol's messages with no rules at all: the seats simply alternate."""
    clock = {"move_time_ms": 1000, "bank_ms": 0, "increment_ms": 0}
    for seat, bot in enumerate(bots):
        start = {"match": "m1", "game": "dots", "seat": seat, "players": 2, "clock": clock}
        send(bot, {"start": start | {"dots": {"rows": 5, "cols": 5, "long_lines": "trim"}}})
        bot.stdout.readline()
    free, moves = list(LINES), []
    while free:
        seat = len(moves) % 2
        turn = {"time_ms": 1000, "seed": 815, "scores": [0, 0], "moves": moves[-2:]}
        send(bots[seat], {"turn": turn | {"dots": {"free": free, "boxes": "." * 16}}})
        move = bots[seat].stdout.readline().decode().strip()
        free.remove(move)
        moves.append({"seat": seat, "move": move, "points": 0, "outcome": "played"})
    for bot in bots:
        end = {"scores": [0, 0], "winners": [], "reason": "board_full", "moves": moves[-1:]}
        send(bot, {"end": end})


def bare():
    bots = start_bots("-S", BOT)
    return lambda: piped_game(bots)


def fresh():
    def play():
        piped_game(bots := start_bots("-S", BOT))
        for bot in bots:
            bot.communicate()

    return play


def kaggle():
    from kaggle_environments import make

    def agent(observation):
        return {"submission": random.choice(observation.get("legalActions") or [-1])}

    boxes = {"num_rows": 4, "num_cols": 4}
    settings = {"includeLegalActions": True, "openSpielGameParameters": boxes}
    environment = make("open_spiel_dots_and_boxes", configuration=settings)

    def play():
        environment.reset()
        if len(environment.run([agent, agent])) < len(LINES):
            raise SystemExit("kaggle-environments ended a game early.")

    return play


def words():
    """Greedy self-play by the rules library alone, with no pipes and no JSON."""
    from benchmarks.word_moves import greedy_moves
    from turnhall.games.rulesets import load_ruleset

    ruleset = load_ruleset("krestoslovitsa", {}, None)
    return lambda: greedy_moves(ruleset, random.getrandbits(30))


def piped_words():
    """The same house bots over pipes. The loop applies the rules once, and stores nothing."""
    from turnhall.bots import messages
    from turnhall.gamekit import Deal
    from turnhall.games.rulesets import load_ruleset
    from turnhall.matches.clock import Clock

    ruleset, bots = (
        load_ruleset("krestoslovitsa", {}, None),
        start_bots("-m", "turnhall.house", "greedy"),
    )
    files = {file_hash: str(path) for file_hash, path in ruleset.files().items()}
    starts = [messages.start_line("m", ruleset, seat, 2, Clock(1000), files.get) for seat in (0, 1)]

    def ask(bot, line):
        bot.stdin.write(line)
        bot.stdin.flush()
        return bot.stdout.readline().decode().strip()

    def play():
        state, rulings = ruleset.start(2, Deal(key=random.randbytes(32))), []
        for bot, start in zip(bots, starts, strict=True):
            ask(bot, start)
        while state.outcome is None:
            turn = messages.turn_line(ruleset, state, 1000, 815, rulings[-2:], 1)
            state, ruling = state.play(state.to_move, ask(bots[state.to_move], turn))
            rulings.append(ruling)

    return play


KINDS = {kind.__name__: kind for kind in (bare, fresh, kaggle, words, piped_words)}


def main(kind, core, seconds):
    os.sched_setaffinity(0, {int(core)})
    play = KINDS[kind]()
    play()
    games, began = 0, perf_counter()
    while perf_counter() - began < float(seconds):
        play()
        games += 1
    print(games / (perf_counter() - began))


if __name__ == "__main__":
    main(*sys.argv[1:])
