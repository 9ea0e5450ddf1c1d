import contextlib

import pytest

from tests.organizers.files import start_cli
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import kill_tree


@pytest.fixture
def idle_hall(tmp_path, shared_redis):
    """A test's own, with no worker: nothing is played until the test starts one or acts as one."""
    with assembled_hall(tmp_path, shared_redis, workers=0) as hall:
        yield hall


@pytest.fixture
def start():
    """`start_cli`, for commands that must not outlive a failed test."""
    with contextlib.ExitStack() as stack:

        def start(hall, *arguments, **options):
            process = stack.enter_context(start_cli(hall, *arguments, **options))
            stack.callback(kill_tree, process)
            return process

        yield start
