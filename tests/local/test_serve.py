import contextlib
import socket

import httpx
import psutil

from tests.local.conftest import living
from tests.support.processes import free_port, wait_for


def is_ready(http):
    try:
        return httpx.get(f"http://{http}/healthz", trust_env=False, timeout=10).status_code == 200
    except httpx.TransportError:
        return False


def test_serve_is_joined_by_commands_mends_itself_and_stops_whole(desk):
    http, grpc = (f"127.0.0.1:{free_port()}" for _ in range(2))
    serve = desk.start("serve", "--http", http, "--grpc", grpc, real=True)
    wait_for(lambda: is_ready(http), "the site")
    again = desk.cli("serve", "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0", status=2)
    assert f"is served on {grpc}" in again.stderr

    cup = desk.write_cup(bots=2, games=2)
    assert "needs a token" in desk.cli("run", cup, "--server", grpc, status=2).stderr
    for process in desk.processes():
        # A worker's child dies with its parent.
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.name() == "redis-server" or {"coordinator", "worker"} & {*process.cmdline()}:
                process.kill()
    result = desk.json("run", cup)
    listed = httpx.get(f"http://{http}/api/v1/tournaments", trust_env=False, timeout=60).json()
    assert [each["id"] for each in listed["tournaments"]] == [result["id"]]

    family = desk.processes()
    serve.terminate()
    assert "Traceback" not in serve.communicate(timeout=60)[1]
    assert (serve.returncode, living(family)) == (0, [])


def test_a_port_in_use_is_named(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        for http, grpc in ((address, "127.0.0.1:0"), ("127.0.0.1:0", address)):
            done = desk.cli("serve", "--http", http, "--grpc", grpc, status=2)
            assert f"can't listen on {address}" in done.stderr


def test_serve_outlasts_its_log_but_not_its_supervisor(desk):
    http = f"127.0.0.1:{free_port()}"
    serve = desk.start("serve", "--http", http, "--grpc", "127.0.0.1:0")
    wait_for(lambda: is_ready(http), "the site")
    (desk.data / "hall.log").unlink()
    family = desk.processes()
    assert desk.json("tournament", "list") == {"tournaments": []}
    [supervisor] = psutil.Process(serve.pid).children()
    supervisor.kill()
    assert "start it again" in serve.communicate(timeout=60)[1]
    assert serve.returncode == 3
    wait_for(lambda: not living(family), "the rest to end")
