"""The tests that go deepest into the store, again on Valkey."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import program_or_skip

pytestmark = pytest.mark.slow

TESTS = (
    "tests/ageing/test_archiving.py",
    "tests/referee/test_worker_moves.py",
    "tests/operators/test_backup.py",
    "tests/operators/test_worker_user.py",
    "tests/outages/test_failover.py",
    "tests/outages/test_power_cut.py",
    "tests/outages/test_requirements.py",
    "tests/chaos/test_no_room.py::test_the_tournament_that_fills_redis_can_be_cancelled_and_archived",
)


@pytest.mark.timeout(1200)
def test_the_stores_tests_pass_on_valkey(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "redis-server").symlink_to(program_or_skip("valkey-server", "valkey-server"))
    # A Docker engine would give the tests its Redis instead.
    (programs / "docker").symlink_to(shutil.which("false"))
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env["PATH"] = f"{programs}:{env['PATH']}"
    own = ("-q", "--tb=short", "--basetemp", tmp_path / "run", "-k", "not old_redis")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *own, *TESTS],
        cwd=Path(__file__).parents[2],
        env=env,
        capture_output=True,
        text=True,
    )
    print(done.stdout[-8000:])
    assert done.returncode == 0, done.stderr
    logs = [path.read_text() for path in (tmp_path / "run").rglob("redis.log")]
    assert logs and all("Valkey" in log for log in logs)
