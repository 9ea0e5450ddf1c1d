"""A hall on a master, a replica and a Sentinel, all with TLS and passwords."""

import contextlib
import re
from pathlib import Path

import pytest
import redis

from tests.operators.playing import await_games, games_of, outcome, small_cup, started_hall
from tests.operators.servers import ODD_PASSWORD, certificates, dead_address, redis_server
from tests.operators.test_worker_user import user_line
from tests.support.processes import wait_for
from turnhall.runtime.redis_address import parse_redis_url
from turnhall_services.store import keys

pytestmark = pytest.mark.slow

GAMES = 60
GUIDE = Path(__file__).parents[2] / "docs/operators.md"


def counted(client):
    return int(client.hget(keys.STATS, "games") or 0)


def test_games_that_a_failover_loses_are_played_again_alike(tmp_path, monkeypatch):
    tls = certificates(tmp_path)
    for name, path in tls.environment().items():
        monkeypatch.setenv(name, path)
    login = (f'requirepass "{ODD_PASSWORD}"', f'masterauth "{ODD_PASSWORD}"', user_line("few"))
    [sentinels_user] = re.findall(r"^user .*sentinel\|.*", GUIDE.read_text("utf-8"), re.MULTILINE)
    with contextlib.ExitStack() as stack:

        def start(name, *lines, **options):
            server = stack.enter_context(redis_server(tmp_path / name, *lines, tls=tls, **options))
            secure = {"ssl": True, **parse_redis_url("rediss://127.0.0.1").tls}
            return server, redis.Redis("127.0.0.1", server.port, password=ODD_PASSWORD, **secure)

        master, to_master = start("master", *login)
        _, to_replica = start("replica", *login, f"replicaof 127.0.0.1 {master.port}")
        wait_for(lambda: to_master.info("replication")["connected_slaves"], "the replica")
        sentinel, _ = start(
            "sentinel",
            'requirepass "hush;sentinel"',
            sentinels_user.replace("PASSWORD", "fewer"),
            f"sentinel monitor hall 127.0.0.1 {master.port} 1",
            f'sentinel auth-pass hall "{ODD_PASSWORD}"',
            "sentinel down-after-milliseconds hall 1500",
            "sentinel failover-timeout hall 3000",
            sentinel=True,
        )
        sentinels = f"{stack.enter_context(dead_address())},127.0.0.1:{sentinel.port}"
        url = f"rediss+sentinel://:{ODD_PASSWORD}@{sentinels}/hall?sentinel_password=hush;sentinel"
        hall = stack.enter_context(
            started_hall(tmp_path, url, workers=0, TURNHALL_LOG_LEVEL="debug")
        )
        to_sentinels = "sentinel_username=worker&sentinel_password=fewer"
        own_url = f"rediss+sentinel://worker:few@{sentinels}/hall?{to_sentinels}"
        worker = hall.start("worker", "--workers", 1, TURNHALL_REDIS_URL=own_url)
        undisturbed = outcome(hall, small_cup(hall, GAMES))

        cup = small_cup(hall, GAMES, pace_ms=4)
        await_games(hall, cup, 10)
        wait_for(lambda: counted(to_replica) > GAMES, "the replica")
        # The replica falls behind, so that the failover surely loses games that were counted.
        to_replica.config_set("masterauth", "wrong")
        to_master.client_kill_filter(_type="replica")
        kept = counted(to_replica) - GAMES
        await_games(hall, cup, kept + 10)
        assert games_of(hall, cup) < GAMES
        master.process.kill()

        assert outcome(hall, cup) == undisturbed
        assert to_replica.info("replication")["role"] == "master"
        assert counted(to_replica) == 2 * GAMES
        assert worker.poll() is None
        log = hall.log.read_text()
        assert "no Sentinel" in log or "can't be reached" in log
        assert "hush" not in log
