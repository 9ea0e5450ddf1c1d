"""Moves for each CPU second, beside the chess runner that FASTCHESS names. Both play 40 a game."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.desk import BOTS, CORES, new_desk
from benchmarks.fields import MOVES_A_GAME, build_field, measured, play_field
from benchmarks.figures import ROUNDS, ratios, show

FIELD = 40
TARGETS = {(".c", 2): 2.5, (".py", 2): 2.0, (".c", FIELD): 1.0, (".py", FIELD): 0.8}
# Each pawn steps twice, and then the rooks come out. No position is repeated.
SCRIPT = [
    f"{file}{rank}{file}{rank + step}"
    for white, black in ((2, 7), (3, 6))
    for file in "abcdefgh"
    for rank, step in ((white, 1), (black, -1))
] + ["a1a2", "a8a7", "h1h2", "h8h7", "a2a3", "a7a6", "h2h3", "h7h6"]


def fastchess(program, desk, suffix, bots, games):
    """With -use-affinity it keeps its engines running, which is its best case for a field."""
    script = " ".join(SCRIPT)
    engine = ["cmd=./scripted_chess", f"args={script}"]
    if suffix == ".py":
        # Our bots are spared the interpreter's .pth files too.
        engine = [f"cmd={Path(sys.executable).resolve()}", f"args=-S scripted_chess.py {script}"]
    record = desk.folder / "games.pgn"
    record.unlink(missing_ok=True)
    command = [program]
    for number in range(bots):
        command += ["-engine", *engine, f"name=b{number}"]
    command += ["-each", "tc=100+1", "-rounds", games // 2, "-games", 2, "-use-affinity"]
    command += ["-concurrency", len(CORES), "-maxmoves", MOVES_A_GAME // 2]
    command += ["-ratinginterval", 0, "-autosaveinterval", 0, "-pgnout", f"file={record}"]
    cost = measured(command, desk.folder)[1]
    played = record.read_text().count(f'[PlyCount "{MOVES_A_GAME}"]')
    if played != games * bots * (bots - 1) // 2:
        raise SystemExit(f"fastchess played only {played} whole games")
    return cost._replace(games=played)


def main():
    if not (named := os.environ.get("FASTCHESS")):
        print("Not run: set FASTCHESS to the path of that program.")
        return
    program, ours, theirs = Path(named).resolve(), defaultdict(list), defaultdict(list)
    with new_desk() as desk:
        build = ["cc", "-O2", "-o", "scripted_chess", BOTS / "scripted_chess.c"]
        subprocess.run(build, cwd=desk.folder, check=True)
        for suffix in (".c", ".py"):
            build_field(desk, suffix, FIELD)
            for _ in range(ROUNDS):
                start_up = play_field(desk, suffix, 2, 2)
                ours[suffix, 2].append(play_field(desk, suffix, 2, 5000).without(start_up))
                theirs[suffix, 2].append(fastchess(program, desk, suffix, 2, 1000))
                ours[suffix, FIELD].append(play_field(desk, suffix, FIELD, 2))
                theirs[suffix, FIELD].append(fastchess(program, desk, suffix, FIELD, 2))
    for case, target in TARGETS.items():
        own, peer = (
            [MOVES_A_GAME * cost.games_a_cpu_second for cost in side[case]]
            for side in (ours, theirs)
        )
        show(f"{case[1]} {'C' if case[0] == '.c' else 'Python'} bots, moves a CPU second", own)
        show("  fastchess", peer)
        show("  ratio", ratios(own, peer), "{:.2f}x", at_least=target)


if __name__ == "__main__":
    main()
