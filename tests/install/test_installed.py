"""The product as a user gets it: from a wheel, an sdist or a git URL, away from the checkout."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.support.processes import free_port, is_listening, kill_tree, wait_for

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
BUILD = (UV, "build", "--quiet", "--system-certs", "--python", sys.executable)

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


def assert_no_file_is_missing(repository, folder):
    [installed] = folder.glob("venv/lib/*/site-packages")
    for root in (repository / name for name in ("src", "services", "workers")):
        files = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
        assert [file for file in files if not (installed / file).exists()] == []


def assert_the_site_is_whole(turnhall, environment, folder):
    address = f"127.0.0.1:{free_port()}"
    options = ("--data", folder / "hall", "--http", address, "--grpc", "127.0.0.1:0")
    server = subprocess.Popen([turnhall, "serve", *options], env=environment, cwd=folder)
    try:
        wait_for(lambda: is_listening(address), "the site")
        with httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as site:

            def get(path):
                return site.get(path).raise_for_status()

            assert "Турніри" in get("/?lang=uk").text
            assert "Турниры" in get("/?lang=ru").text
            for page, rule in (("", "G3"), ("/dots", "D2"), ("/words", "W9")):
                assert rule in get(f"/rules{page}").text
            static = re.search(r"/static/\w+", get("/").text)[0]
            for name in ("dots.js", "dots.css", "words.js", "words.css"):
                assert get(f"{static}/games/{name}").text
            assert zipfile.ZipFile(io.BytesIO(get("/starters/dots/rust.zip").content)).namelist()
    finally:
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(30)
        kill_tree(server)


def assert_it_works(turnhall, repository, environment, folder):
    assert_no_file_is_missing(repository, folder)
    assert_the_demo_runs(turnhall, environment, folder)
    assert_the_site_is_whole(turnhall, environment, folder)


def assert_it_is_compiled(turnhall, environment, folder):
    if shutil.which("cc"):
        check = "from turnhall.games.words.search import generator; assert generator.is_compiled()"
        check += "; from turnhall.games.dots import solver; assert solver.is_compiled()"
        run(turnhall.with_name("python"), "-c", check, cwd=folder, env=environment)


def test_from_a_wheel_built_with_no_compiler(repository, bare_machine, tmp_path):
    run(
        *BUILD,
        "--wheel",
        "--out-dir",
        tmp_path,
        cwd=repository,
        env=os.environ | {"CC": "/missing/cc"},
    )
    [wheel] = tmp_path.glob("*.whl")
    assert not any(name.endswith(".so") for name in zipfile.ZipFile(wheel).namelist())
    assert_it_works(install(wheel, tmp_path), repository, bare_machine, tmp_path)


def test_from_an_sdist(repository, bare_machine, tmp_path):
    run(*BUILD, "--sdist", "--out-dir", tmp_path, cwd=repository)
    [sdist] = tmp_path.glob("*.tar.gz")
    turnhall = install(sdist, tmp_path)
    assert_it_works(turnhall, repository, bare_machine, tmp_path)
    assert_it_is_compiled(turnhall, bare_machine, tmp_path)


def test_from_a_git_url(repository, bare_machine, tmp_path):
    turnhall = install(f"turnhall @ git+file://{repository}", tmp_path)
    assert_it_works(turnhall, repository, bare_machine, tmp_path)
    assert_it_is_compiled(turnhall, bare_machine, tmp_path)
