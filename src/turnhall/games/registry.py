"""The installed games, found through the entry-point group `turnhall.games`."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from turnhall.gamekit import Game, InputError

if TYPE_CHECKING:
    from turnhall.gamekit import FileFormat

_SECTION = "[turnhall.games]"


class EntryPoint(NamedTuple):
    package: str
    target: str
    """`MODULE:ATTRIBUTE`."""
    metadata: str
    """The folder whose `entry_points.txt` declares it."""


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


@cache
def game_named(name: str) -> Game:
    """Imports that game alone, and looks in our own package first, so that a bot starts quickly."""
    if (point := entry_points("turnhall-").get(name) or entry_points().get(name)) is None:
        raise InputError(f'unknown game "{name}". This Turnhall has: {", ".join(entry_points())}.')
    module, _, attribute = point.target.partition(":")
    game: Game = getattr(import_module(module), attribute)
    return game


def installed_games() -> dict[str, Game]:
    return {name: game_named(name) for name in entry_points()}


def built_in_rulesets() -> dict[str, str]:
    """The game of each built-in ruleset. If two games use one name, the earlier has it."""
    games: dict[str, str] = {}
    for name, game in installed_games().items():
        for ruleset in game.rulesets:
            games.setdefault(ruleset, name)
    return games


def default_rulesets() -> dict[str, str]:
    return {name: game.rulesets[0] for name, game in installed_games().items()}


def rules_versions() -> dict[str, int]:
    return {name: game.rules_version for name, game in installed_games().items()}


def file_formats() -> dict[str, "FileFormat"]:
    """The games' own formats, by suffix. This may import their rules."""
    games = reversed(installed_games().values())
    return {suffix: each for game in games for suffix, each in game.formats().items()}
