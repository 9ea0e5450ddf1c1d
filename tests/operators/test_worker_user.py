"""The workers' Redis user, exactly as deploy/ ships it."""

import logging
import os
import subprocess
from pathlib import Path

import pytest
import redis

from tests.operators.playing import outcome, small_cup
from tests.operators.servers import redis_server
from tests.operators.test_redis_address import celery_for
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import run_cli, wait_for
from tests.support.redis_server import SharedRedis
from turnhall.errors import InputError
from turnhall.runtime.broker import QUEUE, WORKER_RIGHTS
from turnhall.runtime.redis_address import parse_redis_url
from turnhall_workers.app import _await_broker

SCRIPT = Path(__file__).parents[2] / "deploy/redis-user.sh"


def user_line(password):
    env = os.environ | {"TURNHALL_WORKER_REDIS_PASSWORD": password}
    return subprocess.run([SCRIPT], env=env, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    lines = ("requirepass all", user_line("few"))
    with redis_server(tmp_path_factory.mktemp("redis"), *lines) as server:
        yield f"127.0.0.1:{server.port}"


@pytest.fixture
def admin(place):
    with redis.Redis.from_url(f"redis://:all@{place}", protocol=2) as client:
        yield client


def start_check(url):
    _await_broker(celery_for(url), parse_redis_url(url))


def test_the_script_prints_the_rights_that_a_worker_asks_for_and_has_no_default():
    assert user_line("few") == f"user worker on >few {WORKER_RIGHTS}"
    assert user_line("") == user_line("few +@all") == ""


def test_a_worker_plays_reconnects_and_stops_without_being_denied_anything(place, admin, tmp_path):
    with assembled_hall(tmp_path, SharedRedis(f"redis://:all@{place}"), workers=0) as hall:
        own = {"TURNHALL_REDIS_URL": f"redis://worker:few@{place}", "TURNHALL_DRAIN_SECONDS": "0"}
        worker = hall.start("worker", "--workers", 1, **own)
        played = outcome(hall, small_cup(hall, 4))
        admin.acl_log_reset()
        assert admin.client_kill_filter(user="worker")
        assert outcome(hall, small_cup(hall, 4)) == played
        small_cup(hall, 2, pace_ms=1000)
        wait_for(hall.store.leases.held, "a task in hand")
        worker.terminate()
        assert worker.wait(60) == 0
    # redis-py offers its name and version at each connection, and goes on without.
    assert [e["object"] for e in admin.acl_log() if not e["object"].startswith("client")] == []
    assert "can read the hall's keys" not in hall.log.read_text()


@pytest.mark.parametrize(
    "command",
    [
        *("GET th:format", "HGETALL th:users", "SET th:format 9", "BRPOP th:list 1"),
        *(f"BRPOP {QUEUE} th:list 1", f"LPUSH {QUEUE} task", f"BRPOPLPUSH th:list {QUEUE} 1"),
        *("KEYS *", "SCAN 0", "RANDOMKEY", f"SORT {QUEUE} BY nosort GET th:format"),
        *("EVAL return 0", "FCALL any 0", "MULTI", "MONITOR", "SYNC", "SLOWLOG GET"),
        *("SUBSCRIBE th:signal:work", "PSUBSCRIBE *", "PUBLISH th:signal:work x"),
        *("FLUSHALL", "FLUSHDB", "SELECT 1", "SWAPDB 0 1", "CONFIG GET requirepass"),
        *("ACL SETUSER worker +@all", "CLIENT LIST", "CLIENT TRACKING ON BCAST", "INFO"),
    ],
)
def test_it_reaches_nothing_else(place, command):
    with redis.Redis.from_url(f"redis://worker:few@{place}", protocol=2) as client:
        assert client.ping()
        with pytest.raises(redis.exceptions.NoPermissionError):
            client.execute_command(*command.split())


@pytest.mark.parametrize(
    ("rights", "is_warned"), [("", False), ("+get ~*", True), ("+scan", True), ("+@all ~*", True)]
)
def test_a_worker_says_if_its_user_can_read_the_hall(place, admin, caplog, rights, is_warned):
    admin.execute_command(f"ACL SETUSER wide reset on >few {WORKER_RIGHTS}", *rights.split())
    waiting = admin.lpush(QUEUE, "task")
    with caplog.at_level(logging.WARNING):
        start_check(f"redis://wide:few@{place}")
    assert ("can read the hall's keys" in caplog.text) == is_warned
    assert admin.llen(QUEUE) == waiting
    admin.delete(QUEUE)


@pytest.mark.parametrize(
    ("change", "database", "named"),
    [
        ("-ping", 0, "'ping'"),
        ("-brpop", 0, "'brpop'"),
        ("resetkeys", 0, "key"),
        ("on", 3, "+select"),
    ],
)
def test_a_worker_names_the_right_that_it_lacks(place, admin, change, database, named):
    admin.execute_command(f"ACL SETUSER narrow reset on >hush {WORKER_RIGHTS} {change}")
    with pytest.raises(InputError, match="denies this worker a right") as refusal:
        start_check(f"redis://narrow:hush@{place}/{database}")
    said = str(refusal.value)
    assert named in said and WORKER_RIGHTS in said and "hush" not in said


def test_a_server_that_is_given_the_workers_user_says_so_in_one_line(place, tmp_path):
    env = {"TURNHALL_REDIS_URL": f"redis://worker:few@{place}", "TURNHALL_FILES": str(tmp_path)}
    [said] = run_cli("referee", "--grpc", "127.0.0.1:0", env=env, status=2).stderr.splitlines()
    assert "denies this server a right" in said
