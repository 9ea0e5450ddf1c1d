import pytest

from tests.sharing.people import Person
from tests.support.assembled_hall import assembled_hall


@pytest.fixture
def hall(tmp_path, shared_redis):
    """A new one for each test, since shares and storage remember the past. It has no worker."""
    with assembled_hall(tmp_path, shared_redis, workers=0, timings={"readmit_s": 0.05}) as running:
        yield running


@pytest.fixture
def anna(hall):
    return Person(hall, "anna")


@pytest.fixture
def boris(hall):
    return Person(hall, "boris")
