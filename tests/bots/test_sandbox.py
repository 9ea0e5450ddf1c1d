"""What a sandboxed bot can't reach. Where it can be, each is shown to work outside."""

import os
import socket
import subprocess
import sys
import uuid

import psutil
import pytest

from tests.bots.running import BEHAVES, PYTHON_RUNTIME, bot, play, python
from tests.support.processes import wait_for
from turnhall_workers.play import BotPool
from turnhall_workers.sandbox import Limits, Program, Sandbox, SandboxError


def shell(sandbox, script, folder=None, **fields):
    return sandbox.run_to_end(Program(("sh", "-c", script), folder, **fields), Limits(), 30)


def first_log(pool, script, folder=None, **fields):
    """Run a script where a bot runs, rather than where a build does."""
    program = Program(("sh", "-c", f"({script}) >&2; echo done"), folder, **fields)
    return play(pool, program, None).end.logs[0].decode()


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "data" / "token"
    path.parent.mkdir()
    path.write_text("open sesame")
    return path


def test_a_file_of_the_host_cannot_be_read(confined, plain, secret):
    assert b"open sesame" in play(plain, bot("reads_file", secret), None).end.logs[0]
    played = play(confined, bot("reads_file", secret), None)
    assert played.forfeits == [(0, "crash")]
    assert "FileNotFoundError" in played.detail


def test_a_listener_on_loopback_cannot_be_reached(confined, plain):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        caller = bot("connects", listener.getsockname()[1])
        assert play(confined, caller, None).forfeits == [(0, "crash")]
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert play(plain, caller, None).forfeits == []


@pytest.mark.parametrize("named_by", ["hidden", "TURNHALL_DATA", "TURNHALL_CONFIG"])
def test_private_data_inside_a_mounted_folder_stays_hidden(sandbox, secret, monkeypatch, named_by):
    outer, inner = secret.parent.parent, secret.parent / "toolchain"
    inner.mkdir()
    (inner / "needed").write_text("inner runtime")
    (outer / "needed").write_text("outer runtime")
    script = f"cat {secret} data/token {outer}/needed {inner}/needed"
    with BotPool(sandbox) as pool:
        assert first_log(pool, script, outer, runtime=(outer, inner)).count("open sesame") == 2
    if named_by != "hidden":
        monkeypatch.setenv(named_by, str(secret.parent))
    with BotPool(Sandbox.detect(hidden=[secret.parent] if named_by == "hidden" else [])) as pool:
        log = first_log(pool, script, outer, runtime=(outer, inner))
    assert "open sesame" not in log
    assert "outer runtime" in log
    assert "inner runtime" in log


def test_a_bot_whose_folder_is_the_data_folder_is_not_run(sandbox, secret):
    with pytest.raises(SandboxError, match="private data"):
        shell(Sandbox.detect(hidden=[secret.parent]), "cat token", secret.parent)


def test_the_checkout_beside_the_runtime_is_not_visible(confined):
    log = first_log(confined, f"ls {__file__}", runtime=PYTHON_RUNTIME)
    assert "No such file" in log


def test_a_runtime_is_found_by_the_link_that_names_it(confined, tmp_path):
    (tmp_path / "v1.2").mkdir()
    (tmp_path / "v1.2" / "file").write_text("found")
    (tmp_path / "current").symlink_to("v1.2")
    assert (
        first_log(confined, f"cat {tmp_path}/current/file", runtime=(tmp_path / "current",))
        == "found"
    )


def test_a_bots_own_files_are_readable_whatever_their_mode_and_name(confined, tmp_path):
    folder = tmp_path / "мой 'бот' $HOME"
    folder.mkdir(mode=0o700)
    (folder / "weights").write_text("42")
    (folder / "weights").chmod(0o600)
    assert first_log(confined, "cat weights", folder) == "42"


def test_only_tmp_can_be_written(confined, tmp_path):
    tmp_path.chmod(0o777)
    places = "/ /bot /usr /dev /etc /tmp /dev/shm"
    script = f"for d in {places}; do touch $d/probe 2>/dev/null && echo $d; done"
    assert first_log(confined, script, tmp_path).split() == ["/tmp", "/dev/shm"]


def test_bots_see_neither_each_others_processes_nor_files(confined):
    first = "touch /tmp/mine; echo ready; echo a1-b1; sleep 99"
    second = "ls -A /tmp >&2; echo /proc/[0-9]* >&2; echo done"
    played = play(confined, Program(("sh", "-c", first)), Program(("sh", "-c", second)))
    assert played.end.logs[1].split() == [b"/proc/1", b"/proc/2"]


def test_the_environment_holds_no_token(pool, monkeypatch):
    monkeypatch.setenv("TURNHALL_TOKEN", "open sesame")
    log = first_log(pool, "env", environment={"GIVEN": "yes"})
    assert "GIVEN=yes" in log
    assert "sesame" not in log


def test_ordinary_ways_to_use_the_machine_work(confined):
    script = """
import multiprocessing, os, subprocess
counter = multiprocessing.Value("i", 5)
with multiprocessing.Pool(2) as pool:
    total = sum(pool.map(abs, [-1, -2])) + counter.value
subprocess.run(["timeout", "9", "true"], check=True, start_new_session=True)
with open("/dev/stderr", "w") as log, open("/dev/zero", "rb") as zero:
    print(total, zero.read(2), os.getuid() != 0, file=log)
"""
    assert play(confined, python("-c", script), None).end.logs[0] == b"8 b'\\x00\\x00' True\n"


def test_a_bot_stays_on_its_workers_core(confined):
    script = "from os import *; sched_setaffinity(0, range(64)); print(sched_getaffinity(0))"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        played = play(confined, python("-c", script), None)
    finally:
        os.sched_setaffinity(0, cores)
    assert f'printed "{ {min(cores)} }"' in played.detail


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """A machine whose bubblewrap is refused its namespaces."""
    if sys.platform != "linux":
        pytest.skip("The sandbox needs Linux.")
    program = tmp_path / "prefix" / "bin" / "bwrap"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    with BotPool(Sandbox.detect()) as pool:
        yield pool


def test_without_a_sandbox_only_trusted_bots_run(broken):
    assert not broken.sandbox.available
    assert "setting up uid map" in broken.sandbox.why_not
    moves = []
    with pytest.raises(SandboxError, match=r"behaves was submitted.*uid map.*--no-sandbox"):
        play(broken, BEHAVES, None, moves=moves)
    with pytest.raises(SandboxError):
        shell(broken.sandbox, "true")
    assert moves == []
    assert play(broken, bot("behaves", trusted=True), None).forfeits == []


def test_a_missing_folder_is_our_fault(pool, tmp_path):
    with pytest.raises(SandboxError):
        play(pool, Program(("true",), tmp_path / "gone"), None)


DIES_AS_IT_STARTS_A_BOT = """
import os, sys
from turnhall_workers.sandbox import Limits, Program, Sandbox

sandbox = Sandbox.detect()
assert sandbox.available
sandbox._create(Program(("/bin/true", sys.argv[1]), None), Limits(), {}, 0)
os._exit(0)
"""


def test_a_worker_that_dies_as_it_starts_a_bot_leaves_no_sandbox_asleep(sandbox):
    mark = f"left-behind-{uuid.uuid4()}"

    def left():
        return [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]

    try:
        for _ in range(2):
            subprocess.run([sys.executable, "-c", DIES_AS_IT_STARTS_A_BOT, mark], check=True)
        wait_for(lambda: not left(), "the sandboxes to end", seconds=20)
    finally:
        for process in left():
            process.kill()
