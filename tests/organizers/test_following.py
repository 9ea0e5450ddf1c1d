"""Following a tournament while the hall is in trouble. The test does the worker's part."""

import pytest

from tests.organizers.files import FIRST_FREE, cup, read_until, write
from tests.support.acting_worker import ActingWorker
from tests.support.processes import kill_tree, wait_for
from turnhall.cli.common.halls import local_hall
from turnhall.cli.common.tournaments import following, steps
from turnhall.cli.demo.exhibition import ladder_running
from turnhall.client import HallClient
from turnhall.errors import Unreachable
from turnhall.games.registry import own_rules_version
from turnhall.local.control import HallRequest
from turnhall.tournaments.file import read_tournament_file
from turnhall.v1 import work_pb2
from turnhall_services.coordinator.jobs.service import MAX_FAILURES


@pytest.fixture
def impatient(monkeypatch):
    for name in ("STREAM_S", "HALL_TIMEOUT_S", "WORKER_TIMEOUT_S"):
        monkeypatch.setattr(following, name, 1.0)
    for name in ("LOOK_EVERY_S", "HALL_NOTICE_S", "WORKER_NOTICE_S"):
        monkeypatch.setattr(following, name, 0.1)


def test_a_game_that_keeps_failing_ends_the_run_with_status_3(workerless_hall, tmp_path, start):
    hall, worker = (
        workerless_hall,
        ActingWorker(workerless_hall.client(workerless_hall.worker_token)),
    )
    bare = work_pb2.Worker(name="test", slots=1, sandbox=False, rules_version=own_rules_version())
    write(tmp_path / "mine.py", FIRST_FREE)
    process = start(hall, "run", cup(tmp_path, bots=["mine.py", "house:random"]), "--json")
    read_until(process.stderr, "0 of 2 games")

    def fail_once():
        worker.client.work.ReportWorker(work_pb2.ReportWorkerRequest(worker=bare))
        if worker.claim():
            worker.release(failure="the disk is full")
        return hall.tournament(tmp_path.name).tournament.error

    assert f"failed {MAX_FAILURES} times" in wait_for(fail_once, "the hall to pause it")
    assert process.wait(60) == 3
    said = process.stderr.read()
    assert "the disk is full" in said
    assert "turnhall tournament resume" in said
    assert said.count("A worker has no sandbox") == 1


def test_a_watcher_outlasts_a_restarted_coordinator(role_hall, start):
    hall, tournament = role_hall, role_hall.create()
    process = start(hall, "tournament", "watch", tournament)
    read_until(process.stderr, "0 of 2 games")
    kill_tree(hall.coordinator)
    read_until(process.stderr, "The hall is not answering")
    hall.coordinator = hall.start("coordinator", "--grpc", hall.address)
    hall.change(tournament, "cancel")
    assert process.wait(60) == 0
    assert "cancelled" in process.stdout.read()


def test_a_hall_that_stays_away_is_given_up(impatient, tmp_path):
    with HallClient(f"unix:{tmp_path}/gone") as client, pytest.raises(Unreachable, match="kept"):
        following.Follower(client, "cup", tmp_path).follow()


def test_a_local_hall_with_no_worker_points_to_its_log(impatient, tmp_path, capsys):
    with local_hall(tmp_path / "data", HallRequest(workers=0)) as (client, _):
        tournament = steps.create(client, read_tournament_file(cup(tmp_path)), {}, start=True)
        with pytest.raises(Unreachable, match=r"no worker.*data/hall\.log"):
            following.Follower(client, tournament.id, tmp_path / "data").follow()
    assert capsys.readouterr().err.count("No worker is there") == 1


def test_the_demos_ladder_is_resumed_and_not_duplicated(workerless_hall):
    seen = []
    for _ in range(2):
        with ladder_running(workerless_hall.client()):
            seen.append(workerless_hall.tournament("demo-ladder").tournament)
    assert seen[0] == seen[1]
    assert seen[0].settings.pace_ms > 0
