"""The games that exist, and their built-in rulesets."""

from importlib import import_module

from turnhall.errors import InputError
from turnhall.games.protocol import Game

GAMES = {
    "dots": ("dots",),
    "words": ("krestoslovitsa", "classic"),
}
# Those whose rulesets say `hides`, for whoever asks without waiting for a lexicon to load.
HIDING_GAMES = ("words",)

BUILT_IN_RULESETS = {ruleset: game for game, rulesets in GAMES.items() for ruleset in rulesets}
DEFAULT_RULESETS = {game: rulesets[0] for game, rulesets in GAMES.items()}


def game_named(name: str) -> Game:
    """Import a game only when it is needed, so that a bot starts quickly."""
    if name not in GAMES:
        raise InputError(f'unknown game "{name}". This Turnhall has: {", ".join(GAMES)}.')
    game: Game = import_module(f"turnhall.games.{name}.game").GAME
    return game
