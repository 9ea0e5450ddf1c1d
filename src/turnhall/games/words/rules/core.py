"""The modules that every placement passes through: compiled where they are, else as written.

Importing one by its own name gives the same rulings, more slowly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from turnhall.gamekit import compiled_module

__all__ = ["placement", "scoring"]

if TYPE_CHECKING:
    from turnhall.games.words.rules import placement, scoring
else:
    placement, scoring = (
        compiled_module(name) or import_module(name)
        for name in (f"{__package__}.placement", f"{__package__}.scoring")
    )
