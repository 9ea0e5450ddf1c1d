"""A file store that hangs, fails or refuses, and logs of any size."""

import contextlib
import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.ageing.roles import Roles
from tests.operators.playing import TALKING_BOT, finished, small_cup, submit_passing
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for
from turnhall.client.transfers import submit_bot
from turnhall.errors import Unreachable
from turnhall.runtime.limits import MB
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.store import keys
from turnhall_services.store.file_calls import MAX_CALLS, FileStoreOutage
from turnhall_services.store.files import DataLoss, Files, Shelf

LIMIT = "TURNHALL_LIMIT_FILE_STORE_SECONDS"
HASH = hashlib.sha256(b"words").hexdigest()
USES = [
    Files.check,
    Files.check_readable,
    lambda files: files.exists(Shelf.RULESETS, HASH),
    lambda files: files.read(Shelf.RULESETS, HASH),
    lambda files: files.local_copy(Shelf.RULESETS, HASH),
    lambda files: files.write(Shelf.BUNDLES, "a", b"a"),
    lambda files: files.write_log(b"a", "bot"),
    lambda files: files.remove(Shelf.BUNDLES, "a"),
    lambda files: list(files.names(Shelf.LOGS)),
    lambda files: files.expire_logs(30),
    lambda files: files.remove_logs({"bot"}),
]


@contextlib.contextmanager
def impatient(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv(LIMIT, "1")
        yield


@pytest.mark.parametrize("fault", ["hang", "503", "drop"])
def test_no_use_outlasts_a_fault_or_takes_it_for_a_missing_file(s3, monkeypatch, tmp_path, fault):
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path))
    (files := Files(s3.url("faults"))).write(Shelf.RULESETS, HASH, b"words")
    limit = impatient(monkeypatch) if fault == "hang" else contextlib.nullcontext()
    with limit, s3.fault(fault), ThreadPoolExecutor(len(USES)) as pool:
        errors = [each.exception() for each in [pool.submit(use, files) for use in USES]]
    assert all(isinstance(error, FileStoreOutage) for error in errors), errors
    wait_for(lambda: not files.why_unwritable(), "the store's return")
    assert files.local_copy(Shelf.RULESETS, HASH).read_bytes() == b"words"


def test_a_folder_that_hangs_holds_only_so_many_threads(tmp_path, monkeypatch):
    files, mount = Files(str(tmp_path)), threading.Event()
    monkeypatch.setattr(files._system, "info", lambda _: mount.wait())
    monkeypatch.setenv(LIMIT, "1000")
    with ThreadPoolExecutor(3 * MAX_CALLS) as pool:
        calls = [pool.submit(files.exists, Shelf.LOGS, "a") for _ in range(3 * MAX_CALLS)]
        ended = as_completed(calls, timeout=60)
        try:
            refused = [next(ended).exception() for _ in range(2 * MAX_CALLS)]
        finally:
            mount.set()
        assert all(isinstance(error, FileStoreOutage) for error in refused)
        assert [call.result() for call in ended] == [True] * MAX_CALLS


def test_after_a_timeout_nothing_more_is_sent_until_the_store_answers(s3, monkeypatch):
    (files := Files(s3.url("silent"))).check()
    with impatient(monkeypatch), s3.fault("hang") as hung:
        for name in ("first", "second"):
            with pytest.raises(FileStoreOutage, match="doesn't answer"):
                files.read(Shelf.LOGS, name)
        assert not any("second" in request.path for request in hung)


@pytest.mark.slow
def test_a_hall_outlives_a_hung_store_and_plays_what_needs_no_file(
    s3, shared_redis, tmp_path, monkeypatch
):
    files = {"TURNHALL_FILES": s3.url("hung")}
    with assembled_hall(tmp_path, shared_redis, workers=1, **files) as hall:
        submit_passing(hall, tmp_path, anna := hall.add_user("anna"), "talker")
        with impatient(monkeypatch), s3.fault("hang"):
            cup = small_cup(hall, 2, bots=("anna/talker", "house:random"))
            # More than a server has threads.
            request = pb.WatchTournamentRequest(tournament_id=cup)
            watches = [hall.client().tournaments.WatchTournament(request) for _ in range(40)]
            for watch in watches:
                next(update for update in watch if "file store" in update.holdup)
                watch.cancel()
            with pytest.raises(Unreachable, match="doesn't answer"):
                submit_bot(hall.client(anna), tmp_path / "talker.py", "other.py")
            assert finished(hall, small_cup(hall, 2)).tournament.games == 2
        assert not any(row.forfeits for row in finished(hall, cup).standings.rows)


def test_a_tournament_that_needs_a_file_holds_up_no_other(shared_redis, tmp_path, monkeypatch):
    with shared_redis.database() as url:
        roles = Roles(url, tmp_path)
        ladder = roles.create()
        roles.play(4)
        roles.change(ladder, "archive")
        roles = roles.recomputing()
        with monkeypatch.context() as patch:
            patch.setattr(roles.store.files._system, "info", lambda _: os.read(-1, 1))
            roles.director.advance(ladder)
        assert len(roles.play(20)) == 20


def test_a_deletion_that_may_yet_happen_keeps_uploads_away(s3, shared_redis, monkeypatch):
    with shared_redis.database() as url:
        roles, name = Roles(url, s3.url("deleting")), f"rulesets/{HASH}"
        roles.store.storage.keep(name, b"words")
        roles.redis.zadd(keys.FILES, {name: 0})
        with s3.fault("drop", lambda r: r.method == "POST"), pytest.raises(FileStoreOutage):
            roles.store.storage.collect()
        with impatient(monkeypatch), pytest.raises(FileStoreOutage):
            roles.store.storage.has(name)
        assert roles.redis.ttl(keys.file(name, "lock")) > 0


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("AWS_SECRET_ACCESS_KEY", "refuses the secret key"),
        ("AWS_ACCESS_KEY_ID", "doesn't know the access key"),
        ("", "there is no such bucket"),
    ],
)
def test_a_refusal_names_the_setting_at_fault(s3, monkeypatch, setting, cause):
    if setting:
        monkeypatch.setenv(setting, "dummy-mistyped")
    files = Files(s3.url("hall") if setting else "s3://other-bucket/hall")
    for use in (Files.check, lambda files: files.write_log(b"a", "bot")):
        with pytest.raises(Unreachable, match=cause):
            use(files)


def test_a_log_is_one_request(s3):
    files, before = Files(s3.url("one-request")), len(s3.requests)
    name = files.write_log(b"hello", "bot")
    assert [r.method for r in s3.requests[before:] if "one-request" in r.path] == ["PUT"]
    assert files.read(Shelf.LOGS, name) == b"hello"


def test_a_missing_or_damaged_file_is_never_empty_and_never_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))
    files = Files(str(tmp_path / "files"))
    with pytest.raises(FileNotFoundError):
        next(files.pieces(Shelf.RULESETS, HASH, MB))
    with pytest.raises(FileNotFoundError):
        files.local_copy(Shelf.RULESETS, HASH)
    files.write(Shelf.RULESETS, HASH, b"")
    with pytest.raises(DataLoss, match="damaged"):
        files.local_copy(Shelf.RULESETS, HASH)
    files.write(Shelf.RULESETS, HASH, b"words")
    assert files.local_copy(Shelf.RULESETS, HASH).read_bytes() == b"words"


def test_logs_that_no_request_could_hold_are_kept_whole(shared_redis, tmp_path, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_BOT_LOG_KB", "10000")
    lines = "".join(f"{number:0999}\n" for number in range(9000))
    source = TALKING_BOT.replace(
        '        print("ready"',
        '        sys.stderr.write("".join(f"{n:0999}\\n" for n in range(9000)))\n'
        '        print("ready"',
    )
    with assembled_hall(tmp_path, shared_redis, workers=1) as hall:
        (path := tmp_path / "loud.py").write_text(source)
        bot = submit_bot(hall.client(), path, path.name, unchecked=True).reference
        cup = finished(hall, small_cup(hall, 2, bots=(bot, "house:random"))).tournament.id
        logs = hall.client().bots.GetLogs(bots_pb2.GetLogsRequest(match_id=f"{cup}-0")).logs
        is_whole = next(each.log for each in logs if each.player.name == "loud").startswith(lines)
        assert is_whole
