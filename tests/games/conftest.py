from pathlib import Path

import pytest

from turnhall.games import registry

OUTSIDE_GAME = Path(__file__).parents[1] / "support" / "outside_game"


@pytest.fixture(scope="module")
def with_dice():
    """Installs the outside game, for this process and for those that it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(OUTSIDE_GAME)
        patch.setenv("PYTHONPATH", str(OUTSIDE_GAME))
        registry.entry_points.cache_clear()
        yield
    registry.entry_points.cache_clear()
    registry.game_named.cache_clear()
