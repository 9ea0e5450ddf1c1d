"""What a local hall has confirmed outlasts a power cut, and the hall opens afterwards."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.processes import run_cli, wait_for
from turnhall.local import append_only
from turnhall.local.redis_server import find_redis_server, redis_command
from turnhall_services.store.connection import Connection


def packed(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


# Zeros and line ends inside a value are no damage.
FIRST = packed(b"SET", b"bits", b"\0" * 600 + b"\r\n*1\r\n")
TRANSACTION = packed(b"MULTI") + packed(b"SET", b"a", b"long" * 20) + packed(b"EXEC")


@pytest.fixture
def log(tmp_path):
    (folder := tmp_path / "appendonlydir").mkdir()
    names = [f"appendonly.aof.{number}.incr.aof" for number in (9, 10)]
    lines = [f"file {name} seq {number} type i\n" for number, name in enumerate(names)]
    (folder / "appendonly.aof.manifest").write_text("".join(lines))
    (folder / names[0]).write_bytes(FIRST)
    return folder / names[1]


def test_wherever_the_zeros_begin_only_whole_steps_are_kept(log, tmp_path):
    for kept in range(len(TRANSACTION) + 1):
        for zeros in (1, 4096):
            log.write_bytes(damaged := FIRST + TRANSACTION[:kept] + bytes(zeros))
            assert append_only.ends_in_zeros(tmp_path)
            said = append_only.mend(tmp_path)
            whole = FIRST + TRANSACTION * (kept == len(TRANSACTION))
            assert log.read_bytes() == whole, (kept, zeros)
            [copy] = tmp_path.glob("damaged-*.aof")
            assert copy.read_bytes() == damaged
            assert f"{len(damaged) - len(whole):,} bytes" in said and str(copy) in said
            copy.unlink()


@pytest.mark.parametrize(
    "content",
    [b"", FIRST, b"garbage, and then zeros\r\n" + FIRST + bytes(9), bytes(512) + FIRST * 2000],
    ids=["empty", "whole", "garbage", "zeros long before the end"],
)
def test_any_other_file_is_left_alone(log, tmp_path, content):
    log.write_bytes(content)
    assert append_only.mend(tmp_path) == ""
    assert log.read_bytes() == content


def test_a_hall_opens_after_a_power_cut_and_says_so_once(tmp_path):
    data = ("--data", tmp_path / "hall")
    run_cli("user", "add", "anna", *data)
    [log] = tmp_path.glob("hall/redis/*/*.incr.aof")
    # Redis would load the first with zeros for its value; the second has a later page after them.
    for tail in (packed(b"SET", b"th:format", b"2")[:-3] + bytes(3), bytes(4096) + FIRST):
        with log.open("ab") as file:
            file.write(tail)
        done = run_cli("user", "list", *data)
        assert "anna" in done.stdout
        assert f"Its last {len(tail):,} bytes are lost" in done.stderr
    assert run_cli("user", "list", *data).stderr == ""
    assert len(list(tmp_path.glob("hall/redis/damaged-*.aof"))) == 2


@pytest.mark.slow
@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("gcc"), reason="Needs gcc on Linux."
)
def test_what_is_confirmed_is_on_even_a_slow_disk(tmp_path):
    library, synced = tmp_path / "slow_disk.so", tmp_path / "synced"
    source = Path(__file__).with_name("slow_disk.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, source], check=True)
    slow = {"LD_PRELOAD": str(library), "SYNC_MS": "50", "SYNCED": str(synced)}

    @contextlib.contextmanager
    def running(environment):
        with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
            path = Path(sockets, "redis")
            command = redis_command(find_redis_server(), tmp_path, path)
            with subprocess.Popen(command, env=os.environ | environment) as server:
                try:
                    wait_for(path.exists, "Redis")
                    (connection := Connection(f"unix://{path}")).await_ready(60)
                    yield connection.redis
                finally:
                    server.kill()

    with running(slow) as client:
        for number in range(30):
            client.rpush("th:confirmed", number)
    [log] = tmp_path.glob("*/*.incr.aof")
    os.truncate(log, synced.stat().st_size if synced.exists() else 0)
    with running({}) as client:
        assert client.llen("th:confirmed") == 30
