"""Steps into a backup at chosen points, and reads halls by other means than the backup's."""

import gzip
import io
from pathlib import Path

import msgspec

from turnhall_services.backup import copying
from turnhall_services.store import keys, snapshot

STORED_HALL = Path(__file__).parents[1] / "fixtures/format-1/hall.backup"


def contents(store, pattern="th:*"):
    client, found = store.connection.redis, {}
    read = {
        b"string": client.get,
        b"list": lambda key: client.lrange(key, 0, -1),
        b"set": client.smembers,
        b"hash": client.hgetall,
        b"zset": lambda key: client.zrange(key, 0, -1, withscores=True),
    }
    for key in client.scan_iter(pattern, count=1000):
        if (kind := client.type(key)) in read:
            found[key] = read[kind](key)
    return found


def copy(store, target):
    file = io.BytesIO()
    copying.back_up(store, file)
    # It would stay for 3 s, and keep the hall's next test from deleting files.
    store.connection.redis.delete(keys.JOURNAL)
    copying.check_backup(file, "hall.backup")
    copying.restore(target, file, "hall.backup")


def reframed(edit):
    """The stored backup with a sound checksum, after `edit` has changed its list of frames."""
    line, _, packed = STORED_HALL.read_bytes().partition(b"\n")
    stream, found = io.BytesIO(gzip.decompress(packed)), []
    while size := stream.read(4):
        found.append(msgspec.msgpack.decode(stream.read(int.from_bytes(size))))
    edit(found)
    encoded = map(msgspec.msgpack.encode, found)
    return line + b"\n" + gzip.compress(b"".join(len(e).to_bytes(4) + e for e in encoded), 1)


def all_keys_are_busy(monkeypatch):
    """As if each had been written while it was copied, so that it is left for the cut."""

    def copy_none(connection, journal, changed, spool):
        changed.names.update(filter(snapshot._is_copied, connection.redis.scan_iter("th:*")))

    monkeypatch.setattr(snapshot, "_copy_all", copy_none)


def around_cuts(monkeypatch, store, before=lambda number: None, after=lambda number: None):
    """Each is given the cut's number, from 0. The list that is returned gets each cut's keys."""
    cuts, load = [], store.connection.script

    def script(name, *shared):
        run = load(name, *shared)

        def cut(*arguments):
            before(len(cuts))
            found = run(*arguments)
            after(len(cuts))
            cuts.append({entry[0] for entry in found[2:]})
            return found

        return cut if name == "cut" else run

    monkeypatch.setattr(store.connection, "script", script)
    return cuts
