"""Starting, awaiting and ending the processes of a test."""

import contextlib
import errno
import os
import secrets
import socket
import subprocess
import sys
import time

import psutil

from tests.support.fork_server import ForkedCommand, can_fork

TURNHALL = (sys.executable, "-m", "turnhall")

_MAX_CLAIMS = 100
_claims = []


def free_port():
    """One that nothing else takes before its server listens, or while that restarts.

    It is below the range that the kernel hands out. Holding its UDP twin keeps other tests off it.
    """
    while True:
        address = ("127.0.0.1", 20_000 + secrets.randbelow(12_000))
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(address)
            socket.create_server(address).close()
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise
            continue
        _claims.append(claim)
        if len(_claims) > _MAX_CLAIMS:
            _claims.pop(0).close()
        return address[1]


def wait_for(condition, what="", seconds=60, every_s=0.02):
    """Poll until `condition()` gives something true, and return that."""
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < give_up, f"waited {seconds} s in vain for {what or condition}"
        time.sleep(every_s)
    return found


def is_listening(address):
    host, _, port = address.rpartition(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def kill_tree(process):
    """End a `Popen` and all that it started."""
    family = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.kill()
    process.wait()


def start_command(*arguments, env=None, real=False, **options):
    """Start `turnhall`, and return its `Popen`. `env` adds to ours.

    It is a fork of the fork server. A `real` one is a new Python, as a user's is: that is for tests
    of start-up, terminals and process groups.
    """
    arguments, env = [str(argument) for argument in arguments], os.environ | (env or {})
    if real or not can_fork(env, options):
        return subprocess.Popen([*TURNHALL, *arguments], env=env, **options)
    return ForkedCommand(arguments, env=env, **options)


def run_cli(*arguments, status=0, timeout=180, input=None, **options):
    """Run `turnhall`, and check its exit status unless that is None. See `start_command`."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    if input is not None:
        pipes["stdin"] = subprocess.PIPE
    with start_command(*arguments, **pipes | options) as process:
        try:
            output = process.communicate(input, timeout)
        finally:
            kill_tree(process)
    done = subprocess.CompletedProcess(process.args, process.returncode, *output)
    assert "Traceback" not in done.stderr, done.stderr
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


@contextlib.contextmanager
def suspended(processes):
    """Stop processes of the test's own for a block. One that was stopped already stays so."""
    running = []
    try:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_STOPPED:
                    process.suspend()
                    running.append(process)
        yield
    finally:
        for process in running:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()
