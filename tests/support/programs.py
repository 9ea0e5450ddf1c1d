"""Programs that only the tests need."""

import pytest

from turnhall.errors import Unreachable
from turnhall.runtime.programs import find_program


def program_or_skip(name, conda_package):
    """From PATH, or fetched from conda-forge. In CI, the skip is a failure."""
    try:
        return find_program([name], conda_package)
    except Unreachable as error:
        pytest.skip(str(error))
