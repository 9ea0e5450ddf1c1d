"""A local hall on a machine with no sandbox."""

import json
import shutil

from tests.submitting.authors import BEHAVES
from tests.support.processes import run_cli
from turnhall.runtime.programs import find_program


def test_a_submitted_bot_runs_only_once_the_operator_allows_it(tmp_path, lexicons):
    programs, proof = tmp_path / "bin", tmp_path / "it ran"
    programs.mkdir()
    redis = find_program(("redis-server", "valkey-server"), "redis-server")
    for program in (redis, shutil.which("sh")):
        (programs / str(program).rpartition("/")[2]).symlink_to(program)
    bare = {
        "PATH": str(programs),
        "TURNHALL_NO_FETCH": "1",
        "TURNHALL_CACHE": str(shutil.copytree(lexicons, tmp_path / "cache")),
        "TURNHALL_DATA": str(tmp_path / "data"),
    }
    (tmp_path / "mine.py").write_text(f"open({str(proof)!r}, 'w')\n{BEHAVES}")
    submit = ("bot", "submit", tmp_path / "mine.py", "--workers", 1)

    refused = run_cli(*submit, env=bare, status=3)
    assert "runs only in the sandbox" in refused.stderr
    assert "--no-sandbox" in refused.stderr
    assert not proof.exists()

    version = json.loads(run_cli(*submit, "--no-sandbox", "--json", env=bare).stdout)
    assert (version["owner"], version["state"]) == ("local", "passed")
    assert proof.exists()
