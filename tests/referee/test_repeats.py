"""A request is sent again when its reply is lost. That must lose nothing, and do nothing twice."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.processes import free_port
from turnhall.client import HallClient
from turnhall.errors import Unreachable
from turnhall.v1 import accounts_pb2, bots_pb2, referee_pb2, tournaments_pb2
from turnhall_services.store import Store
from turnhall_services.store.documents import Role, User


@pytest.fixture
def store(hall):
    return Store(hall.redis_url, str(hall.folder / "files"))


def test_a_claim_that_redis_runs_twice_loses_no_games(hall, store, monkeypatch):
    hall.create(games=20)
    script = store.leases._claim
    replies = []

    def twice(*arguments):
        replies.extend([script(*arguments), script(*arguments)])
        return replies[-1]

    monkeypatch.setattr(store.leases, "_claim", twice)
    lease = store.leases.claim("test")
    store.leases.end(lease.token, "released")
    assert lease.numbers[0] == 0 and replies[0] == replies[1]


def test_users_that_redis_is_asked_twice_to_add_keep_their_tokens(store):
    user = User("twice", Role.AUTHOR, 1, ["first"])
    assert store.accounts.add([user]) == store.accounts.add([user]) == []
    assert store.accounts.add([User("twice", Role.AUTHOR, 1, ["second"])]) == ["twice"]


class _DiesBeforeItsFirstReply(grpc.GenericRpcHandler):
    calls = 0

    def service(self, _):
        return grpc.unary_unary_rpc_method_handler(self._answer)

    def _answer(self, _, context):
        self.calls += 1
        if self.calls == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "Socket closed")
        return b""


@pytest.fixture
def flaky():
    server, handler = grpc.server(ThreadPoolExecutor(1)), _DiesBeforeItsFirstReply()
    server.add_generic_rpc_handlers([handler])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    with HallClient(address, referee=address, patience_s=30) as client:
        yield client, handler
    server.stop(None)


@pytest.mark.parametrize(
    ("stub", "message", "is_repeated"),
    [
        ("accounts", accounts_pb2.AddUsersRequest(), False),
        ("accounts", accounts_pb2.IssueTokenRequest(), False),
        ("accounts", accounts_pb2.ListUsersRequest(), True),
        ("bots", bots_pb2.DeleteBotRequest(), False),
        ("referee", referee_pb2.CancelMatchRequest(), True),
        ("referee", referee_pb2.SubmitMoveRequest(), False),
        ("referee", referee_pb2.SubmitMoveRequest(after_move=0), True),
        ("referee", referee_pb2.CreateMatchRequest(), False),
        ("referee", referee_pb2.CreateMatchRequest(request_id="a"), True),
        ("tournaments", tournaments_pb2.CreateTournamentRequest(), False),
        ("tournaments", tournaments_pb2.CreateTournamentRequest(request_id="a"), True),
    ],
)
def test_the_client_repeats_only_what_is_safe_to(flaky, stub, message, is_repeated):
    client, server = flaky
    call = getattr(getattr(client, stub), type(message).__name__.removesuffix("Request"))
    if is_repeated:
        call(message)
    else:
        with pytest.raises(Unreachable, match="may have been carried out"):
            call(message)
    assert server.calls == 1 + is_repeated


def test_any_call_waits_for_a_server_that_it_never_reached(monkeypatch):
    address, server = f"127.0.0.1:{free_port()}", grpc.server(ThreadPoolExecutor(1))
    handler = _DiesBeforeItsFirstReply()
    handler.calls = 1
    server.add_generic_rpc_handlers([handler])
    started = []

    def start_in_the_first_pause(_):
        if not started:
            started.append(server.add_insecure_port(address))
            server.start()

    monkeypatch.setattr("turnhall.client.channel.sleep", start_in_the_first_pause)
    with HallClient(address, patience_s=5) as client:
        client.accounts.AddUsers(accounts_pb2.AddUsersRequest())
    server.stop(None)
    assert started and handler.calls == 2
