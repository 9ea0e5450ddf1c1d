from pathlib import Path

import pytest

from tests.support.added_games import games_from

OUTSIDE_GAME = Path(__file__).parents[1] / "support" / "outside_game"


@pytest.fixture(scope="module")
def with_dice():
    """Installs the outside game, for this process and for those that it starts."""
    with games_from(OUTSIDE_GAME):
        yield
