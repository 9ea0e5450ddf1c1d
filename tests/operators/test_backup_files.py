"""A backup holds every file that its keys name, or it replaces nothing."""

import io
import os
import random
import zipfile
from pathlib import Path

import pytest

from tests.ageing.roles import ADMIN, Roles
from tests.jury.court import Court
from tests.operators.playing import OWN_RULES, OWN_WORDS
from tests.support.backups import STORED_HALL, around_cuts, copy, reframed
from tests.support.processes import run_cli
from turnhall.client.protos import ruleset_message
from turnhall.errors import InputError, Unreachable
from turnhall.games.rulesets import load_ruleset
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall_services.backup import copying
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.rpc.quota import keep_ruleset_file
from turnhall_services.store import Store
from turnhall_services.store.documents import User
from turnhall_services.store.files import DataLoss, Shelf

DAY_MS = 24 * 3600 * 1000


def fill(roles, folder):
    """A bot in several pieces, a word list, archived games and a log. Return the tournament."""
    (folder / "small.toml").write_text(OWN_RULES)
    (folder / "small.txt").write_text("\n".join(OWN_WORDS.split()))
    ruleset = load_ruleset("small.toml", {}, folder)
    for file_hash, path in ruleset.files().items():
        keep_ruleset_file(roles.store, ADMIN, file_hash, path)
    request = referee_pb2.CreateMatchRequest(ruleset=ruleset_message(ruleset), seats=[{}, {}])
    roles.referee.CreateMatch(request, None)
    cup = roles.create(format="round-robin")
    roles.play(forfeits={0})
    roles.change(cup, "archive")
    with zipfile.ZipFile(upload := folder / "bot.zip", "w") as archive:
        archive.writestr("main.py", "print('ready')")
        archive.writestr("weights.bin", random.Random(1).randbytes(300_000))
    roles.store.accounts.add([User(ADMIN.name, ADMIN.role, 1)])
    roles.bots._accept(bots_pb2.SubmitBotRequest(file_name="bot.zip"), upload, ADMIN)
    return cup


@pytest.fixture
def roles(tmp_path, shared_redis):
    with shared_redis.database() as url:
        yield Roles(url, tmp_path / "files")


@pytest.fixture
def empty(tmp_path, shared_redis):
    with shared_redis.database() as url:
        yield Roles(url, tmp_path / "restored")


def settings(roles):
    return {"TURNHALL_REDIS_URL": roles.redis_url, "TURNHALL_FILES": str(roles.folder)}


def needed_files(roles):
    found = (path for path in roles.folder.rglob("*") if path.is_file())
    return {str(path.relative_to(roles.folder)): path for path in found if "logs" not in path.parts}


@pytest.mark.parametrize("hall", ["new", "format-1/hall", "format-1/busy", "release-1/hall"])
def test_every_file_that_is_lost_or_damaged_is_named(roles, tmp_path, hall):
    if hall == "new":
        fill(roles, tmp_path)
        assert len(needed_files(roles)) >= 5
    else:
        with (STORED_HALL.parents[1] / f"{hall}.backup").open("rb") as file:
            assert not copying.check_backup(file, hall).losses
            copying.restore(roles.store, file, hall)
        # So that the files that release 1 kept for nothing have gone.
        roles.clock.ms += DAY_MS
        roles.store.storage.collect()
    assert needed_files(roles) and not copying.back_up(roles.store, io.BytesIO()).losses
    for name, path in needed_files(roles).items():
        whole = path.read_bytes()
        path.write_bytes(whole[:-1])
        with pytest.raises(InputError, match=f"{name} is damaged"):
            copying.back_up(roles.store, io.BytesIO())
        path.unlink()
        with pytest.raises(InputError, match=f"{name} is missing"):
            copying.back_up(roles.store, io.BytesIO())
        path.write_bytes(whole)


def test_what_release_1_archived_is_needed_after_it_is_archived_again(roles):
    with STORED_HALL.open("rb") as file:
        copying.restore(roles.store, file, "hall.backup")
    [old] = roles.folder.glob("archives/*/0")
    roles.clock.ms += 30 * DAY_MS
    roles.archiver.archive_old()
    assert len(list(old.parent.iterdir())) > 1
    old.unlink()
    with pytest.raises(InputError, match=f"lacks 1 file.*\n.*{old.parent.name}/0 is missing"):
        copying.back_up(roles.store, io.BytesIO())


def test_what_release_1_archived_is_needed_after_a_game_is_played_again(tmp_path, shared_redis):
    with shared_redis.database() as url, STORED_HALL.open("rb") as file:
        court = Court(url, tmp_path)
        copying.restore(court.store, file, "hall.backup")
        [old] = tmp_path.glob("archives/*/0")
        court.correct(old.parent.name, replay={"games": [0]})
        assert not copying.back_up(court.store, io.BytesIO()).losses
        old.unlink()
        with pytest.raises(InputError, match=f"{old.parent.name}/0 is missing"):
            copying.back_up(court.store, io.BytesIO())


def test_files_that_nothing_needs_may_be_gone(roles, tmp_path):
    fill(roles, tmp_path)
    [bot] = roles.redis.zrange("th:bots", 0, -1)
    roles.remote_bot("far")
    roles.bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=bot), None)
    roles.clock.ms += DAY_MS
    tidy(roles.store, roles.schedules)
    roles.store.files.expire_logs(-1)
    assert not [*roles.folder.glob("bundles/*"), *roles.folder.glob("logs/*")]
    assert not copying.back_up(roles.store, io.BytesIO()).losses


def test_a_lost_file_has_to_be_named_to_make_a_backup_without_it(roles, empty, tmp_path):
    cup, file = fill(roles, tmp_path), tmp_path / "hall.backup"
    run_cli("backup", file, env=settings(roles))
    good = file.read_bytes()
    lost = [next(roles.folder.glob(pattern)) for pattern in ("rulesets/*", f"archives/{cup}/*")]
    for path in lost:
        path.unlink()
    word_list, allowed = f"rulesets/{lost[0].name}", ("--allow-missing", f"archives/{cup}")
    said = run_cli("backup", file, *allowed, env=settings(roles), status=2).stderr
    assert f"{word_list} is missing (the ruleset small)" in said and cup not in said
    assert file.read_bytes() == good and not list(tmp_path.glob(".partial-*"))

    made = run_cli("backup", file, *allowed, "--allow-missing", word_list, env=settings(roles))
    for done in (made, run_cli("restore", file, env=settings(empty))):
        assert all(path.name in done.stderr for path in lost)
    restored = empty.another()
    for _ in range(2):
        with pytest.raises(DataLoss, match="missing"):
            restored.exported(cup)


def test_a_backup_of_release_1_that_lacks_a_file_is_restored_only_by_naming_it(empty, tmp_path):
    def drop_archives(found):
        found[:] = [frame for frame in found if frame.get("shelf") != "archives"]

    (file := tmp_path / "hall.backup").write_bytes(reframed(drop_archives))
    said = run_cli("restore", file, env=settings(empty), status=2).stderr
    assert "/0 is missing (games of the tournament" in said and not empty.redis.exists("th:users")
    run_cli("restore", file, "--allow-missing", "archives", env=settings(empty))
    assert empty.redis.exists("th:users")


def test_a_tournament_that_is_deleted_meanwhile_is_no_loss(roles, empty, tmp_path, monkeypatch):
    cup, names = fill(roles, tmp_path), roles.store.files.names

    def deleting(*place):
        if event := roles.store.tournaments.event(cup):
            roles.store.tournaments.delete(event)
            roles.store.files.remove(Shelf.ARCHIVES, cup)
        return names(*place)

    cuts = around_cuts(monkeypatch, roles.store)
    monkeypatch.setattr(roles.store.files, "names", deleting)
    copy(roles.store, empty.store)
    assert len(cuts) == 2 and not empty.store.tournaments.event(cup)


def test_a_folder_that_cannot_be_listed_fails_the_backup(roles, tmp_path, monkeypatch):
    fill(roles, tmp_path)
    [day], scandir = roles.folder.glob("logs/*"), os.scandir

    # Root may read any folder, so its mode wouldn't do.
    def denying(path):
        if Path(path) == day:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch, pytest.raises(Unreachable, match="Permission denied"):
        patch.setattr(os, "scandir", denying)
        copying.back_up(roles.store, io.BytesIO())


def test_a_shelf_that_is_a_link_to_another_disk_is_backed_up(roles, empty, tmp_path):
    cup = fill(roles, tmp_path)
    (roles.folder / "archives" / cup).rename(tmp_path / "disk")
    (roles.folder / "archives" / cup).symlink_to(tmp_path / "disk")
    copy(roles.store, empty.store)
    assert empty.another().everything(cup) == roles.everything(cup)


def test_on_s3_a_failed_listing_or_a_wrong_prefix_is_no_backup(s3, shared_redis, empty, tmp_path):
    with shared_redis.database() as url:
        roles = Roles(url, s3.url("backed-up"))
        cup = fill(roles, tmp_path)
        with (
            s3.fault("503", lambda request: f"prefix=backed-up/archives/{cup}" in request.path),
            pytest.raises(Unreachable, match="can't be listed"),
        ):
            copying.back_up(roles.store, io.BytesIO())
        with pytest.raises(InputError, match=r"(?s)backed-op lacks.*Check TURNHALL_FILES"):
            copying.back_up(Store(url, s3.url("backed-op")), io.BytesIO())
        empty.folder = s3.url("restored")
        copy(roles.store, empty.another().store)
        assert empty.another().everything(cup) == roles.everything(cup)


def test_an_empty_hall_replaces_no_backup_of_a_full_one(empty, tmp_path):
    (file := tmp_path / "hall.backup").write_bytes(STORED_HALL.read_bytes())
    assert "this hall is empty" in run_cli("backup", file, env=settings(empty), status=2).stderr
    assert file.read_bytes() == STORED_HALL.read_bytes()


def test_a_data_folder_remembers_that_its_redis_and_files_are_elsewhere(empty, tmp_path):
    data, file = ("--data", tmp_path / "data"), tmp_path / "hall.backup"
    run_cli("user", "add", "anna", *data, env=settings(empty))
    assert (
        empty.redis_url.split(":")[2].partition("@")[0] not in (data[1] / "elsewhere").read_text()
    )
    for setting in settings(empty):
        others = {name: value for name, value in settings(empty).items() if name != setting}
        assert (
            f"{setting} is not set" in run_cli("backup", file, *data, env=others, status=2).stderr
        )
    assert "TURNHALL_REDIS_URL is not set" in run_cli("user", "list", *data).stderr
    assert not file.exists()
    run_cli("backup", file, *data, env=settings(empty))
