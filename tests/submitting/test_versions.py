"""Submitting, listing and downloading."""

import io
import shutil
import zipfile

import pytest

from tests.submitting.authors import BEHAVES, Author
from turnhall.client import Refused
from turnhall.v1 import files_pb2

pytestmark = pytest.mark.usefixtures("sandboxed")

USES_LIBRARIES = """
import numpy
import brought
from turnhall.sdk import run

def choose(turn):
    print("sum", numpy.arange(brought.COUNT).sum())
    return turn.legal_moves()[0]

run(choose)
"""


def test_versions_are_numbered_and_never_change(author):
    bot = f"{author.name}/deep"
    author.write("mine.py", BEHAVES)
    assert f"{bot}@1 passes" in author.cli("bot", "submit", "mine.py", "--name", "deep").stdout
    assert "no new version" in author.cli("bot", "submit", "mine.py", "--name", "deep").stderr
    author.write("mine.py", BEHAVES + "# better\n")
    second = author.json("bot", "submit", "mine.py", "--name", "deep")
    assert (second["reference"], second["state"]) == (f"{bot}@2", "passed")

    versions = author.json("bot", "list", bot)["bots"]
    assert [version["version"] for version in versions] == [2, 1]
    assert versions[0]["hash"] != versions[1]["hash"]
    newest = author.json("bot", "list", author.name)["bots"]
    assert [version["reference"] for version in newest] == [f"{bot}@2"]
    assert f"{bot}@2" in author.hall.cli("bot", "list", token="").stdout

    author.cli("bot", "download", "deep@1")
    assert (author.folder / "deep-v1/mine.py").read_text() == BEHAVES
    assert "left alone" in author.cli("bot", "download", "deep@1", status=2).stderr


def test_a_failed_build_shows_the_compilers_words_and_cannot_play(author, hall, lacking):
    if not shutil.which("cc"):
        lacking("cc is not installed")
    author.write("broken.c", "int main() { return undeclared_thing; }")
    assert "undeclared_thing" in author.cli("bot", "submit", "broken.c", status=1).stdout
    with pytest.raises(Refused, match="failed its check"):
        hall.create([f"{author.name}/broken", "house:random"])


def test_only_the_owner_and_organizers_see_source_checks_and_logs(hall, author, rival, tmp_path):
    bot = author.upload("secret.py", BEHAVES)
    bundle_hash = author.passed(bot).bundle_hash
    hall.finish(cup := hall.create([bot, "house:random"]))
    match = hall.exported(cup)[0].summary.id
    organizer = Author(hall, tmp_path, "organizer")
    organizer.cli("bot", "download", bot, "--out", "copy.zip")
    assert zipfile.ZipFile(tmp_path / "copy.zip").read("secret.py").decode() == BEHAVES
    assert [log.player.bot for log in author.logs(match)] == [bot]
    assert bot in [log.player.bot for log in organizer.logs(match)]

    for command in (("download", bot), ("logs", match)):
        assert "only its owner" in rival.cli("bot", *command, status=2).stderr
    [shown] = rival.versions(bot)
    assert (shown.bundle_hash, shown.check_output) == ("", "")
    for asked, reason in (({"bot": bot}, "NOT_ALLOWED"), ({"hash": bundle_hash}, "NOT_FOUND")):
        with pytest.raises(Refused) as refusal:
            list(rival.client.files.DownloadFile(files_pb2.DownloadFileRequest(**asked)))
        assert refusal.value.reason == reason


def test_a_python_bot_has_numpy_the_sdk_and_its_own_wheel(hall, author):
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        archive.writestr("brought.py", "COUNT = 5")
    files = {
        "bot.py": "# turnhall: games = dots" + USES_LIBRARIES,
        "wheels/brought-1.0-py3-none-any.whl": wheel.getvalue(),
    }
    author.passed(bot := author.upload("learned", files))
    hall.finish(cup := hall.create([bot, "house:random"]))
    [log] = author.logs(hall.exported(cup)[0].summary.id)
    assert (log.forfeit, set(log.log.splitlines())) == ("", {"sum 10"})
