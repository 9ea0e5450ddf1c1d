"""Each file limit at its real size, in a process with little memory and processor time."""

import io
import os
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest

from turnhall.runtime.limits import MB

MAX_MEMORY = 240 * MB
MAX_PROCESSOR_SECONDS = 20
SHEET = 'game = "dots"\nplayers = ["A", "B"]\nmoves = ["a1-b1"]\n'
RESULTS = "first,second,result\n"

VERIFY = ("-m", "turnhall", "verify")
RATE = ("-m", "turnhall", "rate")
CALL = """
import importlib, pathlib, sys
from turnhall.errors import InputError
path = pathlib.Path(sys.argv[1])
try:
    importlib.import_module("turnhall.{}").{}
except InputError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_status)
"""
TOURNAMENT = ("-c", CALL.format("tournaments.file", "read_tournament_file(path)"))
UPLOAD = ("-c", CALL.format("bots.bundle", "accept_upload(path, path.name, path.parent / 'kept')"))


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_PROCESSOR_SECONDS, MAX_PROCESSOR_SECONDS))


@pytest.fixture
def run(tmp_path):
    """Saves a file, padded with a hole to `size`, and returns the exit status and the message."""

    def run(command, name, content, size=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if size:
            os.truncate(path, size)
        done = subprocess.run(
            [sys.executable, *command, name],
            cwd=tmp_path,
            preexec_fn=cap,
            capture_output=True,
            text=True,
            check=False,
        )
        path.unlink()
        assert "Traceback" not in done.stderr and len(done.stderr) < 400
        assert not (tmp_path / "kept").exists()
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(
    ("command", "name", "megabytes"),
    [
        (VERIFY, "game.toml", 4),
        (VERIFY, "game.json", 4),
        (VERIFY, "game.gcg", 4),
        (TOURNAMENT, "cup.toml", 4),
        ((*VERIFY, "words.toml", "--lexicon"), "words.txt", 64),
        (RATE, "games.csv", 256),
        (UPLOAD, "bot.zip", 64),
        (UPLOAD, "bot.py", 64),
    ],
)
def test_one_byte_too_many(run, tmp_path, command, name, megabytes):
    (tmp_path / "words.toml").write_text('game = "classic"\nplayers = ["A", "B"]\nmoves = []')
    status, message = run(command, name, "#", megabytes * MB + 1)
    assert status == 2 and name in message and f"limit of {megabytes} MB" in message


def test_a_sheet_of_exactly_4_mb_is_read(run):
    assert run(VERIFY, "game.toml", SHEET.ljust(4 * MB, "#")) == (0, "")


def test_an_upload_that_unpacks_to_one_byte_too_many(run):
    header = tarfile.TarInfo("bot.py")
    header.size = 256 * MB + 1
    status, message = run(UPLOAD, "bot.tar", header.tobuf() + bytes(1024))
    assert status == 2 and "limit of 256 MB" in message


def test_an_upload_of_one_file_too_many(run):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number in range(10_001):
            archive.writestr(f"{number}.py", "")
    status, message = run(UPLOAD, "bot.zip", packed.getvalue())
    assert status == 2 and "limit of 10,000 files" in message


def cup(bots=2, games=2, name="cup"):
    listed = [f"anna/bot{number}" for number in range(bots)]
    return f'name = "{name}"\ngame = "dots"\ngames = {games}\nbots = {listed}'


@pytest.mark.parametrize(
    ("within", "past", "named"),
    [
        (cup(bots=1024), cup(bots=1025), "1,024"),
        (cup(bots=5, games=1_000_000), cup(bots=5, games=1_000_002), "10,000,000"),
        (cup(name="я" * 64), cup(name="я" * 65), "64"),
    ],
    ids=["bots", "games", "name"],
)
def test_a_tournament_at_its_limit_and_past_it(run, within, past, named):
    assert run(TOURNAMENT, "cup.toml", within) == (0, "")
    status, message = run(TOURNAMENT, "cup.toml", past)
    assert status == 2 and f"the limit is {named}" in message


COSTLY = {
    "tables.toml": lambda: "".join(f"[k{n}.a.a.a.a.a.a.a.a.a.a.a]\n" for n in range(120_000)),
    "accents.toml": lambda: "\u0301\u0316" * (MB - 1),
    "name.toml": lambda: SHEET.replace("A", "\\u0301\\u0316" * 150_000),
    "commas.csv": lambda: RESULTS + "," * 40 * MB,
    "quotes.csv": lambda: RESULTS + '"ab\n",' * 6 * MB,
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_shape_within_the_limit_is_refused(run, name):
    status, message = run(RATE if name.endswith(".csv") else VERIFY, name, COSTLY[name]())
    assert status == 2 and name in message
