"""The product as a user gets it: from a wheel or a git URL, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed or not."""
    if not (UV.exists() and shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("Needs git, a clone, and the environment that `make test` sets up.")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--no-verify", "-m", "all")):
        run(*git, *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def bare_machine(tmp_path_factory):
    """An environment whose PATH has all but Redis, and whose cache is empty."""
    folder = tmp_path_factory.mktemp("bare")
    (folder / "bin").mkdir()
    for place in ("/usr/bin", "/bin"):
        for program in Path(place).iterdir():
            link = folder / "bin" / program.name
            if not (program.name.startswith(("redis", "valkey")) or link.is_symlink()):
                link.symlink_to(program)
    own = {"PATH": str(folder / "bin"), "TURNHALL_CACHE": str(folder / "cache")}
    # uv compiles nothing, so with this set every process would compile all its imports.
    return os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""}


def install(source, folder, **settings):
    run(UV, "venv", "--quiet", "--python", sys.executable, folder / "venv")
    run(
        *(UV, "pip", "install", "--quiet", "--system-certs", "--python", folder / "venv", source),
        env=os.environ | settings,
        cwd=folder,
    )
    return folder / "venv/bin/turnhall"


def assert_the_demo_runs(turnhall, environment, folder):
    shown = run(turnhall, "demo", "--data", folder / "hall", env=environment, cwd=folder).stdout
    assert all(name in shown.lower() for name in ("dots", "krestoslovitsa"))
    assert shown.count("house:strong") >= 2
    assert list(Path(environment["TURNHALL_CACHE"]).glob("programs/*/bin/redis-server"))


def test_from_a_wheel_built_with_no_compiler(repository, bare_machine, tmp_path):
    build = (UV, "build", "--quiet", "--system-certs", "--python", sys.executable)
    # By way of the source archive, so that a file missing from it shows.
    run(*build, "--out-dir", tmp_path, cwd=repository, env=os.environ | {"CC": "/missing/cc"})
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert not any(name.endswith(".so") for name in names)
    assert all(any(name.endswith(end) for name in names) for end in (".lua", ".html", ".js", ".md"))
    assert sum("/lexicon/excluded/" in name for name in names) == 2
    assert_the_demo_runs(install(wheel, tmp_path), bare_machine, tmp_path)


def test_from_a_git_url(repository, bare_machine, tmp_path):
    turnhall = install(f"turnhall @ git+file://{repository}", tmp_path)
    assert_the_demo_runs(turnhall, bare_machine, tmp_path)
    if shutil.which("cc"):
        check = "from turnhall.games.words.search import generator; assert generator.is_compiled()"
        check += "; from turnhall.games.dots import solver; assert solver.is_compiled()"
        run(turnhall.with_name("python"), "-c", check, cwd=tmp_path, env=bare_machine)
