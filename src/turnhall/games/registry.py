"""The installed games, found through the entry-point group `turnhall.games`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from turnhall.gamekit import BrokenGame, Family, Game, InputError

if TYPE_CHECKING:
    from turnhall.gamekit import FileFormat

_SECTION = "[turnhall.games]"
_PROTOCOL_KEYS = (
    *("match", "game", "seat", "players", "clock", "params"),
    *("time_ms", "seed", "scores", "moves", "legal", "notation"),
)


class EntryPoint(NamedTuple):
    package: str
    target: str
    """`MODULE:ATTRIBUTE`."""
    metadata: str
    """The folder whose `entry_points.txt` declares it."""

    @property
    def module(self) -> str:
        """The top-level module of `target`."""
        return self.target.partition(":")[0].partition(".")[0].strip()


@cache
def entry_points(prefix: str = "") -> dict[str, EntryPoint]:
    """By the game's name. Ours come first, and no other package can take their names.

    The files are read here because importing `importlib.metadata` would slow each bot's start.
    `prefix` keeps to the packages whose metadata folder starts with it.
    """
    found = [
        (package != "turnhall", name, EntryPoint(package, target, metadata))
        for package, metadata, text in _entry_point_files(prefix)
        for line in text.partition(_SECTION)[2].partition("\n[")[0].splitlines()
        if "=" in line
        for name, target in [map(str.strip, line.split("=", 1))]
    ]
    points: dict[str, EntryPoint] = {}
    for _, name, point in sorted(found, key=lambda each: each[:2]):
        points.setdefault(name, point)
    return points


def _entry_point_files(prefix: str) -> Iterator[tuple[str, str, str]]:
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith((".dist-info", ".egg-info")) and name.startswith(prefix):
                    metadata = f"{folder}/{name}"
                    # Most packages have none, and asking is cheaper than an exception.
                    if os.access(path := f"{metadata}/entry_points.txt", os.R_OK):
                        with open(path, "rb", buffering=0) as file:
                            package = name.rpartition(".")[0].partition("-")[0]
                            yield package, metadata, file.read().decode(errors="replace")


class GameUnavailable(InputError):
    """The game isn't installed, fails to load, or has changed its rules since a match."""


@cache
def _loaded(name: str) -> Game | Family | str:
    """What an entry point gives, or else what is wrong with it."""
    point = entry_points("turnhall-").get(name) or entry_points()[name]
    module, _, attribute = point.target.partition(":")
    try:
        found = getattr(import_module(module.strip()), attribute.strip())
        if not isinstance(found, Game | Family):
            found = _described(found)
        if point.package != "turnhall":
            _check_descriptor(name, found)
    except (Exception, SystemExit) as error:
        where = f"{point.target}, of the package {point.package}"
        return f'the game "{name}" fails to load ({where}). {type(error).__name__}: {error}'
    return cast(Game | Family, found)


def _described(rules: object) -> Game:
    from turnhall.gamekit import SimpleDescriptor, SimpleGame

    if not (isinstance(rules, type) and issubclass(rules, SimpleGame)):
        raise BrokenGame("it must be a subclass of SimpleGame, or an instance of Game.")
    return SimpleDescriptor(rules)


def _check_descriptor(name: str, found: Game | Family) -> None:
    if found.name != name:
        raise BrokenGame(f'its name is "{found.name}", and must be that of its entry point.')
    if problem := name_problem(name):
        raise BrokenGame(problem)
    if not (found.title and (isinstance(found, Family) or found.rulesets)):
        raise BrokenGame("it needs a title, and a ruleset.")


def name_problem(name: str) -> str:
    """Why an added game can't be called that, if it can't."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
        return "a game's name is up to 32 small Latin letters, digits, - and _, from a letter."
    if name in _PROTOCOL_KEYS:
        return f'"{name}" is a key of the bot protocol, as a game\'s name will be.'
    for game in map(game_named, own_games()):
        if name in (game.name, *game.rulesets):
            return f'"{name}" is taken by {game.title}.'
    return ""


@cache
def game_named(name: str) -> Game:
    """Imports that game alone, and looks in our own package first, so that a bot starts quickly."""
    base, colon, member = name.partition(":")
    if base not in entry_points("turnhall-") and base not in entry_points():
        raise GameUnavailable(
            f'unknown game "{name[:60]}". This Turnhall has: {", ".join(installed_games())}.'
        )
    found = _loaded(base)
    if isinstance(found, str):
        raise GameUnavailable(found)
    if isinstance(found, Family) != bool(colon):
        form = base if colon else f"{base}:NAME"
        raise GameUnavailable(f'unknown game "{name[:60]}". Write {form}; see `turnhall games`.')
    try:
        return found.game(member) if isinstance(found, Family) else found
    except InputError as error:
        raise GameUnavailable(str(error)) from None


def is_available(game: str) -> bool:
    try:
        game_named(game)
    except GameUnavailable:
        return False
    return True


def installed_games() -> dict[str, Game]:
    """Those that load, without the members of families."""
    return {name: each for name in entry_points() if isinstance(each := _loaded(name), Game)}


def own_games() -> list[str]:
    """Those that every Turnhall has."""
    return [name for name in entry_points("turnhall-") if isinstance(_loaded(name), Game)]


def installed_families() -> dict[str, Family]:
    found = ((name, _loaded(name)) for name in entry_points())
    return {name: each for name, each in found if isinstance(each, Family) and each.is_installed()}


def family_members() -> list[str]:
    """Listing them imports their libraries."""
    families = installed_families().values()
    return [f"{family.name}:{member}" for family in families for member in family.members()]


def broken_games() -> dict[str, str]:
    """Why each fails to load."""
    return {name: each for name in entry_points() if isinstance(each := _loaded(name), str)}


@cache
def added_modules() -> tuple[str, ...]:
    """The prefixes, each ending in a dot, of the modules that hold added games' code."""
    points = (point for name, point in entry_points().items() if name not in own_games())
    modules = (
        point.target.partition(":")[0] if point.package == "turnhall" else point.module
        for point in points
    )
    return ("turnhall.gamekit.simple.", *(f"{module}." for module in modules))


def built_in_rulesets() -> dict[str, str]:
    """The game of each of `installed_games`' rulesets. Of two with one name, the earlier has it."""
    games: dict[str, str] = {}
    for name, game in installed_games().items():
        for ruleset in game.rulesets:
            games.setdefault(ruleset, name)
    return games


def game_of(ruleset: str) -> str | None:
    """The game with that built-in ruleset, or that member of a family. It imports no later game."""
    if ":" in ruleset:
        return ruleset if is_available(ruleset) else None
    for name in entry_points():
        if isinstance(game := _loaded(name), Game) and ruleset in game.rulesets:
            return name
    return None


def descriptor_of(name: str) -> Game:
    """By the name of a built-in ruleset, or else of a game."""
    return game_named(game_of(name) or name)


def ruleset_named(name: str) -> str | None:
    """That built-in ruleset, or that game's default. Raises `GameUnavailable` for a broken game."""
    if game_of(name):
        return name
    return game_named(name).rulesets[0] if name.partition(":")[0] in entry_points() else None


def default_rulesets() -> dict[str, str]:
    return {name: game.rulesets[0] for name, game in installed_games().items()}


@cache
def rules_versions() -> dict[str, int]:
    """A family has one for all its members."""
    games: dict[str, Game | Family] = {**installed_games(), **installed_families()}
    return {name: game.rules_version for name, game in games.items()}


def own_rules_version() -> int:
    """One version for all the built-in games: the only one that release 1 compares."""
    return max(game_named(name).rules_version for name in own_games())


def file_formats() -> dict[str, "FileFormat"]:
    """The games' own formats, by suffix. This may import their rules."""
    games = reversed(installed_games().values())
    return {suffix: each for game in games for suffix, each in game.formats().items()}


def forget() -> None:
    """Look for the installed games again."""
    for function in (entry_points, _loaded, game_named, added_modules, rules_versions):
        function.cache_clear()
