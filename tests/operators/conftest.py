import pytest

from tests.support.s3 import running_s3


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("minio")) as running:
        yield running


@pytest.fixture
def s3(minio, monkeypatch):
    """This process, and those that it starts, reach MinIO and no other S3."""
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    return minio
