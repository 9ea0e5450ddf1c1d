"""Roles that come and go, and what their operator sees of them."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.operators.playing import (
    PATIENT,
    await_games,
    games_of,
    outcome,
    own_lexicon_cup,
    small_cup,
    submit_passing,
)
from tests.operators.servers import dead_address, redis_server
from tests.support.acting_worker import ActingWorker, batch
from tests.support.hall import Hall
from tests.support.processes import free_port, kill_tree, run_cli, wait_for
from turnhall.v1 import tournaments_pb2, work_pb2
from turnhall_services.server.health import HealthService
from turnhall_services.store import Store
from turnhall_workers.pulse import Pulse

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(address, path):
    try:
        with _DIRECT.open(f"http://{address}{path}", timeout=30) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


def metrics(address):
    families = text_string_to_metric_families(fetch(address, "/metrics")[1])
    return {" ".join([s.name, *s.labels.values()]): s.value for f in families for s in f.samples}


def logged(hall, **fields):
    lines = [json.loads(line) for line in hall.log.read_text().splitlines()]
    return [line for line in lines if fields.items() <= line.items()]


def worker_names(hall):
    return [w.name for w in hall.client().hall.ListWorkers(work_pb2.ListWorkersRequest()).workers]


def new_address():
    return f"127.0.0.1:{free_port()}"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two coordinators and two referees. The tests start the workers."""
    folder = tmp_path_factory.mktemp("cluster")
    with redis_server(folder / "redis", "maxmemory-policy allkeys-lru") as redis:
        hall = Hall(folder, f"redis://127.0.0.1:{redis.port}", TURNHALL_LOG_FORMAT="json")
        hall.redis = redis
        hall.second = {"TURNHALL_SERVER": new_address(), "TURNHALL_REFEREE": new_address()}
        roles = ("coordinator", "referee") * 2
        addresses = (hall.address, hall.referee_address, *hall.second.values())
        hall.ports = [new_address() for _ in roles]
        try:
            started = [
                hall.start(role, "--grpc", address, TURNHALL_METRICS=port)
                for role, address, port in zip(roles, addresses, hall.ports, strict=True)
            ]
            for process, address in zip(started, addresses, strict=True):
                hall.await_listening(process, address)
            yield hall
        finally:
            hall.stop()
    assert not [line for line in logged(hall) if "trace" in line]


def test_a_redis_that_may_evict_keys_is_warned_of(cluster):
    for role in ("coordinator", "referee"):
        warnings = logged(cluster, role=role, level="warning")
        assert "maxmemory-policy allkeys-lru" in warnings[0]["message"]


def test_metrics_and_logs_tell_of_the_queue_forfeits_and_expiries(cluster):
    coordinator, referee = cluster.ports[:2]
    before, cup = metrics(coordinator), small_cup(cluster, 40)
    waiting = metrics(coordinator)
    assert (waiting["turnhall_queued_games"], waiting["turnhall_running_tournaments"]) == (40, 1)
    assert waiting["turnhall_workers"] == 0

    worker, forfeited = ActingWorker(cluster.client(cluster.worker_token)), []
    while len(forfeited) < 24:
        for game in worker.claim():
            note = {"index": 0, "forfeit": "crash", "detail": "it exited.\nits own log"}
            worker.send(batch(game.match_id, [(0, "resign")], notes=[note]))
            forfeited.append(game.match_id)
        worker.release()
    abandoned, lease = worker.claim()[0].match_id, worker.lease
    assert metrics(coordinator)["turnhall_busy_slots"] == 1
    store = Store(cluster.redis_url, str(cluster.folder / "files"))
    store.connection.redis.zadd("th:leases", {lease: 1})
    [expiry] = wait_for(lambda: logged(cluster, match=abandoned), "the expiry")
    assert "its worker, test, stopped answering" in expiry["message"]
    cluster.change(cup, "cancel")

    after = metrics(cluster.ports[2])
    for name, added in [
        ("turnhall_games_total", len(forfeited)),
        ("turnhall_forfeits_total crash", len(forfeited)),
        ("turnhall_forfeits_total timeout", 0),
        ("turnhall_lease_expiries_total", 1),
    ]:
        assert after[name] - before[name] == added, name
    assert after["turnhall_queued_games"] == 0
    assert metrics(referee)["turnhall_call_seconds_count SubmitMoves"] == len(forfeited)
    assert metrics(referee)["turnhall_call_seconds_sum SubmitMoves"] > 0

    life = [line["message"] for line in logged(cluster, tournament=cup) if "match" not in line]
    assert life == [f"cup: {action} by admin" for action in ("create", "start", "cancel")]
    # The 1st and the 10th of each bot.
    forfeits = logged(cluster, tournament=cup, role="referee")
    assert len(forfeits) == 4
    assert all(line["match"] in forfeited and "(crash" in line["message"] for line in forfeits)
    assert "its own log" not in cluster.log.read_text()


def test_workers_with_no_shared_folder_join_drain_and_leave(cluster, tmp_path):
    def start_worker(name, **settings):
        own = {"TURNHALL_CACHE": str(tmp_path / name), "TURNHALL_FILES": ""}
        own["TURNHALL_METRICS"] = port = new_address()
        return cluster.start("worker", "--workers", 1, **own | settings), port

    # This one checks the bot, which takes long with no built-in lexicon in the cache.
    warm = os.environ["TURNHALL_CACHE"]
    first, first_port = start_worker("first", TURNHALL_DRAIN_SECONDS="0", TURNHALL_CACHE=warm)
    version = submit_passing(cluster, tmp_path, cluster.add_user("anna"), "talker")
    bots, games = ("anna/talker", "house:greedy"), 30
    undisturbed = outcome(cluster, own_lexicon_cup(cluster, tmp_path, bots, games))
    expiries = metrics(cluster.ports[0])["turnhall_lease_expiries_total"]

    cup = own_lexicon_cup(cluster, tmp_path, bots, games, pace_ms=20)
    await_games(cluster, cup, 2)
    cluster.change(cup, "pause")
    second, second_port = start_worker("second", **cluster.second)
    wait_for(lambda: fetch(second_port, "/healthz") == (200, "ok\n"), "the second worker")
    listed = json.loads(cluster.cli("workers", "--json").stdout)["workers"]
    assert {int(w["name"].rpartition(":")[2]) for w in listed} == {first.pid, second.pid}
    assert metrics(cluster.ports[0])["turnhall_slots"] == 2
    assert run_cli("health", env={"TURNHALL_METRICS": first_port}).stdout == "ok\n"

    cluster.change(cup, "resume")
    wait_for(lambda: metrics(cluster.ports[0])["turnhall_busy_slots"] == 2, "both to play")
    first.terminate()
    assert games_of(cluster, cup) < games
    assert first.wait(60) == 0
    [left] = worker_names(cluster)
    assert left in cluster.cli("workers").stdout
    assert left.endswith(f":{second.pid}")

    assert outcome(cluster, cup) == undisturbed
    assert metrics(cluster.ports[0])["turnhall_lease_expiries_total"] == expiries
    for referee in cluster.ports[1::2]:
        assert metrics(referee)["turnhall_call_seconds_count SubmitMoves"] > 0
    assert metrics(cluster.ports[2])["turnhall_call_seconds_count ClaimWork"] > 0
    # The bot and the word list, by their hashes.
    fetched = {path.name for path in (tmp_path / "second/fetched").iterdir()}
    lexicons = {path.name for path in (cluster.folder / "files/rulesets").iterdir()}
    assert version.bundle_hash in fetched
    assert fetched & lexicons
    assert not [line for line in logged(cluster, tournament=cup) if "match" in line]

    # Given time, a worker ends the game that it is playing, and begins no other.
    slow = small_cup(cluster, 2, pace_ms=100, **PATIENT)
    wait_for(lambda: metrics(cluster.ports[0])["turnhall_live_matches"], "a game to begin")
    second.terminate()
    assert second.wait(60) == 0
    assert games_of(cluster, slow) >= 1
    assert metrics(cluster.ports[0])["turnhall_live_matches"] == 0
    assert worker_names(cluster) == []
    cluster.change(slow, "cancel")


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ("game_named('dots').rules_version += 1", {}, "of the rules, and the hall has version"),
        ("", {"TURNHALL_WORKER_TOKEN": "x" * 32}, "doesn't know this token"),
    ],
)
def test_a_worker_that_does_not_belong_is_refused(cluster, monkeypatch, change, settings, cause):
    for name, value in (cluster.environment | settings).items():
        monkeypatch.setenv(name, value)
    code = (
        f"from turnhall.games.registry import *\n{change}\nimport turnhall.cli.main as m\nm.main()"
    )
    command = [sys.executable, "-c", code, "worker", "--workers", "1"]
    worker = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        said = worker.communicate(timeout=120)[1]
    finally:
        kill_tree(worker)
    assert worker.returncode == 2
    assert said.splitlines()[-1].startswith("the hall refuses this worker")
    assert cause in said.splitlines()[-1]
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("role", "settings", "cause"),
    [
        ("referee", {"TURNHALL_LIMIT_LOG_DAYS": "soon"}, "TURNHALL_LIMIT_LOG_DAYS"),
        ("worker", {"TURNHALL_LIMIT_BOT_MEMORY_MB": "1G"}, "TURNHALL_LIMIT_BOT_MEMORY_MB"),
        ("worker", {"TURNHALL_SERVER": "http://127.0.0.1:1"}, "is a web address"),
        ("web", {"TURNHALL_SERVER": "grpcs://127.0.0.1:1", "TURNHALL_TLS_CA": "no.pem"}, "no.pem"),
    ],
)
def test_a_bad_setting_stops_a_role_at_its_start(cluster, role, settings, cause):
    [said] = run_cli(role, env=cluster.environment | settings, status=2).stderr.splitlines()
    assert cause in said


def test_a_worker_that_cannot_reach_the_referee_says_so(cluster):
    request = tournaments_pb2.WatchTournamentRequest(tournament_id=cluster.create())
    updates = cluster.client().tournaments.WatchTournament(request, timeout=90)
    with dead_address() as nowhere:
        worker = cluster.start("worker", "--workers", 1, "--referee", nowhere)
        assert nowhere in next(update.holdup for update in updates if update.holdup)
    updates.cancel()
    cluster.change(request.tournament_id, "cancel")
    worker.terminate()
    worker.wait(60)


def test_a_server_whose_chore_gets_nowhere_is_not_well(cluster):
    store = Store(cluster.redis_url, str(cluster.folder / "files"))
    job = SimpleNamespace(name="sweep", is_vital=True, succeeded_at=time.monotonic())
    service = HealthService(store, [job], [])
    assert service.problem() == ""
    job.succeeded_at -= 60
    assert "sweep has not succeeded" in service.problem()


def test_a_worker_is_well_only_while_its_broker_and_every_slot_are(monkeypatch):
    pulse = Pulse(2)
    assert "Redis" in pulse.problem()
    pulse.broker_answered()
    pulse.slot_is_well(0)
    assert "1 of its 2 slots" in pulse.problem()
    pulse.slot_is_well(1)
    assert pulse.problem() == ""
    later = time.monotonic() + 60
    monkeypatch.setattr("turnhall_workers.pulse.time", SimpleNamespace(monotonic=lambda: later))
    pulse.broker_answered()
    assert "2 of its 2 slots" in pulse.problem()


def test_health_tells_a_bad_address_from_a_silent_one():
    with dead_address() as dead:
        assert "Is it running?" in run_cli("health", f"http://{dead}", status=3).stderr
    assert "no address" in run_cli("health", "http://127.0.0.1:port", status=2).stderr


def test_without_redis_no_role_is_well(cluster):
    """Last, since it ends the cluster's Redis."""
    cluster.start("worker", "--workers", 1, TURNHALL_METRICS=(port := new_address()))
    wait_for(lambda: fetch(port, "/healthz")[0] == 200, "the worker")
    run_cli("health", cluster.referee_address)
    cluster.redis.process.send_signal(signal.SIGKILL)
    for address in (*cluster.ports, port):
        wait_for(lambda address=address: fetch(address, "/healthz")[0] == 503, address)
        assert "Redis" in fetch(address, "/healthz")[1]
    assert "can't be reached" in run_cli("health", f"http://{cluster.ports[0]}", status=1).stderr
    run_cli("health", cluster.referee_address, status=1)
    scraped = metrics(cluster.ports[0])
    assert (scraped["turnhall_redis_up"], scraped["turnhall_healthy"]) == (0, 0)
