"""A game's descriptor: all that the rest of Turnhall knows about it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct

from turnhall.errors import InputError
from turnhall.gamekit.rules import Json, Ruleset

if TYPE_CHECKING:
    from turnhall.gamekit.formats import FileFormat, GameFile, Replayed
    from turnhall.gamekit.web import Pages

Fetch = Callable[[str], Path]
"""Gives a local file from the SHA-256 of its bytes."""


class Check(Struct, frozen=True):
    """One line of `turnhall doctor`."""

    name: str
    ok: bool
    detail: str
    fix: str = ""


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
    """Raise it when a ruling or a draw could change. Older matches then have no replay."""
    has_chance = False
    """Play depends on the deal's key, as it does with dice or a bag of tiles."""
    has_secrets = False
    """A seat knows something that the others must not."""
    has_safe_previews = False
    """Despite chance or secrets, a move's ruling tells its maker nothing new before it is made."""
    may_reveal: tuple[str, ...] = ()
    """What tells of a secret on purpose, for `turnhall game check`: view keys, `move` or `note`."""
    variant: ClassVar[Json] = {}
    """A common house rule. A bot's check tries it too, and only notes a failure."""
    paired_options: ClassVar[Json] = {}
    """Options that change no odds, and keep the two games of a deal alike. `tune` sets them."""
    former_defaults: ClassVar[Mapping[str, Json]] = {}
    """For a built-in ruleset whose defaults have changed, the options that it had before."""
    house_hints: ClassVar[Mapping[str, int]] = {}
    """How many of the best moves a house bot's view must list, by the bot's name."""
    file_options: tuple[str, ...] = ()
    """Options whose value can be a path, relative to the file that gives it."""
    exclusive_options: tuple[str, ...] = ()
    """Different ways to give one thing, so that a later one replaces an earlier."""
    sheet_keys: tuple[str, ...] = ()
    """Options that a sheet states above its moves, for `check_sheet_key`."""

    @property
    def is_guarded(self) -> bool:
        """Whether a seat can't know all: the others' secrets, or the dice to come."""
        return self.has_chance or self.has_secrets

    @property
    def module(self) -> str:
        """The name of the module that defines it."""
        return type(self).__module__

    @property
    def folder(self) -> Path:
        """Where its rules text, starters and web files are."""
        module = sys.modules[self.module]
        path = Path(module.__file__ or "")
        # A lone module shares its folder with whatever else is installed.
        return path.parent if module.__package__ else path.with_suffix("")

    @cached_property
    def draws_from_marks(self) -> bool:
        """Whether a script of its own draws `Ruling.marks`. If not, the site draws each `State`."""
        return (self.folder / "web" / "static" / f"{self.name}.js").is_file()

    def rules_text(self) -> str:
        """Markdown, for the site."""
        from turnhall.files.text import read_text

        path = self.folder / "rules.md"
        return read_text(path, "document_mb").lstrip("\n") if path.is_file() else ""

    def pages(self) -> "Pages":
        """For the site's forms and lists: by default, `PAGES` in its subpackage `web`."""
        from turnhall.gamekit.web import Pages

        if not (self.folder / "web" / "__init__.py").is_file():
            return Pages()
        package = sys.modules[self.module].__package__
        return getattr(import_module(f"{package}.web"), "PAGES", Pages())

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

    def hints_for(self, house_bot: str) -> int:
        """How many of the best moves that house bot's view lists, by `house_hints`."""
        # In a game with no expert of its own, `strong` plays for it.
        stand_in = "strong" if house_bot == "expert" else house_bot
        return self.house_hints.get(house_bot, self.house_hints.get(stand_in, 0))

    def house_bot(self, name: str) -> Callable[[Any], str] | None:
        """A function from the SDK's `Turn` to a move, or None for a bot that plays any game."""
        return None

    def checks(self) -> list[Check]:
        """Whether this machine has what the game needs."""
        return []

    def formats(self) -> Mapping[str, "FileFormat"]:
        """By file suffix, without the dot."""
        return {}

    def sheet_options(self, ruleset: Ruleset) -> Json:
        """The options as an exported sheet gives them: `sheet_keys`, and the rest for `load`."""
        return ruleset.options()

    def check_sheet_key(self, key: str, stated: str, ruleset: Ruleset) -> None:
        """Raise `InputError` if one of `sheet_keys` doesn't agree with the sheet's ruleset."""
        return

    def sheet_notices(
        self, base: str, replayed: "Replayed", replay_formerly: Callable[[], "Replayed | None"]
    ) -> Sequence[str]:
        """How the change from `former_defaults` bears on a sheet of the built-in ruleset `base`.

        `replay_formerly` referees it under those, or gives None if the sheet overrides them.
        """
        return ()

    def files_beside(self, ruleset: Ruleset) -> Mapping[str, Path]:
        """What must be copied next to the ruleset's exports, by file name."""
        return {}

    def find_file(self, file: "GameFile", file_hash: str) -> Path:
        """Find a file that an exported record names by its hash."""
        raise InputError(f"it needs the file {file_hash}, which is missing.")


class Family(ABC):
    """Many games behind one entry point, such as another library's. Each is called `FAMILY:NAME`.

    They are loaded only when named, and a worker has all of them or none.
    """

    name: str
    title: str
    rules_version = 1

    @abstractmethod
    def is_installed(self) -> bool:
        """Whether its library is there. Most commands ask, so it must be quick."""

    @abstractmethod
    def members(self) -> Sequence[str]:
        """Without the family's name."""

    @abstractmethod
    def game(self, member: str) -> Game:
        """Raises `InputError` with the reason, if it is not among `members`."""
