"""What the servers need of Redis is stated, is enough, and is checked at their start."""

import contextlib
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import redis

from tests.operators.playing import outcome, small_cup
from tests.operators.servers import redis_server
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import free_port, run_cli, wait_for
from turnhall.errors import InputError
from turnhall.runtime.programs import fetch_program
from turnhall_services.store import Store, keys
from turnhall_services.store.connection import Connection
from turnhall_services.store.requirements import SERVER_RIGHTS

GUIDE = Path(__file__).parents[2] / "docs/operators.md"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    lines = ("requirepass all", f"user hall on >some {SERVER_RIGHTS}")
    with redis_server(tmp_path_factory.mktemp("redis"), *lines) as server:
        yield f"127.0.0.1:{server.port}"


@pytest.fixture
def admin(place):
    with redis.Redis.from_url(f"redis://:all@{place}", protocol=2) as client:
        yield client


def test_the_manuals_rights_are_enough_in_any_database(place, admin, tmp_path):
    assert f"user hall on >PASSWORD {SERVER_RIGHTS}\n" in GUIDE.read_text("utf-8")
    url = f"redis://hall:some@{place}/3"
    databases = SimpleNamespace(database=lambda: contextlib.nullcontext(url))
    with assembled_hall(tmp_path, databases, workers=1) as hall:
        hall.add_user("anna")
        outcome(hall, cup := small_cup(hall, 4))
        assert hall.change(cup, "archive").archived
        own = {name: hall.environment[name] for name in ("TURNHALL_REDIS_URL", "TURNHALL_FILES")}
        run_cli("backup", tmp_path / "hall.backup", env=own)
        run_cli(
            "restore", tmp_path / "hall.backup", env=own | {"TURNHALL_REDIS_URL": url[:-1] + "4"}
        )
    assert [entry["object"] for entry in admin.acl_log() if entry["username"] == "hall"] == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("-@scripting", "EVALSHA"),
        ("-@sortedset", "ZADD"),
        ("-@write", "SET th:probe"),
        ("resetchannels", "PUBLISH th:signal:work"),
        ("resetkeys ~th:*", "LPUSH turnhall"),
        ("-info", "'info'"),
        ("-multi", "'multi'"),
    ],
)
def test_a_missing_right_is_named_before_anything_is_written(place, admin, change, named):
    admin.execute_command(f"ACL SETUSER narrow reset on >hush {SERVER_RIGHTS} {change}")
    with pytest.raises(InputError, match="denies this server a right") as refusal:
        Connection(f"redis://narrow:hush@{place}").await_ready(60)
    said = str(refusal.value)
    assert named in said and SERVER_RIGHTS in said and "hush" not in said
    assert admin.dbsize() == 0


@pytest.mark.parametrize(
    ("lines", "is_sentinel", "named"),
    [
        (["cluster-enabled yes", "cluster-port {port}"], False, "Redis Cluster"),
        ([], True, "a Sentinel"),
    ],
)
def test_another_kind_of_server_is_named(tmp_path, lines, is_sentinel, named):
    lines = [line.format(port=free_port()) for line in lines]
    with (
        redis_server(tmp_path, *lines, sentinel=is_sentinel) as server,
        pytest.raises(InputError, match=named),
    ):
        Connection(f"redis://127.0.0.1:{server.port}").await_ready(60)


@pytest.mark.slow
def test_an_old_redis_is_refused_by_its_version(tmp_path, monkeypatch):
    old = fetch_program(["redis-server"], "redis-server=6.2.6", "6.2 is not installed")
    monkeypatch.setenv("PATH", str(old.parent), prepend=":")
    with redis_server(tmp_path / "redis") as server:
        url = f"redis://127.0.0.1:{server.port}"
        env = {"TURNHALL_REDIS_URL": url, "TURNHALL_FILES": str(tmp_path)}
        [said] = run_cli("referee", "--grpc", "127.0.0.1:0", env=env, status=2).stderr.splitlines()
    assert "has version 6.2.6" in said


def test_a_hall_hears_only_the_signals_of_its_own_database(place, tmp_path):
    stores = {db: Store(f"redis://hall:some@{place}/{db}", str(tmp_path)) for db in (0, 5, 6)}
    heard = []
    with contextlib.ExitStack() as stack:
        for db, store in stores.items():
            stack.callback(store.signals.close)
            stack.enter_context(
                store.signals.listening("tournament:cup", partial(heard.append, db))
            )
        wait_for(lambda: len(heard) == len(stores), "the subscriptions")
        heard.clear()
        # One signal from a script, and one from Python.
        stores[5].connection.redis.hset(keys.tournament("cup"), "revision", 0)
        stores[5].connection.script("mark_archived")("cup", 1, "document", "audit")
        stores[6].connection.redis.publish(stores[6].connection.channel("tournament:cup"), "")
        wait_for(lambda: len(heard) >= 2, "the signals")
    assert sorted(heard) == [5, 6]
