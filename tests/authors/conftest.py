import itertools
import os

import pytest

from tests.support.processes import run_cli
from turnhall.bots.bundle import pack
from turnhall_workers.builds import prepare
from turnhall_workers.builds.toolbox import find_tool
from turnhall_workers.sandbox import Limits, Sandbox


def lacking(reason):
    """CI has everything, so there a skip would hide a fault."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def sandbox():
    found = Sandbox.detect()
    if not found.available:
        lacking(found.why_not)
    return found


@pytest.fixture
def need():
    def check(*tools):
        for tool in tools:
            if find_tool(tool) is None:
                lacking(f"{tool} is not installed")

    return check


@pytest.fixture
def make_folder(tmp_path):
    """Write `{path: text or bytes}` into a new folder."""
    numbers = itertools.count()

    def make(files, name="mine"):
        folder = tmp_path / f"made-{next(numbers)}" / name
        folder.mkdir(parents=True)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return make


@pytest.fixture
def build(make_folder, sandbox):
    """Build a folder of these files as a submitted bot."""

    def built(files, **options):
        bundle = pack(make_folder(files))
        return prepare(bundle.path, bundle.hash, sandbox, trusted=False, **options)

    return built


@pytest.fixture
def output_of(build, sandbox):
    """Build the files, and run the result once under a bot's limits."""

    def run(files):
        status, output = sandbox.run_to_end(build(files), Limits(), 60)
        assert status == 0, output
        return output.strip()

    return run


@pytest.fixture
def turnhall(tmp_path):
    """Run the command in the test's own folder."""

    def run(*arguments, typed="", status=0):
        options = {"cwd": tmp_path, "input": typed, "errors": "surrogateescape"}
        return run_cli(*arguments, status=status, **options)

    return run
