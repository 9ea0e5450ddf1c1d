"""A failover behind one address, as with a managed Redis, or a planned one under Sentinel."""

import contextlib
import threading

import pytest
import redis

from tests.operators.playing import outcome, small_cup, started_hall
from tests.operators.servers import redis_server
from tests.support.processes import wait_for
from tests.support.redis_pair import PASSWORD, redis_pair
from turnhall.errors import Unreachable
from turnhall_services.store.connection import Connection
from turnhall_services.store.signals import Signals

pytestmark = pytest.mark.slow


@pytest.fixture
def pair(tmp_path):
    with redis_pair(tmp_path / "redis") as pair:
        yield pair


def in_a_transaction(connection):
    connection.transact(lambda pipe: (pipe.multi(), pipe.hset("th:stats", "games", 1)), "th:stats")


WRITES = {
    "a command": lambda connection: connection.redis.hset("th:stats", "games", 1),
    "a script": lambda connection: connection.redis.eval(
        "redis.call('HSET', 'th:stats', 'games', 1)", 0
    ),
    "a pipeline": lambda connection: (
        connection.redis.pipeline(transaction=False).hset("th:stats", "games", 1).execute()
    ),
    "a transaction": in_a_transaction,
}


@pytest.mark.parametrize("write", WRITES)
def test_the_first_write_takes_every_connection_to_the_new_master(pair, write):
    connection = Connection(pair.url)
    pool = connection.redis.connection_pool
    for socket in [pool.get_connection() for _ in range(3)]:
        pool.release(socket)
    before = connection.run_id
    pair.fail_over(detaches=True)
    WRITES[write](connection)
    assert pair.master.ask("HGET", "th:stats", "games") == b"1"
    assert connection.run_id != before
    for _ in range(3):
        assert connection.counters() == {"games": 1}
        # Kept, so that the next read goes through another.
        pool.get_connection()


def test_a_process_that_only_reads_and_listens_follows_too(pair):
    connection, woken = Connection(pair.url), threading.Event()
    signals = Signals(connection)
    with signals.listening("work", woken.set):
        assert woken.wait(60)
        assert connection.counters() == {}
        pair.fail_over(detaches=True)
        pair.master.ask("HSET", "th:stats", "games", 1)
        assert connection.counters() == {}
        connection.confirm_master()
        assert connection.counters() == {"games": 1}
        wait_for(lambda: pair.master.ask("PUBLISH", connection.channel("work"), ""), "a listener")
    signals.close()


def test_a_failover_there_and_back_is_noticed(pair):
    connection = Connection(pair.url)
    connection.ping()
    before = connection.run_id
    pair.fail_over()
    pair.fail_over()
    connection.confirm_master()
    assert connection.run_id != before


def test_the_address_of_a_replica_is_named_as_one(pair):
    with pytest.raises(Unreachable, match="is a replica"):
        Connection(f"redis://:{PASSWORD}@127.0.0.1:{pair.replica.port}").await_ready(0)


def test_an_idle_hall_plays_its_next_tournament_on_the_new_master(pair, tmp_path):
    with started_hall(tmp_path, pair.url) as hall:
        calm = outcome(hall, small_cup(hall, 4))
        pair.fail_over(detaches=True)
        assert outcome(hall, small_cup(hall, 4)) == calm
        assert pair.master.ask("HGET", "th:stats", "games") == b"8"
        assert hall.worker.poll() is None


def test_a_server_leaves_the_old_master_as_soon_as_the_sentinels_name_another(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(name, *lines, **options):
            port = stack.enter_context(redis_server(tmp_path / name, *lines, **options)).port
            return port, stack.enter_context(redis.Redis("127.0.0.1", port))

        old_port, _ = start("old")
        new_port, new = start("new")
        monitor = "hall 127.0.0.1 {} 1".format
        port, sentinel = start("sentinel", f"sentinel monitor {monitor(old_port)}", sentinel=True)
        connection = Connection(f"redis+sentinel://127.0.0.1:{port}/hall")
        busy = connection.redis.connection_pool.get_connection()
        connection.ping()
        # The state in which SENTINEL FAILOVER leaves the two for 10 s: both take writes.
        sentinel.execute_command("SENTINEL REMOVE hall")
        sentinel.execute_command(f"SENTINEL MONITOR {monitor(new_port)}")
        connection.confirm_master()
        connection.redis.connection_pool.release(busy)
        connection.redis.set("th:probe", 1)
        assert new.get("th:probe") == b"1"
