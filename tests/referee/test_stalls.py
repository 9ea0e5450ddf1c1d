"""Work that can never be done is shown to the organizer, and holds up nothing else."""

import json
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.acting_worker import ActingWorker
from tests.support.processes import free_port, wait_for
from turnhall.client import HallClient
from turnhall.errors import Unreachable
from turnhall.gamekit import Deal
from turnhall.games.registry import own_rules_version
from turnhall.games.rulesets import load_ruleset
from turnhall.runtime.limits import KB
from turnhall.v1 import bots_pb2, referee_pb2, referee_pb2_grpc, work_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.jobs.service import MAX_FAILURES
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.friendlies import create_friendly
from turnhall_services.referee.judge import Judge
from turnhall_services.referee.timekeeper import Timekeeper
from turnhall_services.rpc.access import Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Role
from turnhall_services.store.ids import MatchId
from turnhall_workers import slot
from turnhall_workers.play import MatchEnd, TimedMove
from turnhall_workers.reporter import MovesLost, Reporter
from turnhall_workers.settings import WorkerSettings


def start_slot(hall, refusals):
    """Return a slot in this process, and the event that makes it drain."""
    settings = WorkerSettings(
        redis_url=hall.redis_url,
        server=hall.address,
        referee=hall.referee_address,
        token=hall.worker_token,
        name="test",
        slots=1,
        pin=False,
    )
    done = threading.Event()
    return slot.Slot(settings, done.is_set, refusals.append, lambda: None), done


def test_a_lost_word_list_pauses_its_tournament_and_refuses_no_worker(hall):
    cup = hall.create(game="krestoslovitsa", options=json.dumps({"words": ["ЛЕС", "СЕЛО"]}))
    shutil.rmtree(hall.folder / "files")
    address = f"127.0.0.1:{free_port()}"
    # One that has not yet read the list.
    fresh = hall.start("coordinator", "--grpc", address, TURNHALL_CACHE=str(hall.folder / "cache"))
    hall.await_listening(fresh, address)
    with HallClient(address, hall.worker_token) as client:
        for _ in range(MAX_FAILURES):
            assert ActingWorker(client).claim() == []
    fresh.kill()
    tournament = hall.tournament(cup).tournament
    assert tournament.state == pb.TOURNAMENT_STATE_PAUSED
    assert "the file store has lost" in tournament.error


def test_a_damaged_bundle_pauses_its_tournament(hall, monkeypatch):
    upload = bots_pb2.SubmitBotRequest(file_name="torn.py", chunk=b"print(1)", unchecked=True)
    version = hall.client().bots.SubmitBot(iter([upload])).version
    [stored] = (hall.folder / "files").rglob(version.bundle_hash)
    stored.write_bytes(b"torn")
    cup = hall.create([version.reference, version.reference])
    monkeypatch.setattr("turnhall_workers.failures._FIRST_PAUSE_S", 0)
    one, done = start_slot(hall, refusals := [])
    limit = threading.Timer(20, done.set)
    limit.start()
    one.work()
    done.set()
    limit.cancel()
    one.close()
    assert "is damaged" in hall.tournament(cup).tournament.error and not refusals


def report(client, name, *, leaving=False, **fields):
    worker = work_pb2.Worker(name=name, slots=1, rules_version=own_rules_version(), **fields)
    client.work.ReportWorker(work_pb2.ReportWorkerRequest(worker=worker, leaving=leaving))


def test_one_faulty_worker_pauses_nothing_until_the_others_have_failed_too(hall):
    cup, client = hall.create(), hall.client(hall.worker_token)
    faulty, busy = ActingWorker(client, "faulty"), ActingWorker(client, "busy")
    for worker in (*[faulty] * 2 * MAX_FAILURES, busy):
        report(client, "busy")
        assert not hall.tournament(cup).tournament.error
        assert worker.claim()
        worker.release(failure="no rustc here.")
    report(client, "busy", leaving=True)
    assert "failed 17 times" in hall.tournament(cup).tournament.error


def test_a_faulty_workers_death_pauses_nothing(hall):
    cup, client = hall.create(), hall.client(hall.worker_token)
    faulty = ActingWorker(client, "faulty")
    for _ in range(MAX_FAILURES):
        report(client, "busy")
        faulty.claim()
        faulty.release(failure="no rustc here.")
    report(client, "busy", leaving=True)
    [game] = faulty.claim()
    hall.expire_lease(faulty.lease)
    wait_for(lambda: game in faulty.claim(), "the lease to run out")
    assert not hall.tournament(cup).tournament.error


def test_a_failing_worker_is_shown_and_only_staff_learn_the_cause(hall):
    client = hall.client(hall.worker_token)
    report(client, "faulty", problem="no rustc in /opt/secret.")
    # Its other slot, which has had no work.
    report(client, "faulty")
    [seen] = hall.client("").hall.ListWorkers(work_pb2.ListWorkersRequest()).workers
    assert "keeps failing" in seen.problem and "secret" not in seen.problem
    report(client, "faulty", problem="no rustc in /opt/secret.")
    assert "faulty is failing: no rustc in /opt/secret." in hall.cli("workers").stderr
    report(client, "faulty", leaving=True)


def test_a_referee_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr("turnhall_workers.reporter._REPLY_TIMEOUT_S", 0.1)
    ended = threading.Event()

    class Stuck(referee_pb2_grpc.RefereeServiceServicer):
        def SubmitMoves(self, requests, context):
            ended.wait(60)
            yield referee_pb2.SubmitMovesResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    referee_pb2_grpc.add_RefereeServiceServicer_to_server(Stuck(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    with HallClient(address, referee=address) as client:
        reporter = Reporter(client, "lease", is_paced=False)
        reporter.moves.append(TimedMove(0, "resign", 0))
        with pytest.raises(Unreachable):
            reporter.flush()
        reporter.close()
    ended.set()
    server.stop(0)


def test_bots_that_saw_lost_moves_do_not_play_them_again(hall, monkeypatch):
    cup, pools = hall.create(game="krestoslovitsa"), []
    one, done = start_slot(hall, [])

    def lose_moves(reporter):
        pools.append(len(one._pool._idle))
        done.set()
        raise MovesLost

    monkeypatch.setattr(Reporter, "flush", lose_moves)
    one.work()
    assert pools[0] > 0 and not one._pool._idle
    one.close()
    assert not hall.tournament(cup).tournament.error


def test_long_reasons_for_many_forfeits_fit_in_the_referees_requests(hall, worker, monkeypatch):
    monkeypatch.setattr("turnhall_workers.reporter._SEND_EVERY_S", 3600)
    cup = hall.create(games=1000)
    worker.claim()
    worker.release(game_ms=1)
    worker.claim()
    worker.release(game_ms=1)
    games = []
    while len(games) < 400:
        games = worker.claim()
        assert games
    state = load_ruleset("dots", {}, None).start(2, Deal()).play(0, "resign")[0]
    reporter = Reporter(worker.client, worker.lease, is_paced=False)
    for game in games:
        reporter.begin(game.match_id, 0)
        reporter.moves.append(TimedMove(0, "resign", 0, forfeit="no_start", detail="e" * 30 * KB))
        reporter.end(MatchEnd(state, ()))
    reporter.flush()
    reporter.close()
    assert hall.tournament(cup).tournament.games == len(games)


def test_a_match_that_cannot_be_read_stops_no_other_clock(role_hall):
    hall = role_hall
    store, admin = Store(hall.redis_url, str(hall.folder / "files")), Caller("admin", Role.ADMIN)

    def overdue_match(name, **options):
        request = referee_pb2.CreateMatchRequest(
            ruleset={"name": name, "options_json": json.dumps(options)},
            seats=[{}, {}],
            clock={"move_time_ms": 1},
            people_on_clock=True,
        )
        return create_friendly(store, Schedules(store), Judge(store), request, admin).match_id

    hall.referee.send_signal(signal.SIGSTOP)
    try:
        lost, whole = overdue_match("krestoslovitsa", words=["ДОМ"]), overdue_match("dots")
        shutil.rmtree(hall.folder / "files")
        wait_for(lambda: len(store.matches.overdue()) == 2, "both clocks")
        Timekeeper(store, Schedules(store), Judge(store))._step()
        assert store.matches.load(MatchId.parse(whole)).log.moves == ["resign"]
    finally:
        store.matches.drop_unfinished(MatchId.parse(lost).tournament)
        hall.referee.send_signal(signal.SIGCONT)
