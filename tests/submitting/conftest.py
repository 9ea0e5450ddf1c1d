import os

import pytest

from tests.submitting.authors import Author
from tests.support.assembled_hall import assembled_hall
from turnhall_workers.sandbox import Sandbox


@pytest.fixture(scope="package")
def hall(tmp_path_factory, shared_redis):
    """One for all these files. Its data folder is the one that its worker hides from bots."""
    folder = tmp_path_factory.mktemp("hall")
    with assembled_hall(folder, shared_redis, TURNHALL_DATA=str(folder)) as running:
        yield running


@pytest.fixture
def lacking():
    """CI has everything, so there a skip would hide a fault."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture
def sandboxed(lacking):
    if why_not := Sandbox.detect().why_not:
        lacking(why_not)


@pytest.fixture
def author(hall, tmp_path):
    return Author(hall, tmp_path)


@pytest.fixture
def rival(hall, tmp_path):
    return Author(hall, tmp_path)
