import os

import pytest

from turnhall_workers.play import BotPool
from turnhall_workers.sandbox import Sandbox


@pytest.fixture(scope="session")
def sandbox():
    detected = Sandbox.detect()
    if not detected.available:
        pytest.skip(detected.why_not)
    return detected


@pytest.fixture
def confined(sandbox):
    with BotPool(sandbox) as pool:
        yield pool


@pytest.fixture
def plain():
    with BotPool(Sandbox.detect(disabled=True)) as pool:
        yield pool


@pytest.fixture(params=["confined", "plain"])
def pool(request):
    """With the sandbox, and without."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("This system can't pin a process to a core.")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)
