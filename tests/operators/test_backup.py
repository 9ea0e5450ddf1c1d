"""`turnhall backup` and `turnhall restore`."""

import io
import random
import stat
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.operators.playing import (
    await_games,
    games_of,
    outcome,
    small_cup,
    started_hall,
)
from tests.operators.servers import redis_server
from tests.support.acting_worker import ActingWorker, batch
from tests.support.backups import STORED_HALL, all_keys_are_busy, contents, copy, reframed
from tests.support.processes import run_cli
from turnhall.client.transfers import fetch_ruleset
from turnhall.errors import InputError, Unreachable
from turnhall.runtime.limits import MB
from turnhall_services.backup import copying, frames
from turnhall_services.store import Store, snapshot
from turnhall_services.store.files import Shelf
from turnhall_services.store.key_writer import KeyWriter
from turnhall_services.store.timings import now_ms


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield f"redis://127.0.0.1:{server.port}"


@pytest.fixture(scope="module")
def source(redis, tmp_path_factory):
    """A hall with no worker of its own."""
    with started_hall(tmp_path_factory.mktemp("source"), redis, workers=0) as hall:
        hall.store = Store(redis, hall.environment["TURNHALL_FILES"])
        yield hall


@pytest.fixture
def empty(tmp_path):
    with redis_server(tmp_path / "redis") as server:
        url, began_ms = f"redis://127.0.0.1:{server.port}", now_ms()
        # Its clock stands still, so that two upgrades write the same.
        store = Store(url, str(tmp_path / "files"), lambda: began_ms)
        store.url = url
        yield store


def resign_games(hall, count):
    worker = ActingWorker(hall.client(hall.worker_token))
    while count > 0:
        for game in worker.claim():
            # Each game differs from the others, so that every set grows.
            state, moves = worker.start(game), []
            for move in worker_opening(worker, game):
                moves.append((state.to_move, move))
                state = state.play(*moves[-1])[0]
            [verdict] = worker.send(batch(game.match_id, [*moves, (state.to_move, "resign")]))
            assert verdict.finished
            count -= 1
        worker.release()


def worker_opening(worker, game):
    return fetch_ruleset(worker.client, worker.run.ruleset).opening(worker.run.openings, game.key)


@pytest.fixture
def paged(monkeypatch):
    """Small keys are read as large ones are."""
    all_keys_are_busy(monkeypatch)
    monkeypatch.setattr(snapshot, "_PAGE", 3)
    monkeypatch.setattr(snapshot, "_MAX_MEMBERS_IN_CUT", 0)


def during_backup(monkeypatch, *actions):
    """Do each action just after a cut, before anything more is read."""
    left, scanned_pages = list(actions), snapshot._scanned_pages

    def disturbed(*arguments):
        if left:
            left.pop(0)()
        return scanned_pages(*arguments)

    monkeypatch.setattr(snapshot, "_scanned_pages", disturbed)
    return left


def test_games_played_during_a_backup_are_left_out(source, empty, paged, monkeypatch, request):
    cup = source.create(games=100, openings=4)
    resign_games(source, 20)
    large = random.Random(1).randbytes(2 * MB + 5)
    source.store.files.write(Shelf.BUNDLES, "a" * 64, large)
    source.store.files.write(Shelf.BUNDLES, "b" * 64, b"")
    source.store.connection.redis.set("th:request:large", large, ex=3600)
    patterns = ("th:t:*", "th:ruleset*", "th:stats", "th:request:*", "th:running")
    before = [contents(source.store, pattern) for pattern in patterns]
    games = games_of(source, cup)
    request.addfinalizer(lambda: source.change(cup, "cancel"))

    during_backup(monkeypatch, *[lambda: resign_games(source, 4)] * 4)
    copy(source.store, empty)
    assert games_of(source, cup) >= games + 16
    assert [contents(empty, pattern) for pattern in patterns] == before
    assert 0 < empty.connection.redis.ttl("th:request:large") <= 3600
    assert empty.files.read(Shelf.BUNDLES, "a" * 64) == large
    assert empty.files.read(Shelf.BUNDLES, "b" * 64) == b""


def test_a_backup_begins_again_if_what_it_needs_is_deleted(source, empty, paged, monkeypatch):
    cup = source.create(games=10, openings=4)
    resign_games(source, 10)
    source.finish(cup)
    left = during_backup(monkeypatch, lambda: source.change(cup, "archive"))
    copy(source.store, empty)
    assert not left
    assert empty.tournaments.event(cup).archived
    assert contents(empty, f"th:t:{cup}*") == contents(source.store, f"th:t:{cup}*")
    assert len(empty.results.between(cup, 0, 10)) == 10


def test_a_running_tournament_goes_on_in_the_restored_hall(source, empty, tmp_path):
    worker = source.start("worker", "--workers", 1)
    cup = small_cup(source, 40, pace_ms=5)
    await_games(source, cup, 10)
    with (file := tmp_path / "hall.backup").open("w+b") as target:
        copying.back_up(source.store, target)
    settings = {"TURNHALL_REDIS_URL": empty.url, "TURNHALL_FILES": str(tmp_path / "files")}
    assert "Restored" in run_cli("restore", file, env=settings).stderr
    assert 10 <= empty.results.count(cup) < 40
    assert not empty.leases.held()

    with started_hall(tmp_path, empty.url) as restored:
        assert outcome(restored, cup) == outcome(source, cup)
    worker.terminate()

    (earlier := tmp_path / "notes.txt").write_text("mine")
    assert "is no backup" in run_cli("backup", earlier, env=settings, status=2).stderr
    assert earlier.read_text() == "mine"
    run_cli("backup", file, env=settings)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not list(tmp_path.glob(".partial-*"))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda found: found[0].update(hall_format=3), "holds a hall of format 3"),
        (lambda found: found.pop(), "cut short"),
        (lambda found: found.pop(0), "damaged"),
        (lambda found: found.append(found[1]), "damaged"),
        (lambda found: found[1].update(key="celery"), "damaged"),
        (lambda found: found[1].update(items=[]), "damaged"),
        (lambda found: found[-2].update(name="../beside"), "damaged"),
        (lambda found: found[-2].update(shelf=".."), "damaged"),
    ],
)
def test_a_backup_with_frames_that_we_never_write_is_refused(edit, cause):
    with pytest.raises(InputError, match=cause):
        copying.check_backup(io.BytesIO(reframed(edit)), "hall.backup")


def test_a_cut_or_a_changed_bit_anywhere_is_noticed():
    whole, chance = STORED_HALL.read_bytes(), random.Random(7)
    # The fields of gzip's header, such as its time, mean nothing to us.
    first = len(frames.MAGIC) + 2 + 10
    for place in (0, 5, *chance.sample(range(first, len(whole)), 60), len(whole) - 1):
        changed = bytearray(whole)
        changed[place] ^= 1 << chance.randrange(8)
        for bad in (whole[:place], changed):
            with pytest.raises(InputError, match="Nothing was changed"):
                copying.check_backup(io.BytesIO(bad), "hall.backup")


def test_refusals_leave_a_local_hall_untouched(tmp_path):
    whole = STORED_HALL.read_bytes()
    (short := tmp_path / "short").write_bytes(whole[:-3])
    (newer := tmp_path / "newer").write_bytes(whole.replace(b"backup 1", b"backup 2", 1))
    (later := tmp_path / "later").mkdir()
    (later / "format").write_text("2\n")
    data, out = tmp_path / "data", tmp_path / "out"
    cases = [
        (("restore", short, "--data", data), "cut short"),
        (("restore", newer, "--data", data), "Upgrade Turnhall"),
        (("restore", STORED_HALL, "--data", later), "has format 2"),
        (("backup", out, "--data", later), "has format 2"),
        (("backup", out, "--data", data), "holds no hall"),
    ]
    with ThreadPoolExecutor(3) as pool:
        said = pool.map(lambda case: run_cli(*case[0], status=2).stderr, cases)
    for (_, cause), message in zip(cases, said, strict=True):
        assert cause in message
    assert {path.name for path in tmp_path.rglob("*")} == {"short", "newer", "later", "format"}


def restore_stored(store):
    with STORED_HALL.open("rb") as file:
        copying.restore(store, file, "hall.backup")


def test_only_an_empty_hall_of_our_format_is_restored_into(empty):
    client = empty.connection.redis
    client.set("th:format", 3)
    for attempt in (restore_stored, lambda store: copying.back_up(store, io.BytesIO())):
        with pytest.raises(InputError, match="has format 3"):
            attempt(empty)
    assert contents(empty) == {b"th:format": b"3"}

    client.set("th:format", 1)
    with client.pubsub() as as_a_coordinator:
        as_a_coordinator.subscribe("th:signal:work")
        as_a_coordinator.get_message(timeout=60)
        with pytest.raises(InputError, match="servers are running"):
            restore_stored(empty)
    restore_stored(empty)
    restored = contents(empty)
    with pytest.raises(InputError, match="it has users"):
        restore_stored(empty)
    assert contents(empty) == restored


def test_a_restore_that_fails_keeps_servers_out_and_can_be_repeated(empty, monkeypatch):
    write = KeyWriter.write

    def fill_redis_midway(writer, piece):
        if piece.key.endswith(":results"):
            empty.connection.redis.config_set("maxmemory", 1)
        write(writer, piece)

    with monkeypatch.context() as patch:
        patch.setattr(KeyWriter, "write", fill_redis_midway)
        with pytest.raises(Unreachable, match=r"out of memory.*run it again"):
            restore_stored(empty)
    with pytest.raises(InputError, match="restore of this hall has not finished"):
        empty.connection.await_ready(0)
    empty.connection.redis.config_set("maxmemory", 0)
    restore_stored(empty)
    empty.connection.await_ready(0)
    repeated = items_in(empty)
    empty.connection.redis.flushdb()
    restore_stored(empty)
    assert repeated == items_in(empty)


def test_a_full_redis_can_be_backed_up(empty, paged):
    restore_stored(empty)
    with_room = items_in(empty)
    empty.connection.redis.delete("th:journal")
    empty.connection.redis.config_set("maxmemory", 1)
    assert items_in(empty) == with_room
    assert with_room.keys() >= {k for k in items_in_file(STORED_HALL.open("rb")) if "th:t:" in k}


def items_in(store):
    copying.back_up(store, file := io.BytesIO())
    return items_in_file(file)


def items_in_file(file):
    found = defaultdict(list)
    with file:
        for frame in frames.read_frames(file, "hall.backup"):
            # Places in the line for slots go by Redis's clock.
            if isinstance(frame, snapshot.KeyPiece) and not frame.key.startswith("th:waiting:"):
                found[frame.key] += frame.items
            elif isinstance(frame, frames.FilePiece):
                found[frame.shelf, frame.name].append(frame.data)
    return {key: sorted(items) for key, items in found.items()}
