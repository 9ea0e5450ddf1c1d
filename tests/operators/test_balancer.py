"""Connections grow old, so that a referee added behind a TCP balancer gets work."""

import time

import httpx
import pytest

from tests.operators.nginx import running_nginx, shipped
from tests.operators.playing import await_games, outcome, small_cup
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import free_port, wait_for
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb

AGE_S = 0.5


@pytest.fixture(scope="module")
def hall(tmp_path_factory, shared_redis):
    folder, timings = tmp_path_factory.mktemp("hall"), {"connection_age_s": AGE_S}
    with assembled_hall(folder, shared_redis, workers=0, timings=timings) as running:
        yield running


def test_a_referee_that_is_added_gets_moves_from_a_running_worker(hall, tmp_path):
    balancer, added, metrics = (f"127.0.0.1:{free_port()}" for _ in range(3))
    places = {
        "10.0.0.11:50052": hall.referee_address,
        "10.0.0.12:50052": added,
        "listen 50052": f"listen {balancer}",
    }

    def has_ruled():
        text = httpx.get(f"http://{metrics}/metrics", trust_env=False, timeout=60).text
        return 'turnhall_call_seconds_count{call="SubmitMoves"}' in text

    with running_nginx(tmp_path, balancer, stream=shipped("balancer.conf", places)):
        hall.start("worker", "--workers", 1, TURNHALL_REFEREE=balancer)
        # Each game is one stream, and outlasts its connection's age.
        ladder = small_cup(hall, 2, format="ladder", pace_ms=40)
        await_games(hall, ladder, 1)
        hall.await_listening(hall.start("referee", "--grpc", added, "--metrics", metrics), added)
        wait_for(has_ruled, "the new referee to get moves")
        hall.change(ladder, "cancel")
        assert outcome(hall, small_cup(hall, 2, pace_ms=40)) == outcome(hall, small_cup(hall, 2))
    assert "failure" not in hall.log.read_text()


def test_a_watch_and_an_upload_outlast_their_connection(hall):
    def slowly():
        yield bots_pb2.SubmitBotRequest(file_name="slow.py", unchecked=True)
        for _ in range(4):
            time.sleep(AGE_S)
            # The server goes on answering meanwhile, on a newer connection.
            yield bots_pb2.SubmitBotRequest(
                chunk=f"# {hall.tournament(cup).tournament.id}\n".encode()
            )

    cup, client = hall.create(start=False), hall.client()
    watch = client.tournaments.WatchTournament(pb.WatchTournamentRequest(tournament_id=cup))
    next(watch)
    assert client.bots.SubmitBot(slowly()).version.reference == "admin/slow@1"
    hall.change(cup, "cancel")
    assert [*watch][-1].tournament.state == pb.TOURNAMENT_STATE_CANCELLED
