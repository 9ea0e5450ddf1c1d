"""A backup is of one moment, and reads in that moment only what is changing."""

import io
import threading

import pytest

from tests.ageing.roles import Roles
from tests.support.backups import around_cuts, contents, copy
from tests.support.redis_server import LocalRedis
from turnhall.errors import Unreachable
from turnhall_services.backup import copying
from turnhall_services.store import Store, keys, snapshot

# A restore hands back the leases, and these tell of those.
OF_LEASES = (b"th:waiting:", b"th:used", b"th:held", b"th:lease")


def kept(roles):
    found = contents(roles.store).items()
    return {
        k: v for k, v in found if not (snapshot._LEFT_OUT.fullmatch(k) or k.startswith(OF_LEASES))
    }


def finish_friendlies(roles, count):
    for _ in range(count):
        roles.friendly()
    assert len(roles.play(count)) == count


def test_the_cut_reads_no_finished_game(roles, empty, monkeypatch):
    finish_friendlies(roles, 30)
    ended = roles.create(format="round-robin", games=10)
    roles.play()
    ladder, waiting = roles.create(), roles.friendly(bots=("", ""))
    cuts = around_cuts(monkeypatch, roles.store, before=lambda number: number or roles.play(2))
    copy(roles.store, empty.store)
    assert kept(empty) == kept(roles)
    events = {key.split(b":")[2].decode() for key in cuts[-1] if key.startswith(b"th:t:")}
    assert events == {ladder} and empty.store.results.count(ended) == 30
    assert keys.match(waiting).encode() in cuts[-1]


def test_a_kind_of_key_that_is_new_is_taken_whole_whenever_it_is_written(roles, empty, monkeypatch):
    monkeypatch.setattr(snapshot, "_PAGE", 3)
    client, items = roles.redis, [str(number) for number in range(10)]
    for name in ("quiet", "changed", "deleted"):
        client.rpush(f"th:new:{name}:list", *items)
        client.sadd(f"th:new:{name}:set", *items)
        client.hset(f"th:new:{name}:hash", mapping=dict.fromkeys(items, "x"))
        client.zadd(f"th:new:{name}:zset", {item: int(item) / 3 for item in items})
        client.set(f"th:new:{name}:string", "x" * 1000)

    def just_before(number):
        if number == 0:
            client.delete(*client.keys("th:new:deleted:*"))
            client.lset("th:new:changed:list", 0, "other")
            client.srem("th:new:changed:set", "3")
        if number < 3:
            client.set(f"th:new:late:{number}", 1)

    cuts = around_cuts(monkeypatch, roles.store, before=just_before)
    copy(roles.store, empty.store)
    assert len(cuts) == 4 and not any(b"quiet" in key for key in cuts[-1])
    assert contents(empty.store, "th:new:*") == contents(roles.store, "th:new:*")


def test_what_is_written_together_is_restored_together(roles, empty, monkeypatch):
    for name, value in (("_KEYS_AT_ONCE", 5), ("_FEW_CHANGED", 3), ("_BETWEEN_CUTS_S", 0)):
        monkeypatch.setattr(snapshot, name, value)
    accounts, stop = [f"th:new:{number}" for number in range(200)], threading.Event()
    roles.redis.mset(dict.fromkeys(accounts, 0))

    def transfer():
        step = 0
        while not stop.is_set():
            step += 1
            giver, taker = accounts[step * 7 % 200], accounts[step * 13 % 200]
            roles.redis.pipeline().decrby(giver, step).incrby(taker, step).execute()

    (writer := threading.Thread(target=transfer)).start()
    try:
        copy(roles.store, empty.store)
    finally:
        stop.set()
        writer.join()
    balances = [int(each) for each in empty.redis.mget(accounts)]
    assert any(balances) and sum(balances) == 0


def test_a_word_lists_many_holders_are_read_after_the_cut(roles, empty, monkeypatch):
    monkeypatch.setattr(snapshot, "_MAX_MEMBERS_IN_CUT", 5)
    holders, ids = keys.file(f"rulesets/{'a' * 64}", "holders"), [f"{n:010x}" for n in range(20)]
    around_cuts(
        monkeypatch,
        roles.store,
        before=lambda _: roles.redis.sadd(holders, *ids[:10]),
        after=lambda _: roles.redis.sadd(holders, *ids[10:]),
    )
    copy(roles.store, empty.store)
    assert empty.redis.scard(holders) == 20


@pytest.fixture
def own(tmp_path):
    server = LocalRedis(tmp_path / "redis")
    server.roles = Roles(server.url, tmp_path / "own")
    yield server
    server.kill()


@pytest.mark.parametrize("lacks", [(), ("-client",)])
def test_a_user_with_few_rights_makes_a_whole_backup(own, empty, caplog, lacks):
    finish_friendlies(own.roles, 3)
    rights = (
        "on >pass ~th:* ~turnhall* ~_kombu.* ~unacked* &th:signal:* +@all -@dangerous +info +keys"
    )
    own.roles.redis.execute_command("ACL", "SETUSER", "hall", *rights.split(), *lacks)
    copy(Store(f"redis://hall:pass@127.0.0.1:{own.port}", str(own.roles.folder)), empty.store)
    assert kept(empty) == kept(own.roles)
    assert ("CLIENT TRACKING" in caplog.text) == bool(lacks)


def test_a_backup_that_stops_hearing_of_writes_begins_again(own, empty, monkeypatch):
    client = own.roles.redis
    client.set("th:new:key", "old")

    def write_unheard(number):
        if number == 0:
            assert client.client_kill_filter(_type="pubsub") == 1
            client.set("th:new:key", "new")

    around_cuts(monkeypatch, own.roles.store, before=write_unheard)
    copy(own.roles.store, empty.store)
    assert empty.redis.get("th:new:key") == b"new"


def test_a_redis_that_is_busy_with_a_script_is_an_outage_and_no_bug(own, monkeypatch):
    client = own.roles.redis
    client.config_set("lua-time-limit", 1)
    other = client.connection_pool.get_connection()
    around_cuts(
        monkeypatch,
        own.roles.store,
        after=lambda _: other.send_command("EVAL", "while true do end", 0),
    )
    with pytest.raises(Unreachable, match="is busy with a long script"):
        copying.back_up(own.roles.store, io.BytesIO())
