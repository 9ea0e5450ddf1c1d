import pytest

from turnhall.games.registry import DEFAULT_RULESETS, HIDING_GAMES
from turnhall.games.rulesets import load_ruleset


@pytest.mark.parametrize(("game", "ruleset"), DEFAULT_RULESETS.items())
def test_the_registry_knows_which_games_hide_something(game, ruleset):
    assert load_ruleset(ruleset, {}, None).hides == (game in HIDING_GAMES)
