"""What earlier versions stored and exported still opens. tests/fixtures/make.py made it."""

import contextlib
import gzip
import json
import lzma
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.operators.playing import outcome
from tests.support.hall import Hall
from tests.support.processes import run_cli
from turnhall.cli.common.halls import local_hall
from turnhall.local.control import HallRequest
from turnhall.v1 import accounts_pb2, bots_pb2

ROOT = Path(__file__).parents[2]
FORMATS = sorted(ROOT.glob("tests/fixtures/format-*"))

each_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def expected_of(folder):
    return json.loads((folder / "expected.json").read_bytes())


@contextlib.contextmanager
def opened(data, monkeypatch, *, workers):
    """The local hall, with the shortcuts of `Hall`."""
    monkeypatch.setenv("TURNHALL_NO_PIN", "1")
    # The stored logs are older by now than any hall keeps them.
    monkeypatch.setenv("TURNHALL_LIMIT_LOG_DAYS", "36500")
    with local_hall(data, HallRequest(workers=workers)) as (client, _):
        hall = Hall(data, "")
        hall.client = lambda token=None: client if token is None else client.as_user(token)
        yield hall


def check_hall(hall, expected, names):
    users = hall.client().accounts.ListUsers(accounts_pb2.ListUsersRequest()).users
    assert {"anna", "Ольга"} <= {user.name for user in users}
    request = bots_pb2.GetLogsRequest(match_id=expected["annas_log"]["match"])
    [log] = hall.client(expected["annas_token"]).bots.GetLogs(request).logs
    assert log.log == expected["annas_log"]["text"] != ""
    assert hall.tournament("archived").tournament.archived
    for name in names:
        cup = expected["tournaments"][name]
        assert json.loads(json.dumps(outcome(hall, cup["id"]))) == cup["outcome"]


@each_format
def test_a_stored_backup_is_restored_and_plays_on(folder, tmp_path, monkeypatch):
    run_cli("restore", folder / "hall.backup", "--data", tmp_path / "data")
    with opened(tmp_path / "data", monkeypatch, workers=1) as hall:
        run_cli("backup", tmp_path / "again.backup", "--data", tmp_path / "data")
        check_hall(hall, expected_of(folder), ("archived", "own-words", "unfinished"))
    assert (tmp_path / "again.backup").read_bytes().startswith(b"turnhall backup ")


@each_format
def test_a_stored_data_folder_opens(folder, tmp_path, monkeypatch):
    with tarfile.open(folder / "data.tar.xz") as archive:
        # Python before 3.11.4, such as Debian 12's, has no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    with opened(tmp_path, monkeypatch, workers=0) as hall:
        check_hall(hall, expected_of(folder), ("archived", "own-words"))
        unfinished = hall.tournament("unfinished").tournament
        assert 0 < unfinished.games < unfinished.planned_games


@each_format
def test_exported_records_and_sheets_verify(folder):
    cups = expected_of(folder)["tournaments"]
    files = [path for name in cups for path in sorted(folder.glob(f"{name}.*"))]
    verdicts = map(json.loads, run_cli("verify", "--json", *files).stdout.splitlines())
    assert len(files) == 4
    for path, verdict in zip(files, verdicts, strict=True):
        assert (verdict["valid"], verdict["finished"]) == (True, True)
        assert verdict["scores"] == cups[path.stem]["first_scores"]


@each_format
def test_no_fixture_names_a_folder_of_the_machine_that_made_it(folder):
    unpack = {".xz": lzma.decompress, ".backup": lambda b: gzip.decompress(b.partition(b"\n")[2])}
    for path in folder.iterdir():
        content = unpack.get(path.suffix, bytes)(path.read_bytes())
        assert not re.findall(rb"/(?:tmp|home|root|work|usr|var|Users)/\w+", content), path


def test_the_schemas_image_notices_a_breaking_change(tmp_path):
    """`make lint` runs the same check on the schemas as they are."""
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    work = tmp_path / "proto/turnhall/v1/work.proto"
    work.write_text(work.read_text().replace("int32 slots = 2;", "string slots = 2;"))
    image = ROOT / "tests/fixtures/schemas.binpb"
    command = [Path(sys.executable).with_name("buf"), "breaking", "--against", image]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert '"slots"' in done.stdout
