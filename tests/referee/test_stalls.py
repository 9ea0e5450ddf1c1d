"""Work that can never be done is shown to the organizer, and holds up nothing else."""

import json
import shutil
import signal
import threading

from tests.support.acting_worker import ActingWorker
from tests.support.processes import free_port, wait_for
from turnhall.client import HallClient
from turnhall.games.protocol import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.limits import KB
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.work import MOST_FAILURES
from turnhall_services.hall.schedules import Schedules
from turnhall_services.referee.friendlies import create_friendly
from turnhall_services.referee.judge import Judge
from turnhall_services.referee.timekeeper import Timekeeper
from turnhall_services.rpc.access import Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Role
from turnhall_services.store.ids import MatchId
from turnhall_workers import slot
from turnhall_workers.play import MatchEnd, PlayedMove
from turnhall_workers.reporter import Reporter
from turnhall_workers.settings import WorkerSettings


def test_a_lost_word_list_pauses_its_tournament_and_refuses_no_worker(hall):
    cup = hall.create(game="krestoslovitsa", options=json.dumps({"words": ["ЛЕС", "СЕЛО"]}))
    shutil.rmtree(hall.folder / "files")
    address = f"127.0.0.1:{free_port()}"
    # One that has not yet read the list.
    fresh = hall.start("coordinator", "--grpc", address, TURNHALL_CACHE=str(hall.folder / "cache"))
    hall.await_listening(fresh, address)
    with HallClient(address, hall.worker_token) as client:
        for _ in range(MOST_FAILURES):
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
    monkeypatch.setattr(slot, "_PAUSE_AFTER_FAILURE_S", 0)
    settings = WorkerSettings(
        redis_url=hall.redis_url,
        server=hall.address,
        referee=hall.referee_address,
        token=hall.worker_token,
        name="test",
        slots=1,
        pin=False,
    )
    done, refusals = threading.Event(), []
    limit = threading.Timer(20, done.set)
    limit.start()
    one = slot.Slot(settings, done.is_set, refusals.append, lambda: None)
    one.work()
    done.set()
    limit.cancel()
    one.close()
    assert "is damaged" in hall.tournament(cup).tournament.error and not refusals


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
        reporter.moves.append(PlayedMove(0, "resign", 0, forfeit="no_start", detail="e" * 30 * KB))
        reporter.end(MatchEnd(state, (), parked=False))
    reporter.flush()
    reporter.close()
    assert hall.tournament(cup).tournament.games == len(games)


def test_a_match_that_cannot_be_read_stops_no_other_clock(hall):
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
