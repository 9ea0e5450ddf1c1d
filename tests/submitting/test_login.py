import json
import os
import pty
import stat
import subprocess

import pytest

from tests.support.processes import TURNHALL, free_port, run_cli


@pytest.fixture
def own(tmp_path):
    return {"TURNHALL_CONFIG": str(tmp_path / "config")}


def test_a_login_is_saved_privately_used_and_forgotten(hall, author, own, tmp_path):
    pasted = f"\ufeff “{author.token}”\r\n"
    run_cli("login", hall.address, env=own, input=pasted)
    saved = tmp_path / "config/login.json"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    me = json.loads(run_cli("login", "--json", env=own).stdout)
    assert me == {"server": hall.address, "name": author.name, "role": "author"}
    assert "Revoked 1 token" in run_cli("user", "revoke", author.name, env=own).stdout
    assert "revoked" in run_cli("login", env=own, status=2).stderr
    run_cli("logout", env=own)
    assert not saved.exists()
    assert "Not logged in" in run_cli("login", env=own).stdout


def test_the_prompt_does_not_show_the_token(hall, author, own):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*TURNHALL, "login", hall.address],
        env=os.environ | own,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    ) as process:
        shown = b""
        while b"not shown" not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, author.token.encode() + b"\n")
        while b"You are" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert author.token.encode() not in shown


@pytest.mark.parametrize(
    "token, message",
    [
        ("th_wrong", "doesn't know this token"),
        ("anna,author,th_x", "token alone"),
        ("", "no token"),
    ],
)
def test_a_bad_token_is_not_saved(hall, own, tmp_path, token, message):
    assert message in run_cli("login", hall.address, "--token", token, env=own, status=2).stderr
    assert not (tmp_path / "config").exists()


def test_a_hall_that_is_not_there_is_status_3(own):
    done = run_cli("login", f"127.0.0.1:{free_port()}", "--token", "th_x", env=own, status=3)
    assert "Is it running?" in done.stderr
