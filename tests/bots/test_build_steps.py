"""`Sandbox.run_to_end`: a step may change its own folder, within bounds, and nothing else."""

import pytest

from tests.bots.running import descendants, python
from turnhall_workers.sandbox import Limits, Program


def step(sandbox, folder, script, seconds=30):
    return sandbox.run_to_end(Program(("sh", "-c", script), folder), Limits(), seconds)


def test_what_a_step_makes_is_kept(pool, tmp_path):
    (tmp_path / "source").write_text("#!/bin/sh\n")
    script = "mkdir out; cp source out/bot; chmod +x out/bot; ln -s out/bot run; echo built >&2"
    assert step(pool.sandbox, tmp_path, script) == (0, "built\n")
    assert (tmp_path / "run").read_text() == "#!/bin/sh\n"
    assert step(pool.sandbox, tmp_path, "./run") == (0, "")


def test_a_failed_step_gives_its_status_and_both_ends_of_a_long_output(pool, tmp_path):
    status, output = step(pool.sandbox, tmp_path, "echo first; seq 200000; echo last; exit 4")
    assert status == 4
    assert output.startswith("first\n1\n")
    assert output.endswith("200000\nlast\n")
    assert len(output) < 65 * 1024


def test_a_step_is_stopped_at_its_time_limit(pool, tmp_path):
    before = descendants()
    finished = step(pool.sandbox, tmp_path, "sleep 99 & sleep 99", seconds=0.2)
    assert finished == (137, "Stopped: it ran for more than 0.2 s.")
    assert descendants() == before


def test_a_step_is_stopped_at_its_memory_limit(pool):
    hog = python("-c", "import time; kept = b'x' * 60_000_000; time.sleep(99)")
    finished = pool.sandbox.run_to_end(hog, Limits(memory_mb=50), 30)
    assert finished == (137, "Stopped: it used more than 50 MB of memory.")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("head -c 1100000 /dev/zero >big", "it wrote more than 1 MB"),
        ("truncate -s 1G holes", "it wrote more than 1 MB"),
        ("head -c 600000 /dev/zero >one; ln one two", "it wrote more than 1 MB"),
        ("seq 201 | xargs touch", "it left more than 200 files"),
        ("mkdir -p $(seq -s / 101)", "it made folders more than 100 deep"),
    ],
)
def test_what_a_step_may_write_is_bounded(sandbox, tmp_path, monkeypatch, script, complaint):
    monkeypatch.setenv("TURNHALL_LIMIT_UNPACKED_MB", "1")
    monkeypatch.setenv("TURNHALL_LIMIT_UPLOAD_FILES", "100")
    status, output = step(sandbox, tmp_path, script)
    assert (status, output.splitlines()[-1]) == (137, f"Stopped: {complaint}.")
    assert list(tmp_path.iterdir()) == []
    assert step(sandbox, tmp_path, "head -c 1000000 /dev/zero >big").status == 0


def test_no_link_out_of_the_folder_or_special_file_is_kept(sandbox, tmp_path):
    folder, secret = tmp_path / "bot", tmp_path / "token"
    folder.mkdir()
    secret.write_text("open sesame")
    script = (
        f"ln -s {secret} absolute; ln -s ../token relative; ln -s . here;"
        " ln -s here/../token round; ln -s loop loop;"
        " mkfifo pipe; touch program; chmod 4700 program; mkdir -m 0 shut"
    )
    assert step(sandbox, folder, script) == (0, "")
    assert sorted(path.name for path in folder.iterdir()) == ["here", "program", "shut"]
    assert (folder / "program").stat().st_mode & 0o7777 == 0o755
