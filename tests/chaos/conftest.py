import contextlib

import pytest

from tests.support.hall import Hall
from tests.support.redis_pair import redis_pair
from tests.support.redis_server import LocalRedis
from tests.support.s3 import running_s3


@contextlib.contextmanager
def _started(folder, redis, **settings):
    hall = Hall(folder, redis.url, **settings)
    hall.redis = redis
    try:
        hall.workers = [hall.start("worker", "--workers", 1) for _ in range(2)]
        hall.start_servers()
        yield hall
    finally:
        hall.stop()


@pytest.fixture
def cluster(tmp_path):
    """A hall with two workers of one slot each, and a Redis that the test may harm."""
    server = LocalRedis(tmp_path / "redis")
    try:
        with _started(tmp_path, server) as hall:
            yield hall
    finally:
        server.kill()


@pytest.fixture
def hosted_cluster(tmp_path):
    """The same, on a Redis with a replica and on S3."""
    with (
        redis_pair(tmp_path / "redis") as pair,
        running_s3(tmp_path / "s3") as s3,
        _started(tmp_path, pair, TURNHALL_FILES=s3.url("hall"), **s3.environment) as hall,
    ):
        hall.s3 = s3
        yield hall
