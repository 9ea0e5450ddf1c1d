import pytest

from tests.support.hall import Hall
from tests.support.redis_server import LocalRedis


@pytest.fixture
def cluster(tmp_path):
    """A hall with two workers of one slot each, and a Redis that the test may harm."""
    server = LocalRedis(tmp_path / "redis")
    hall = Hall(tmp_path, server.url)
    hall.redis = server
    try:
        hall.workers = [hall.start("worker", "--workers", 1) for _ in range(2)]
        hall.start_servers()
        yield hall
    finally:
        hall.stop()
        server.kill()
