import contextlib

import pytest

from tests.organizers.files import start_cli
from tests.support.processes import kill_tree


@pytest.fixture
def start():
    """`start_cli`, for commands that must not outlive a failed test."""
    with contextlib.ExitStack() as stack:

        def start(hall, *arguments, **options):
            process = stack.enter_context(start_cli(hall, *arguments, **options))
            stack.callback(kill_tree, process)
            return process

        yield start
