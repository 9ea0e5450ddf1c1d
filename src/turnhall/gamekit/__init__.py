"""All that a game needs from Turnhall. The names in `__all__` are public."""

from turnhall.errors import InputError, OptionError, suggestion
from turnhall.gamekit.chance import choose
from turnhall.gamekit.game import Fetch, Game
from turnhall.gamekit.rules import (
    RESIGN,
    BadNotation,
    Deal,
    Json,
    MoveAnalysis,
    Outcome,
    Refusal,
    Ruleset,
    Ruling,
    ScoreLine,
    State,
    WordScore,
)

__all__ = [
    "RESIGN",
    "BadNotation",
    "Deal",
    "Fetch",
    "Game",
    "InputError",
    "Json",
    "MoveAnalysis",
    "OptionError",
    "Outcome",
    "Refusal",
    "Ruleset",
    "Ruling",
    "ScoreLine",
    "State",
    "WordScore",
    "choose",
    "suggestion",
]
