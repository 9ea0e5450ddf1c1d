"""`turnhall doctor`, on this machine and on one that has nothing."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.bots.running import wait_until
from turnhall.cli import doctor as doctor_module
from turnhall_workers.sandbox import Sandbox


def doctor(*options):
    command = [sys.executable, "-m", "turnhall", "doctor", *options]
    return subprocess.run(command, capture_output=True, text=True)


def checks(done):
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


@pytest.fixture(autouse=True)
def no_redis_address(monkeypatch):
    monkeypatch.delenv("TURNHALL_REDIS_URL", raising=False)


def test_it_reports_what_this_machine_has():
    found = checks(doctor("--json"))
    assert found["sandbox"]["ok"] == Sandbox.detect().available
    assert found["make"]["ok"] == bool(shutil.which("make"))
    assert {"python", "redis", "lexicon en", "word generator", "cores"} <= found.keys()
    assert "Dots solver" in found


def test_on_a_bare_machine_it_says_how_to_get_each_thing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path))
    monkeypatch.setenv("TURNHALL_NO_FETCH", "1")
    monkeypatch.setenv("TURNHALL_PURE_PYTHON", "1")
    done = doctor()
    assert done.returncode == 3
    lacking = {line.split()[1] for line in done.stdout.splitlines() if line.startswith("NO")}
    assert {"redis", "sandbox", "node", "g++", "rustc", "javac", "word"} <= lacking
    assert "apt install redis-server" in done.stdout
    assert "apt install nodejs" in done.stdout
    assert "Traceback" not in done.stderr


def test_a_named_redis_is_really_asked(tmp_path_factory, monkeypatch):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed.")
    socket = tmp_path_factory.mktemp("redis") / "s"
    monkeypatch.setenv("TURNHALL_REDIS_URL", f"unix://:hunter2@{socket}")
    down = doctor("--json")
    assert (down.returncode, checks(down)["redis"]["ok"]) == (3, False)
    options = ["--port", "0", "--unixsocket", socket, "--save", "", "--requirepass", "hunter2"]
    with subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(socket.exists)
            up = doctor("--json")
        finally:
            server.terminate()
    assert (up.returncode, checks(up)["redis"]["ok"]) == (0, True)
    assert "hunter2" not in down.stdout + up.stdout


def test_the_advice_fits_what_blocks_the_sandbox(sandbox, tmp_path, monkeypatch):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.setattr(doctor_module, "_APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(doctor_module, "_CONTAINER_MARKS", (tmp_path / "container",))
    assert "user namespaces" in doctor_module._sandbox_fix()
    (tmp_path / "switch").write_text("1\n")
    assert "apparmor_parser" in doctor_module._sandbox_fix()
    (tmp_path / "container").touch()
    assert "--security-opt" in doctor_module._sandbox_fix()
