"""All that a game needs from Turnhall. The names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from turnhall.errors import InputError, OptionError, suggestion
from turnhall.gamekit.game import Check, Family, Fetch, Game
from turnhall.gamekit.rules import (
    RESIGN,
    BadNotation,
    BetterMove,
    BrokenGame,
    Countdown,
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
    choose,
)

if TYPE_CHECKING:
    from turnhall.files.document import shown
    from turnhall.files.names import composed, printable
    from turnhall.files.notices import warn
    from turnhall.files.text import decode_text, open_limited, read_text
    from turnhall.gamekit.board import Board
    from turnhall.gamekit.compiled import compiled_module
    from turnhall.gamekit.formats import Fault, FileFormat, GameFile, Replayed, Verdict
    from turnhall.gamekit.simple.descriptor import SimpleDescriptor
    from turnhall.gamekit.simple.options import Option
    from turnhall.gamekit.simple.rules import SimpleGame
    from turnhall.runtime.folders import cache_folder
    from turnhall.runtime.limits import limit

__all__ = [
    "RESIGN",
    "BadNotation",
    "BetterMove",
    "Board",
    "BrokenGame",
    "Check",
    "Countdown",
    "Deal",
    "Family",
    "Fault",
    "Fetch",
    "FileFormat",
    "Game",
    "GameFile",
    "InputError",
    "Json",
    "MoveAnalysis",
    "Option",
    "OptionError",
    "Outcome",
    "Refusal",
    "Replayed",
    "Ruleset",
    "Ruling",
    "ScoreLine",
    "SimpleDescriptor",
    "SimpleGame",
    "State",
    "Verdict",
    "WordScore",
    "cache_folder",
    "choose",
    "compiled_module",
    "composed",
    "decode_text",
    "limit",
    "open_limited",
    "printable",
    "read_text",
    "shown",
    "suggestion",
    "warn",
]

# Imported on first use, so that a bot doesn't wait for what it never needs.
_LAZY = {
    "turnhall.files.document": ("shown",),
    "turnhall.files.names": ("composed", "printable"),
    "turnhall.files.notices": ("warn",),
    "turnhall.files.text": ("decode_text", "open_limited", "read_text"),
    "turnhall.gamekit.formats": ("Fault", "FileFormat", "GameFile", "Replayed", "Verdict"),
    "turnhall.gamekit.board": ("Board",),
    "turnhall.gamekit.compiled": ("compiled_module",),
    "turnhall.gamekit.simple.descriptor": ("SimpleDescriptor",),
    "turnhall.gamekit.simple.options": ("Option",),
    "turnhall.gamekit.simple.rules": ("SimpleGame",),
    "turnhall.runtime.folders": ("cache_folder",),
    "turnhall.runtime.limits": ("limit",),
}


# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
