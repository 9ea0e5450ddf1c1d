"""A local hall on a small disk of its own, in a mount namespace, which the test fills."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import wait_for

pytestmark = pytest.mark.slow

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def disk(desk):
    if subprocess.run(" ".join([*OWN_MOUNTS, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("This user may not make mount namespaces.")
    (point := desk.folder / "disk").mkdir()
    script = 'mount -t tmpfs -o size=8m none "$0" && echo mounted && read _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*OWN_MOUNTS, "sh", "-c", script, point], **pipes) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        folder = Path(f"/proc/{holder.pid}/root{point}")
        desk.data = folder / "hall"
        desk.env["TURNHALL_DATA"] = str(desk.data)
        yield folder


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        for _ in range(8 * 256 + 1):
            file.write(bytes(4096))


def await_line(process, text):
    said = ""
    while text not in said:
        line = process.stderr.readline()
        assert line, said
        said += line
    return said


def test_a_full_disk_is_named_and_play_goes_on_once_there_is_room(desk, disk):
    run = desk.start("run", desk.write_cup(bots=2, games=60), "--json")
    desk.await_games()
    fill(disk)
    said = await_line(run, "the hall's disk is full")
    [cup] = desk.json("tournament", "list")["tournaments"]
    assert cup["state"] == "running"
    said += desk.cli("user", "add", "anna", status=3).stderr
    assert said.count("the hall's disk is full") == 2
    assert not any(word in said for word in ("Command #", "th:", "NOREPLICAS", "TLS"))
    (disk / "filler").unlink()
    assert json.loads(run.communicate(timeout=180)[0])["games"] == 60


def test_ctrl_c_on_a_full_disk_ends_the_run_and_the_same_command_resumes_it(desk, disk):
    run = desk.start("run", cup := desk.write_cup(bots=2, games=60), real=True)
    desk.await_games()
    fill(disk)
    await_line(run, "the hall's disk is full")
    os.killpg(run.pid, signal.SIGINT)
    # Well under the 30 s for which a call is otherwise tried again.
    assert "is not paused: the hall's disk is full" in run.communicate(timeout=25)[1]
    assert run.returncode == 130
    wait_for(lambda: not desk.processes(), "the hall to end")
    fill(disk)
    assert "is full" in desk.cli("run", cup, status=3).stderr
    (disk / "filler").unlink()
    done = desk.cli("run", cup, "--json")
    assert "Resuming" in done.stderr and json.loads(done.stdout)["games"] == 60
