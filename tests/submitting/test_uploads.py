"""Archives sent as they are over gRPC, to a hall with small limits and no worker."""

import io
import random
import stat
import zipfile

import pytest

from tests.submitting.authors import BEHAVES, Author
from tests.support.hall import running_hall
from turnhall.client import Refused
from turnhall.client.transfers import submit_bot
from turnhall.runtime.limits import KB, MB
from turnhall.v1 import bots_pb2

LIMITS = {
    "UPLOAD_MB": 1,
    "UNPACKED_MB": 2,
    "AUTHOR_STORAGE_MB": 1,
    "AUTHOR_VERSIONS": 3,
    "SUBMISSIONS_PER_MINUTE": 6,
}


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    (folder / "tmp").mkdir()
    settings = {f"TURNHALL_LIMIT_{name}": str(value) for name, value in LIMITS.items()}
    with running_hall(folder, workers=0, TMPDIR=str(folder / "tmp"), **settings) as running:
        yield running


@pytest.fixture
def uploader(strict, tmp_path):
    return Author(strict, tmp_path)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def send(author, files, name="mine.zip"):
    return submit_bot(author.client, author.write(name, zipped(files)), name)


def stored(hall):
    return {path for folder in ("files", "tmp") for path in (hall.folder / folder).rglob("*")}


@pytest.mark.parametrize(
    "extra, message",
    [
        ({"weights": noise(MB + KB)}, "limit of 1 MB"),
        ({"zeros": bytes(2 * MB + 1)}, "unpacks to more than the limit of 2 MB"),
        ({"../outside.py": ""}, '".."'),
        ({"/absolute.py": ""}, "absolute path"),
        ({"C:\\absolute.py": ""}, "absolute path"),
        ({link("other.py"): "bot.py"}, "is a link"),
    ],
    ids=["large", "unpacks large", "parent", "absolute", "drive", "link"],
)
def test_a_refused_upload_leaves_nothing_stored(strict, uploader, extra, message):
    before = stored(strict)
    with pytest.raises(Refused, match=message):
        send(uploader, {"bot.py": BEHAVES} | extra)
    assert stored(strict) == before
    assert not uploader.client.bots.ListBots(bots_pb2.ListBotsRequest(owner=uploader.name)).bots
    assert send(uploader, {"bot.py": f"{BEHAVES}# {uploader.name}"}).version == 1
    assert stored(strict) > before


@pytest.mark.usefixtures("sandboxed")
@pytest.mark.parametrize("separator", ["/", "\\"], ids=["finder", "windows"])
def test_a_zip_from_a_desktop_passes_the_check(author, separator):
    files = {
        "Мой бот/bot.toml": '\ufeffgames = ["dots"]\r\nrun = "./start.sh"\r\n',
        "Мой бот/start.sh": "#!/bin/sh\r\nexec python src/play.py\r\n",
        "Мой бот/src/play.py": BEHAVES.replace("\n", "\r\n"),
        "Мой бот/.DS_Store": "\0",
        "__MACOSX/Мой бот/._start.sh": "\0",
    }
    version = send(author, {name.replace("/", separator): text for name, text in files.items()})
    assert author.passed(version.reference).name == "Мой бот"


def test_an_author_has_a_quota_of_bytes_and_of_versions(uploader):
    send(uploader, {"bot.py": BEHAVES, "weights": noise(600 * KB)})
    with pytest.raises(Refused, match="may store 1 MB"):
        send(uploader, {"bot.py": BEHAVES, "weights": noise(600 * KB, seed=2)})
    assert [send(uploader, {"bot.py": BEHAVES + "#" * n}).version for n in (1, 2)] == [2, 3]
    with pytest.raises(Refused, match="may have 3 versions"):
        send(uploader, {"bot.py": BEHAVES + "###"})


def test_submissions_are_limited_for_each_author(strict, uploader, tmp_path):
    for _ in range(LIMITS["SUBMISSIONS_PER_MINUTE"]):
        send(uploader, {"bot.py": BEHAVES})
    refused = uploader.cli("bot", "submit", "mine.zip", status=2)
    assert "the limit is 6 submissions a minute" in refused.stderr
    assert send(Author(strict, tmp_path), {"bot.py": BEHAVES}).version == 1


def test_submit_says_when_no_worker_is_there(uploader):
    uploader.write("mine.py", BEHAVES)
    assert uploader.json("bot", "submit", "mine.py", "--no-wait")["state"] == "checking"
    done = uploader.cli("bot", "submit", "mine.py", "--patience", "0", status=3)
    assert "no worker" in done.stderr
    assert f"bot list {uploader.name}/mine@1" in done.stderr
