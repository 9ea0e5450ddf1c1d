"""What earlier versions stored and exported still opens. tests/fixtures/make.py made it."""

import gzip
import json
import lzma
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.compatibility.frozen import RELEASES
from tests.compatibility.serving import KEEP_EVERYTHING, serving, unpack_data_folder
from tests.support.processes import run_cli

ROOT = Path(__file__).parents[2]
FORMATS = sorted(ROOT.glob("tests/fixtures/format-*"))

each_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def expected_of(folder):
    return json.loads((folder / "expected.json").read_bytes())


def check_hall(hall, expected):
    assert {"anna", "Ольга"} <= {user["name"] for user in hall.call("ListUsers")["users"]}
    match = expected["annas_log"]["match"]
    [log] = hall.call("GetLogs", expected["annas_token"], match_id=match)["logs"]
    assert log["log"] == expected["annas_log"]["text"] != ""
    assert hall.tournament("archived")["archived"]
    for cup in expected["tournaments"].values():
        assert hall.outcome(cup["id"]) == cup["outcome"]


@each_format
def test_a_stored_backup_is_restored_and_plays_on(folder, tmp_path):
    run_cli("restore", folder / "hall.backup", "--data", tmp_path / "data")
    with serving(tmp_path / "data") as hall:
        run_cli("backup", tmp_path / "again.backup", "--data", tmp_path / "data")
        check_hall(hall, expected_of(folder))
    assert (tmp_path / "again.backup").read_bytes().startswith(b"turnhall backup ")


@each_format
def test_a_stored_data_folder_opens(folder, tmp_path):
    data = tmp_path / "data"
    unpack_data_folder(folder / "data.tar.xz", data)
    # This command starts no worker, so it sees the tournament as it was stored.
    shown = run_cli(
        "tournament", "show", "unfinished", "--data", data, "--json", env=KEEP_EVERYTHING
    )
    unfinished = json.loads(shown.stdout)
    assert 0 < unfinished["games"] < unfinished["planned_games"]
    with serving(data) as hall:
        check_hall(hall, expected_of(folder))


@each_format
def test_exported_records_and_sheets_verify(folder):
    cups = expected_of(folder)["tournaments"]
    files = [path for name in cups for path in sorted(folder.glob(f"{name}.*"))]
    verdicts = map(json.loads, run_cli("verify", "--json", *files).stdout.splitlines())
    assert len(files) == 4
    for path, verdict in zip(files, verdicts, strict=True):
        assert (verdict["valid"], verdict["finished"]) == (True, True)
        assert verdict["scores"] == cups[path.stem]["first_scores"]


@pytest.mark.parametrize("folder", [*FORMATS, *RELEASES], ids=lambda folder: folder.name)
def test_no_fixture_names_a_folder_of_the_machine_that_made_it(folder):
    unpack = {".xz": lzma.decompress, ".backup": lambda b: gzip.decompress(b.partition(b"\n")[2])}
    for path in filter(Path.is_file, folder.rglob("*")):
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
