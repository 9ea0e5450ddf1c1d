"""Finding a program, and fetching one from a conda channel that the test makes."""

import hashlib
import io
import json
import logging
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from turnhall.errors import Unreachable
from turnhall.runtime import programs


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TURNHALL_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.delenv("TURNHALL_NO_FETCH", raising=False)


@pytest.fixture
def channel(tmp_path):
    index = {"name": "toolbox", "version": "1", "build": "0", "build_number": 0, "depends": []}
    index["subdir"] = "noarch"
    files = {"info/index.json": json.dumps(index), "info/files": "bin/tool\n", "bin/tool": "hello"}
    package = tmp_path / "channel" / "noarch" / "toolbox-1-0.tar.bz2"
    package.parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    index["sha256"] = hashlib.sha256(package.read_bytes()).hexdigest()
    package.with_name("repodata.json").write_text(json.dumps({"packages": {package.name: index}}))


def test_any_of_the_names_on_path_will_do(tmp_path):
    (tmp_path / "other-tool").touch(0o755)
    assert programs.find_program(("tool", "other-tool"), "toolbox") == tmp_path / "other-tool"


def test_with_fetching_off_the_message_says_what_to_install(monkeypatch, channel):
    monkeypatch.setenv("TURNHALL_NO_FETCH", "1")
    with pytest.raises(Unreachable, match=r"tool is not on PATH.*Install toolbox"):
        programs.find_program(("tool",), "toolbox")


def test_two_at_once_fetch_once_and_say_so(channel, caplog, monkeypatch):
    with caplog.at_level(logging.INFO, "turnhall.notices"), ThreadPoolExecutor(2) as both:
        found = list(both.map(programs.find_program, [("tool",)] * 2, ["toolbox"] * 2))
    assert [path.read_text() for path in found] == ["hello"] * 2
    assert ["fetching" in message for message in caplog.messages] == [True]
    monkeypatch.setenv("TURNHALL_NO_FETCH", "1")
    assert programs.find_program(("tool",), "toolbox") == found[0]


def test_an_interrupted_fetch_is_done_again(channel, tmp_path):
    half = tmp_path / "cache" / "programs" / "toolbox" / "bin" / "tool"
    half.parent.mkdir(parents=True)
    half.write_text("hel")
    assert programs.find_program(("tool",), "toolbox").read_text() == "hello"


def test_a_failed_fetch_is_one_clear_error():
    with pytest.raises(Unreachable, match=r"fetching it from .* failed .*Install toolbox") as error:
        programs.find_program(("tool",), "toolbox")
    assert "Traceback" not in str(error.value)
