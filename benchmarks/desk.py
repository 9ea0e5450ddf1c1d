"""A user's folder with a new local hall, in which benchmarks run the real commands."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, sleep

import psutil

from turnhall.cli.common.halls import local_hall
from turnhall.local.control import HallRequest
from turnhall.v1 import work_pb2

TURNHALL = str(Path(sys.executable).with_name("turnhall"))
CORES = sorted(os.sched_getaffinity(0))
BOTS = Path(__file__).with_name("bots")


class Desk:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "hall"
        for bot in BOTS.glob("*.py"):
            shutil.copy(bot, folder)

    def run(self, game, bot, games, *flags):
        """Return the seconds that `turnhall run` takes, from its start to its exit."""
        entries = ", ".join(f'{{name = "{name}", bot = "{bot}"}}' for name in "ab")
        cup = self.folder / "cup.toml"
        cup.write_text(f'game = "{game}"\ngames = {games}\nseed = 1\nbots = [{entries}]\n')
        command = [TURNHALL, "run", cup, "--json", "--data", self.data, *map(str, flags)]
        began = perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = perf_counter() - began
        if done.returncode or "sandbox" in done.stderr:
            raise SystemExit(done.stderr)
        result = json.loads(done.stdout)
        forfeits = sum(sum(row["forfeits"].values()) for row in result["standings"])
        if result["games"] != games or forfeits:
            raise SystemExit(f"{result['games']} games of {games}, with {forfeits} forfeits")
        return seconds

    @contextlib.contextmanager
    def kept_running(self, workers=0):
        """Yield the hall's welcome once its worker is there, as under `turnhall serve`."""
        with local_hall(self.data, HallRequest(workers=workers or len(CORES))) as (client, welcome):
            while not client.hall.ListWorkers(work_pb2.ListWorkersRequest()).workers:
                sleep(0.05)
            # Its first slot has reported; the others are a moment behind.
            sleep(0.5)
            self.client = client
            yield welcome


@contextlib.contextmanager
def new_desk():
    with tempfile.TemporaryDirectory(prefix="turnhall-bench-") as folder:
        yield Desk(Path(folder))


def hall_processes():
    """By role, for a hall that this process keeps running."""
    roles = {}
    for supervisor in psutil.Process().children():
        if "turnhall.local.supervisor" in supervisor.cmdline():
            roles["supervisor"] = [supervisor]
            for child in supervisor.children():
                said = " ".join([child.name(), *child.cmdline()[:5]])
                role = next((r for r in ("redis", "coordinator", "worker") if r in said), "")
                roles.setdefault(role or "supervisor", []).extend([child, *child.children()])
    return roles


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)
