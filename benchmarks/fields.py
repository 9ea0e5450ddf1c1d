"""Tournaments of many different bots, and what a whole command costs the machine."""

import json
import shutil
import subprocess
import threading
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import psutil

from benchmarks.desk import BOTS, TURNHALL

MOVES_A_GAME = 40
_MEMORY_EVERY_S = 0.25
_HELD = ("AnonPages:", "Shmem:", "PageTables:", "KernelStack:", "SUnreclaim:")


class Cost(NamedTuple):
    games: int
    seconds: float
    cpu_seconds: float
    """Of the whole machine, since a process's own count loses the bots that die with a sandbox."""
    peak_mb: float
    """How much more the machine's processes held, with what the kernel keeps for them."""

    @property
    def games_a_second(self):
        return self.games / self.seconds

    @property
    def games_a_cpu_second(self):
        return self.games / self.cpu_seconds

    def without(self, other):
        return Cost(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


def measured(command, folder):
    """Return the command's output, and its cost but for the games."""
    done, held = threading.Event(), [_held_mb()]

    def watch_memory():
        while not done.wait(_MEMORY_EVERY_S):
            held.append(_held_mb())

    threading.Thread(target=watch_memory, daemon=True).start()
    began, busy = perf_counter(), _busy_seconds()
    finished = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    seconds, cpu_seconds = perf_counter() - began, _busy_seconds() - busy
    done.set()
    if finished.returncode or "sandbox" in finished.stderr:
        raise SystemExit(finished.stderr + finished.stdout[-2000:])
    return finished.stdout, Cost(0, seconds, cpu_seconds, max(held) - held[0])


def _held_mb():
    lines = map(str.split, Path("/proc/meminfo").read_text().splitlines())
    return sum(int(kb) for name, kb, *_ in lines if name in _HELD) / 1024


def _busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + getattr(times, "softirq", 0)


def play_field(desk, suffix, bots, games, format="round-robin"):
    """One `turnhall run` of 5x5 Dots in a new hall, between bots that differ by a comment."""
    source, comment = (BOTS / f"first_line{suffix}").read_text(), "//" if suffix == ".c" else "#"
    for number in range(bots):
        (desk.folder / f"b{number}{suffix}").write_text(f"{source}{comment} {number}\n")
    entries = ", ".join(f'"./b{number}{suffix}"' for number in range(bots))
    (desk.folder / "cup.toml").write_text(
        f'game = "dots"\nformat = "{format}"\ngames = {games}\nseed = 1\nbots = [{entries}]\n'
    )
    shutil.rmtree(desk.data, ignore_errors=True)
    output, cost = measured(
        [TURNHALL, "run", "cup.toml", "--json", "--data", desk.data], desk.folder
    )
    result = json.loads(output)
    if forfeits := sum(sum(row["forfeits"].values()) for row in result["standings"]):
        raise SystemExit(f"{forfeits} forfeits")
    return cost._replace(games=result["games"])


def build_field(desk, suffix, bots):
    """So that no build is timed."""
    play_field(desk, suffix, bots, 2, "single-elimination")
