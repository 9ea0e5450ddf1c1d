import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

OWN_NETWORK = ["unshare", "--map-root-user", "--net"]


def in_own_network(module, folder):
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    if not (shutil.which("ip", path=path) and shutil.which("unshare")):
        pytest.skip("Needs Linux, with iproute2 and util-linux installed.")
    if subprocess.run([*OWN_NETWORK, "true"], capture_output=True).returncode:
        pytest.skip("This user may not make network namespaces.")
    done = subprocess.run(
        [*OWN_NETWORK, sys.executable, "-m", module, folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr + "".join(
        p.read_text()[-4000:] for p in folder.glob("*.log")
    )
    return done.stdout


def test_a_partition_that_heals_changes_nothing(tmp_path):
    assert "160 games" in in_own_network("tests.chaos.partition", tmp_path)


def test_a_worker_on_another_network_joins_by_invitation(tmp_path):
    printed = in_own_network("tests.chaos.invitation", tmp_path)
    assert json.loads(printed) == {"games": [12, 12], "status": 2}
