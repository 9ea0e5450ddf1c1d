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
    from turnhall.gamekit.board import Board
    from turnhall.gamekit.formats import Fault, FileFormat, GameFile, Replayed, Verdict
    from turnhall.gamekit.simple.options import Option
    from turnhall.gamekit.simple.rules import SimpleGame
    from turnhall.gamekit.web import BlankBoard, Field, Pages

    # isort: split
    # Not public: helpers for the games that ship with Turnhall, which import only this module.
    from turnhall.files.document import shown as shown
    from turnhall.files.names import composed as composed
    from turnhall.files.names import printable as printable
    from turnhall.files.notices import warn as warn
    from turnhall.files.text import decode_text as decode_text
    from turnhall.files.text import open_limited as open_limited
    from turnhall.files.text import read_text as read_text
    from turnhall.gamekit.compiled import compiled_module as compiled_module
    from turnhall.gamekit.simple.descriptor import SimpleDescriptor as SimpleDescriptor
    from turnhall.runtime.folders import cache_folder as cache_folder
    from turnhall.runtime.limits import limit as limit

__all__ = [
    "RESIGN",
    "BadNotation",
    "BetterMove",
    "BlankBoard",
    "Board",
    "BrokenGame",
    "Check",
    "Countdown",
    "Deal",
    "Family",
    "Fault",
    "Fetch",
    "Field",
    "FileFormat",
    "Game",
    "GameFile",
    "InputError",
    "Json",
    "MoveAnalysis",
    "Option",
    "OptionError",
    "Outcome",
    "Pages",
    "Refusal",
    "Replayed",
    "Ruleset",
    "Ruling",
    "ScoreLine",
    "SimpleGame",
    "State",
    "Verdict",
    "WordScore",
    "choose",
    "suggestion",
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
    "turnhall.gamekit.web": ("BlankBoard", "Field", "Pages"),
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
