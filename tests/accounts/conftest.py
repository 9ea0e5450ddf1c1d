import pytest

from tests.support.assembled_hall import assembled_hall
from tests.web.conftest import browser, console_errors, open_page  # noqa: F401
from tests.web.running import Site


@pytest.fixture(scope="package")
def hall(tmp_path_factory, shared_redis):
    # A change that was cut short is then finished only when a test says so.
    timings = {"archive_s": 3600}
    folder = tmp_path_factory.mktemp("hall")
    with assembled_hall(folder, shared_redis, workers=1, timings=timings) as running:
        yield running


@pytest.fixture(scope="package")
def site(hall):
    return Site(hall)


@pytest.fixture
def open_hall(monkeypatch):
    monkeypatch.setenv("TURNHALL_SIGN_UP", "open")
