"""A game's descriptor: all that the rest of Turnhall knows about it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from turnhall.gamekit.rules import Json, Ruleset

Fetch = Callable[[str], Path]
"""Gives a local file from the SHA-256 of its bytes."""


class Game(ABC):
    """A package names an instance of this in the entry-point group `turnhall.games`.

    Most commands import every descriptor, so it should import its rules only when they are used.
    """

    name: str
    """One lower-case word. It is the entry point's name, and the game's key in the bot protocol."""
    title: str
    rulesets: tuple[str, ...]
    """The built-in ones, the default first."""
    rules_version = 1
    """Raise it when a ruling or a draw could change. A hall refuses workers that differ."""
    has_chance = False
    """Play depends on the deal's key, as it does with dice or a bag of tiles."""
    has_secrets = False
    """A seat knows something that the others must not."""

    @property
    def folder(self) -> Path:
        """Where its rules text, starters and web files are."""
        return Path(sys.modules[type(self).__module__].__file__ or "").parent

    @abstractmethod
    def load(self, name: str, options: Json, base: str, folder: Path | None) -> Ruleset:
        """Build a ruleset from options as a person writes them, over the built-in one `base`.

        Paths are relative to `folder`, and refused where it is None. Raises `OptionError`.
        """

    def thaw(self, name: str, options: Json, fetch: Fetch) -> Ruleset:
        """Rebuild a ruleset from `Ruleset.options`."""
        return self.load(name, options, self.rulesets[0], None)

    @abstractmethod
    def from_setup(self, setup: Json) -> Ruleset:
        """Rebuild a ruleset inside a bot, from what `Ruleset.setup` told it."""
