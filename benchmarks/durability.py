"""What syncing every write costs a local hall, on this disk and on one as slow as a hard disk."""

import os
import subprocess
import sys
from pathlib import Path

import redis

from benchmarks.desk import CORES, new_desk
from benchmarks.figures import ROUNDS, ratios, show

GAMES = 1500 * len(CORES)
SLOW_SYNC_MS = 10
SLOW_DISK = Path(__file__).parents[1] / "tests/outages/slow_disk.c"


def compare(desk, disk):
    rates = {"always": [], "everysec": []}
    with desk.kept_running() as welcome, redis.Redis.from_url(welcome.redis_url) as server:
        desk.run("dots", "./random_lines.py", 2)
        for _ in range(ROUNDS):
            for policy, samples in rates.items():
                server.config_set("appendfsync", policy)
                samples.append(GAMES / desk.run("dots", "./random_lines.py", GAMES))
    show(f"5x5 Dots on {disk}, each write synced, games/s", rates["always"])
    show("  synced once a second", rates["everysec"])
    show("  ratio", ratios(*rates.values()), "{:.0%}", at_least=0.9)


def main():
    with new_desk() as desk:
        compare(desk, "this disk")
    if sys.platform != "linux":
        return
    with new_desk() as desk:
        library = desk.folder / "slow_disk.so"
        subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, SLOW_DISK], check=True)
        os.environ.update(
            LD_PRELOAD=str(library), SYNC_MS=str(SLOW_SYNC_MS), SYNCED=str(desk.folder / "synced")
        )
        compare(desk, f"{SLOW_SYNC_MS} ms a sync")


if __name__ == "__main__":
    main()
