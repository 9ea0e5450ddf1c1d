import contextlib
import json
import subprocess

import psutil
import pytest

from tests.chaos.events import BOT
from tests.support.processes import run_cli, start_command, wait_for


class Desk:
    """A user's folder, with a local hall of its own. Its path is long, and not plain."""

    def __init__(self, folder):
        self.folder = folder
        self.data = folder / ("мой зал " + "long" * 25)
        self.env = {"TURNHALL_DATA": str(self.data), "TURNHALL_NO_PIN": "1"}
        self._started = []

    def write_cup(self, name="cup", bots=5, games=4, pause_s=0.002):
        (self.folder / "seeded.py").write_text(BOT.format(pause_s=pause_s, afterwards=""))
        entries = ", ".join(f'{{name = "bot {n}", bot = "./seeded.py"}}' for n in range(bots))
        (self.folder / f"{name}.toml").write_text(
            f'game = "dots"\ngames = {games}\nseed = 3\nmove_time_ms = 5000\nbots = [{entries}]\n'
        )
        return f"{name}.toml"

    def cli(self, *arguments, env=None, **options):
        return run_cli(*arguments, env=self.env | (env or {}), cwd=self.folder, **options)

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").stdout)

    def start(self, *arguments, real=False):
        """In a process group of its own, as a shell would."""
        process = start_command(
            *arguments,
            real=real,
            env=self.env,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def await_games(self):
        """Read Redis's log, since a command that joined the hall would keep it alive."""

        def has_results():
            return any(b":results" in f.read_bytes() for f in self.data.glob("redis/*/*.aof"))

        wait_for(has_results, "a game to be counted")

    def processes(self):
        """All that were started for this hall and still live, its bots included."""
        found = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                # Redis overwrites its environment with its title, and a fork shows its parent's.
                is_ours = process.environ().get("TURNHALL_DATA") == str(self.data)
                if is_ours or process.cwd() in (str(self.folder), str(self.data / "redis")):
                    found.update([process, *process.children(recursive=True)])
        return living(found)

    def clear(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for process in self._started:
            process.communicate()


def living(processes):
    def lives(process):
        with contextlib.suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if lives(process)]


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.clear()
