import pytest

from tests.support.added_games import OUTSIDE_GAME, games_from


@pytest.fixture(scope="module")
def with_dice():
    """Installs the outside game, for this process and for those that it starts."""
    with games_from(OUTSIDE_GAME):
        yield
