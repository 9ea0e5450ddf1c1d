import pytest

from tests.support.assembled_hall import assembled_hall


@pytest.fixture(scope="package")
def hall(tmp_path_factory, shared_redis):
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis, workers=1) as running:
        yield running
