"""However a local run ends, nothing of it is left, and the same command carries it on."""

import contextlib
import csv
import json
import os
import signal

import psutil
import pytest

from tests.local.conftest import living
from tests.support.processes import wait_for

SCHEDULED = 3 * 8


def ctrl_c(run, _family):
    os.killpg(run.pid, signal.SIGINT)


def kill_the_command(run, _family):
    run.kill()


def kill_everything(_run, family):
    for process in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def kill_command_and_supervisor(run, _family):
    for supervisor in psutil.Process(run.pid).children():
        supervisor.kill()
    run.kill()


@pytest.mark.parametrize(
    "stop", [ctrl_c, kill_the_command, kill_everything, kill_command_and_supervisor]
)
def test_a_stopped_run_resumes_and_leaves_nothing(desk, stop):
    run = desk.start("run", cup := desk.write_cup(bots=3, games=8), real=stop is ctrl_c)
    desk.await_games()
    family = desk.processes()
    assert "redis-server" in {process.name() for process in family}
    stop(run, family)
    said = run.communicate(timeout=60)[1]
    if stop is ctrl_c:
        assert (run.returncode, living(family)) == (130, [])
        assert "Traceback" not in said

    result = desk.json("run", cup, "--out", "out")
    wait_for(lambda: not living(family), "the first run's processes to go", seconds=10)
    assert not desk.processes()
    with (desk.folder / "out/games.csv").open(encoding="utf-8-sig") as file:
        exported = list(csv.DictReader(file))
    sheets = list((desk.folder / "out/sheets").iterdir())
    assert result["games"] == len(exported) == len(sheets) == SCHEDULED
    assert not any(sum(row["forfeits"].values()) for row in result["standings"])
    assert [each["id"] for each in desk.json("tournament", "list")["tournaments"]] == [result["id"]]


def test_two_commands_at_once_share_one_hall(desk):
    cups = [desk.write_cup("short", bots=2, games=2), desk.write_cup("long", bots=3, games=10)]
    runs = [desk.start("run", cup, "--json") for cup in cups]
    results = [json.loads(run.communicate(timeout=180)[0]) for run in runs]
    assert [(each["state"], each["games"]) for each in results] == [
        ("finished", 2),
        ("finished", 30),
    ]
    assert not desk.processes()
    assert len(desk.json("tournament", "list")["tournaments"]) == 2


def test_a_run_whose_supervisor_is_killed_says_so_without_waiting_for_it(desk):
    run = desk.start("run", desk.write_cup(bots=2, games=1000))
    desk.await_games()
    [supervisor] = psutil.Process(run.pid).children()
    supervisor.kill()
    said = run.communicate(timeout=60)[1]
    assert run.returncode == 3
    assert said.endswith("the hall's processes were ended. Nothing is lost: start it again.\n")
    assert "Waiting" not in said
