"""From `turnhall serve` to a second worker, on loopback. tests/chaos has it across a network."""

import json
import socket
import stat

import psutil
import pytest

from tests.local.conftest import Desk, living
from tests.local.test_serve import is_ready
from tests.support.processes import free_port, is_listening, run_cli, suspended, wait_for
from turnhall.client import HallClient, Refused
from turnhall.client.invitations import Invitation
from turnhall.errors import Unreachable
from turnhall.v1 import work_pb2


class Served(Desk):
    def serve(self):
        http, self.port = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        self.server = self.start("serve", "--http", http, "--grpc", "127.0.0.1:0", "--workers", 1)
        wait_for(lambda: is_ready(http), "the site")

    def invite(self, name):
        return self.json("invite", name, "--listen", self.port)["invitation"]

    def workers(self):
        return {worker["account"]: worker for worker in self.json("workers")["workers"]}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = Served(tmp_path_factory.mktemp("desk"))
    try:
        desk.serve()
        yield desk
    finally:
        desk.clear()


@pytest.fixture
def far(tmp_path):
    """Another machine, with nothing of the hall's."""
    far = Desk(tmp_path)
    yield far
    far.clear()


def test_an_invited_worker_plays_until_it_is_revoked(desk, far):
    printed = desk.cli("invite", "lab", "--listen", desk.port).stdout.split()
    assert printed[:3] == ["turnhall", "worker", "--join"]
    worker = far.start(*printed[1:], "--workers", 1, real=True)
    name = wait_for(lambda: desk.workers().get("lab"), "the invited worker")["name"]
    family = [own := psutil.Process(worker.pid), *own.children()]
    assert not any(printed[3] in " ".join(each.cmdline()) for each in family)
    reached = {f"{c.raddr.port}" for each in family for c in each.net_connections()}
    assert reached == {desk.port.rpartition(":")[2]}
    [redis] = [each for each in desk.processes() if each.name() == "redis-server"]
    assert redis.net_connections("inet") == []

    # A slot that dies is replaced.
    family[1].kill()
    with suspended(each for each in desk.processes() if "worker" in each.cmdline()):
        cup = desk.json("run", desk.write_cup(bots=2, games=2))
    assert cup["games"] == 2 and name.endswith(f":{worker.pid}")

    family = far.processes()
    desk.cli("user", "revoke", "lab")
    assert "has revoked it" in worker.communicate(timeout=60)[1]
    assert worker.returncode == 2
    wait_for(lambda: not living(family), "its bots to end")
    assert desk.invite("lab") != printed[3]


def test_an_invited_worker_leaves_at_sigterm(desk, far):
    far.env["TURNHALL_JOIN"] = desk.invite("brief")
    worker = far.start("worker", "--workers", 1)
    wait_for(lambda: "brief" in desk.workers(), "the invited worker")
    worker.terminate()
    assert "stopped" in worker.communicate(timeout=60)[1]
    assert (worker.returncode, "brief" in desk.workers()) == (0, False)


def test_the_port_answers_only_workers_and_only_over_tls(desk):
    invitation, admin = Invitation.parse(desk.invite("third")), (desk.data / "token").read_text()
    pinned = invitation.fetch_certificate()

    def ask(token, **options):
        with HallClient(desk.port, token, patience_s=0, **options) as client:
            return client.hall.GetHall(work_pb2.GetHallRequest())

    assert ask(invitation.token, pinned=pinned).version
    for token in ("", admin.strip()):
        with pytest.raises(Refused, match="only for the workers"):
            ask(token, pinned=pinned)
    with pytest.raises(Unreachable):
        ask(invitation.token)
    assert stat.S_IMODE((desk.data / "invited").stat().st_mode) == 0o600


def test_a_bad_invitation_names_its_fault_and_never_its_secret(desk):
    good = Invitation.parse(desk.invite("fourth"))
    for text, status, cause in (
        (good.text()[:-3], 2, "no whole invitation"),
        (good._replace(fingerprint="0" * 40).text(), 2, "not the hall that made"),
        (good._replace(address=f"127.0.0.1:{free_port()}").text(), 3, "firewall"),
    ):
        said = run_cli("worker", env={"TURNHALL_JOIN": text}, status=status).stderr
        assert cause in said and good.token not in said


def test_a_bad_request_changes_nothing(desk, tmp_path):
    desk.invite("fifth")
    before = (desk.data / "invited").read_text()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in (
            ([], "either a NAME"),
            (["local"], "no worker's"),
            (["x", "--address", "http://a/"], "no address of a machine"),
            (["x", "--listen", f"127.0.0.1:{taken.getsockname()[1]}"], "can't listen"),
            (["x", "--data", tmp_path], "there is no hall"),
        ):
            assert cause in desk.cli("invite", *arguments, status=2).stderr
    assert (desk.data / "invited").read_text() == before


def test_closing_the_port_ends_every_invitation(desk):
    old = desk.invite("sixth")
    assert json.loads(desk.cli("invite", "--close", "--json").stdout) == {"closed": True}
    wait_for(lambda: not is_listening(desk.port), "the port to close")
    desk.invite("seventh")
    assert "not the hall" in run_cli("worker", env={"TURNHALL_JOIN": old}, status=2).stderr
