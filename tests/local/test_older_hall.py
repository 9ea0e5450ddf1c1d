"""A call that the running hall doesn't have."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.processes import free_port, run_cli


@pytest.mark.parametrize(("is_local", "advice"), [(True, "Restart it"), (False, "upgrade it")])
def test_the_hall_is_said_to_be_older(tmp_path_factory, is_local, advice):
    socket_path = tmp_path_factory.mktemp("s") / "grpc"
    address = f"unix:{socket_path}" if is_local else f"127.0.0.1:{free_port()}"
    server = grpc.server(ThreadPoolExecutor(1))
    server.add_insecure_port(address)
    server.start()
    try:
        said = run_cli("contest", "list", "--server", address, status=3).stderr
    finally:
        server.stop(None).wait()
    assert "is older than this Turnhall" in said and advice in said
