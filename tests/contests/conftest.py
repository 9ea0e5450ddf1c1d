import pytest

from tests.contests.course import Course
from tests.support.assembled_hall import assembled_hall


@pytest.fixture(scope="package")
def hall(tmp_path_factory, shared_redis):
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis) as running:
        yield running


@pytest.fixture
def course(hall, tmp_path):
    """Makes a contest from the keys of its file."""
    made = []

    def create(*teams, **keys):
        made.append(Course(hall, tmp_path, teams, keys))
        return made[-1]

    yield create
    for each in made:
        each.stop_practice()
