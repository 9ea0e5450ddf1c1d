"""Run inside a network namespace of its own: `serve` there, and an invited worker in another."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from tests.chaos.partition import ip
from tests.local.conftest import Desk
from tests.local.test_serve import is_ready
from tests.support.processes import TURNHALL, kill_tree, suspended, wait_for

SERVER = "10.77.0.1"
# Root in a user namespace has no other user for the sandbox to step down to.
OPTIONS = ("--workers", "1", "--no-sandbox")


def start_far_away(command, folder):
    """At the far end of a virtual cable, with folders of its own."""
    plug_in = 'read go; ip addr add 10.77.0.2/24 dev eth0; ip link set eth0 up; exec "$@"'
    own = {f"TURNHALL_{name}": str(folder / name) for name in ("CACHE", "DATA", "CONFIG")}
    with (folder / "worker.log").open("w") as log:
        process = subprocess.Popen(
            ["unshare", "--net", "sh", "-ec", plug_in, "sh", *TURNHALL, *command[1:], *OPTIONS],
            env=os.environ | own | {"TURNHALL_NO_PIN": "1"},
            stdin=subprocess.PIPE,
            stderr=log,
        )
    ours = os.readlink("/proc/self/ns/net")
    wait_for(lambda: os.readlink(f"/proc/{process.pid}/ns/net") != ours)
    ip("link", "add", "cable", "type", "veth", "peer", "name", "eth0", "netns", process.pid)
    ip("link", "set", "cable", "up", "master", "switch")
    process.stdin.write(b"\n")
    process.stdin.close()
    return process


def serve(desk):
    process = desk.start("serve", *OPTIONS, real=True)
    wait_for(lambda: is_ready("127.0.0.1:8080"), "the site")
    return process


def games_played_far_away(desk, name):
    def has_joined():
        return "lab" in [worker["account"] for worker in desk.json("workers")["workers"]]

    wait_for(has_joined, "the invited worker")
    with suspended(each for each in desk.processes() if "worker" in each.cmdline()):
        return desk.json("run", desk.write_cup(name, bots=3, games=4), "--no-sandbox")["games"]


def main(folder):
    ip("link", "set", "lo", "up")
    ip("link", "add", "switch", "type", "bridge")
    ip("addr", "add", f"{SERVER}/24", "dev", "switch")
    ip("link", "set", "switch", "up")
    # A bridge counts as up only once something is plugged in.
    ip("link", "add", "near", "master", "switch", "up", "type", "veth", "peer", "name", "end")
    ip("link", "set", "end", "up")
    (near := folder / "near").mkdir()
    desk, worker = Desk(near), None
    try:
        server = serve(desk)
        command = desk.cli("invite", "lab").stdout.split()
        assert f"@{SERVER}:50053/" in command[-1]
        listening = (c.laddr for c in psutil.net_connections() if c.status == psutil.CONN_LISTEN)
        assert {port for host, port in listening if "127.0.0.1" not in host} == {50053}
        worker = start_far_away(command, folder)
        games = [games_played_far_away(desk, "first")]

        server.terminate()
        server.communicate(timeout=90)
        serve(desk)
        games.append(games_played_far_away(desk, "after-a-restart"))

        desk.cli("user", "revoke", "lab")
        print(json.dumps({"games": games, "status": worker.wait(60)}))
    finally:
        if worker:
            kill_tree(worker)
        desk.clear()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
