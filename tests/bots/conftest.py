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
