import pytest

from tests.jury.court import Court


@pytest.fixture
def court(tmp_path, shared_redis):
    with shared_redis.database() as url:
        yield Court(url, tmp_path / "files")


@pytest.fixture
def control(tmp_path, shared_redis):
    """A second hall, where nothing needs correcting."""
    with shared_redis.database() as url:
        yield Court(url, tmp_path / "control")
