"""A contest, with its teams' accounts and bots, goes through a backup."""

import io

import pytest

from tests.ageing.roles import Roles
from tests.contests.course import FIRST
from tests.support.backups import contents, copy
from turnhall.errors import InputError
from turnhall_services.backup import copying
from turnhall_services.store import keys
from turnhall_services.store.files import Shelf


def test_it_is_restored_whole(hall, course, shared_redis, tmp_path):
    contest = course("red", "blue")
    version = contest.send("red", FIRST)
    with shared_redis.database() as url:
        restored = Roles(url, tmp_path / "restored").store
        copy(hall.store, restored)
        for key in (keys.contest(contest.name), keys.CONTESTS, keys.USERS, keys.TOKENS, keys.LINKS):
            assert contents(restored, key) == contents(hall.store, key) != {}
        [bundle] = restored.bots.versions(version.reference.partition("@")[0])
        assert restored.files.read(Shelf.BUNDLES, bundle.content_hash)


def test_its_word_list_is_needed_before_any_game(shared_redis, tmp_path):
    with shared_redis.database() as url:
        store, name = Roles(url, tmp_path).store, f"rulesets/{'a' * 64}"
        store.storage.spare([name])
        assert not copying.back_up(store, io.BytesIO()).losses
        store.connection.redis.sadd(keys.file(name, "holders"), "course:")
        with pytest.raises(InputError, match=r"is missing \(the ruleset of course\)"):
            copying.back_up(store, io.BytesIO())
