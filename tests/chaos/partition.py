"""Run inside a network namespace of its own: workers in further ones are cut off, then let back."""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.chaos.events import Event
from tests.chaos.progress import RESUME_WITHIN_S, Progress
from tests.support.hall import Hall
from tests.support.processes import TURNHALL, kill_tree, wait_for
from tests.support.redis_server import LocalRedis

SERVER = "10.77.0.1"
IS_FULL = os.environ.get("CHAOS") == "full"


def ip(*words):
    subprocess.run(["ip", *map(str, words)], check=True)


class Host:
    """A worker at the far end of a virtual cable, with nothing of the server's folders."""

    def __init__(self, hall, number):
        self.cable, address = f"cable{number}", f"10.77.0.{number + 2}"
        settings = {
            name: value.replace("127.0.0.1", SERVER)
            for name, value in hall.environment.items()
            if name not in ("TURNHALL_FILES", "TURNHALL_ADMIN_TOKEN", "TURNHALL_WEB_TOKEN")
        }
        plug_in = f'read go; ip addr add {address}/24 dev eth0; ip link set eth0 up; exec "$@"'
        # Root in a user namespace has no other user for the sandbox to step down to.
        worker = [*TURNHALL, "worker", "--workers", "1", "--no-sandbox"]
        with hall.log.open("ab") as log:
            self.process = subprocess.Popen(
                ["unshare", "--net", "sh", "-ec", plug_in, "sh", *worker],
                env=os.environ | settings | {"TURNHALL_CACHE": str(hall.folder / self.cable)},
                stdin=subprocess.PIPE,
                stderr=log,
            )
        pid, ours = self.process.pid, os.readlink("/proc/self/ns/net")
        wait_for(lambda: os.readlink(f"/proc/{pid}/ns/net") != ours)
        ip("link", "add", self.cable, "type", "veth", "peer", "name", "eth0", "netns", pid)
        ip("link", "set", self.cable, "up", "master", "switch")
        self.process.stdin.write(b"\n")
        self.process.stdin.close()

    def cut(self):
        """Packets vanish, and neither side is told."""
        ip("link", "set", self.cable, "nomaster")

    def heal(self):
        ip("link", "set", self.cable, "master", "switch")


def cut_off_and_heal(hosts, progress):
    wait_for(lambda: len(progress.leases()) == len(hosts), "both workers to play")
    for host in hosts:
        host.cut()
    wait_for(lambda: not progress.leases(), "the leases to run out")
    counted = progress.counted()
    if IS_FULL:
        # Long enough for every connection to give up, and for every backoff to reach its most.
        time.sleep(60)
    assert not progress.is_finished() and progress.counted() == counted
    for host in hosts:
        host.heal()
    seconds = progress.await_recovery(time.monotonic())
    print(f"play resumed {seconds:.1f} s after the partition healed")
    assert seconds < RESUME_WITHIN_S or not IS_FULL


def main(folder):
    ip("link", "set", "lo", "up")
    ip("link", "add", "switch", "type", "bridge")
    ip("addr", "add", f"{SERVER}/24", "dev", "switch")
    ip("link", "set", "switch", "up")
    server = LocalRedis(folder / "redis", "--bind", "127.0.0.1", SERVER)
    hall, hosts = Hall(folder, server.url), []
    try:
        for role, address in (("coordinator", hall.address), ("referee", hall.referee_address)):
            outward = address.replace("127.0.0.1", SERVER)
            hall.await_listening(hall.start(role, "--grpc", address, "--grpc", outward), address)
        hosts += (Host(hall, number) for number in range(2))
        event = Event(hall, bots=2, format="round-robin", games=160)
        cup = event.create()
        cut_off_and_heal(hosts, Progress(server.url, cup))
        print(event.assert_undisturbed(cup), "games")
    finally:
        for host in hosts:
            kill_tree(host.process)
        hall.stop()
        server.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
