"""Deleted and private versions. The test does the worker's part."""

import pytest

from tests.organizers.files import read_until, start_cli
from tests.sharing.people import Slot
from tests.submitting.authors import BEHAVES
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import kill_tree


@pytest.fixture
def hall(tmp_path, shared_redis):
    with assembled_hall(tmp_path, shared_redis, workers=0) as running:
        yield running


def test_a_version_and_then_the_whole_bot_are_deleted(hall, author, rival):
    bot = f"{author.name}/mine"
    for source in (BEHAVES, BEHAVES + "# better\n"):
        author.upload("mine.py", source)
        Slot(hall).check()
    cup = hall.create([bot, "house:random"])
    assert "which is not over" in author.cli("bot", "delete", "mine", status=2).stderr
    hall.change(cup, "cancel")
    assert "only its owner" in rival.cli("bot", "delete", bot, status=2).stderr

    first = author.json("bot", "delete", "mine@2")
    assert first["versions"] == [f"{bot}@2"] and first["freed_bytes"] and first["stored_bytes"]
    assert [v["state"] for v in author.json("bot", "list", bot)["bots"]] == ["deleted", "passed"]
    assert "was deleted" in author.cli("bot", "download", "mine@2", status=2).stderr
    assert author.json("bot", "download", "mine")["reference"] == f"{bot}@1"
    said = author.cli("bot", "delete", "mine").stdout
    assert f"Deleted {bot}@1, which frees" in said and f"{author.name} now stores 0 bytes" in said
    assert "deleted already" in author.cli("bot", "delete", "mine").stdout


def test_a_private_version_is_marked_and_once_deleted_is_not_unchecked(author, rival):
    bot = author.upload("mine.py", BEHAVES, unchecked=True)
    assert "unchecked, private" in author.cli("bot", "list").stdout
    assert [version["private"] for version in author.json("bot", "list")["bots"]] == [True]
    assert rival.json("bot", "list") == {"bots": []}
    author.cli("bot", "delete", bot)
    assert [version["state"] for version in author.json("bot", "list", bot)["bots"]] == ["deleted"]


def test_submit_fails_if_its_version_is_deleted_before_the_check(hall, author):
    with start_cli(hall, "bot", "submit", author.write("mine.py", BEHAVES)) as submitting:
        try:
            read_until(submitting.stderr, "Waiting for its check")
            hall.cli("bot", "delete", "mine")
            assert submitting.wait(60) == 1
            assert "admin/mine@1 was deleted" in submitting.stderr.read()
        finally:
            kill_tree(submitting)
