"""How long short commands take, and what an idle hall costs."""

import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.desk import TURNHALL, cpu_seconds, new_desk
from benchmarks.figures import ROUNDS, show
from turnhall.runtime.limits import MB

SHEETS = {
    "Dots": 'game = "dots"\nplayers = ["A", "B"]\nmoves = ["a1-b1"]\n',
    "word": 'game = "krestoslovitsa"\nplayers = ["A", "B"]\nmoves = ["8H ЗАБОР", "9K МЕЛОК"]\n',
}
IDLE_SECONDS = 20


def seconds_for(*arguments):
    began = time.perf_counter()
    subprocess.run([TURNHALL, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def repeated(*arguments):
    seconds_for(*arguments)
    return [seconds_for(*arguments) for _ in range(3 * ROUNDS)]


def idle(data):
    """All of `turnhall serve`, the web site included."""
    free = ("--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0")
    command = [TURNHALL, "serve", "--data", data, "--workers", "2", *free]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as serve:
        time.sleep(8)
        family = [psutil.Process(serve.pid), *psutil.Process(serve.pid).children(recursive=True)]
        before = cpu_seconds(family)
        time.sleep(IDLE_SECONDS)
        load = (cpu_seconds(family) - before) / IDLE_SECONDS
        memory = sum(process.memory_full_info().pss for process in family)
        serve.terminate()
    return memory / MB, load


def main():
    show("turnhall --help, s", repeated("--help"), "{:.2f}", at_most=0.3)
    with new_desk() as desk:
        for game, text in SHEETS.items():
            (sheet := Path(desk.folder, "sheet.toml")).write_text(text, encoding="utf-8")
            show(f"verify of a {game} sheet, s", repeated("verify", sheet), "{:.2f}", at_most=0.3)
        for game, bot in (("dots", "./random_lines.py"), ("krestoslovitsa", "house:greedy")):
            runs = [desk.run(game, bot, 2) for _ in range(ROUNDS + 2)]
            show(f"run of 2 games of {game}, from a stopped hall, s", runs, "{:.2f}", at_most=3)
        demos = [seconds_for("demo", "--data", desk.data) for _ in range(ROUNDS)]
        show("demo, s", demos, "{:.1f}", at_most=30)
        memory, load = idle(desk.data)
    show("an idle hall with 2 workers: summed PSS, MB", [memory], at_most=500)
    show("  of one core", [load], "{:.1%}", at_most=0.02)


if __name__ == "__main__":
    main()
