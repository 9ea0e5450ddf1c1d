"""Finds, builds and names a ruleset: a built-in one, then ruleset files, then single options."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from turnhall.errors import InputError, OptionError, suggestion
from turnhall.files.document import Document, parse_document, read_document, shown
from turnhall.files.names import clean_name, printable
from turnhall.files.notices import held_notices
from turnhall.files.toml_lines import fold_key
from turnhall.gamekit import Fetch, Game, Json, Ruleset
from turnhall.games.registry import (
    GameUnavailable,
    built_in_rulesets,
    descriptor_of,
    entry_points,
    game_named,
    game_of,
    is_available,
)
from turnhall.runtime.limits import limit

_MAX_FILES = 8
_VERSION = "rules_version"
_KEYWORD = re.compile(r"[A-Za-z -]{1,40}")


class _Layer(NamedTuple):
    """Options from one source. Each replaces what earlier layers gave."""

    options: Json
    folder: Path | None
    document: Document | None = None
    prefix: str = ""
    name: str = ""


def load_ruleset(game: str, rules: Mapping[str, Any], folder: Path | None) -> Ruleset:
    """`game` is a built-in name or a ruleset file. With no `folder`, every path is refused.

    A fault in `game` or `rules` is an `OptionError`; one inside a file names the file and line.
    """
    base, layers = _resolve(game, folder, ())
    return _build(base, [*layers, _Layer(_folded(rules), folder)], {})


class Recipe(NamedTuple):
    """A built-in ruleset, and what files and a command lay over it."""

    base: str
    layers: list[_Layer]

    def build(self, more: Json | None = None) -> Ruleset:
        return _build(self.base, [*self.layers, _Layer(more or {}, Path())], {})

    def build_former(self) -> Ruleset | None:
        """What it gave under `Game.former_defaults`, name and all. None if they don't matter."""
        game = descriptor_of(self.base)
        defaults = game.former_defaults.get(self.base, {})
        if _merged(game, self.layers, defaults) == _merged(game, self.layers, {}):
            return None
        # Whatever there is to say of its files, `build` has said.
        with held_notices(), suppress(InputError):
            return _build(self.base, self.layers, defaults)
        return None


def ruleset_in(
    document: Document, game: str | None = None, rules: Mapping[str, Any] | None = None
) -> Ruleset:
    return recipe_in(document, game, rules).build()


def recipe_in(
    document: Document, game: str | None = None, rules: Mapping[str, Any] | None = None
) -> Recipe:
    """Any file's `game` and `[rules]`, under a command's `--game` and `--rule`."""
    if game is None:
        base, layers = _resolve_key(document, "game", ())
    else:
        base, layers = _resolve(game, Path(), ())
    layers.append(_Layer(document.table("rules", {}), document.folder, document, "rules."))
    return Recipe(base, [*layers, _Layer(_folded(rules or {}), Path())])


def former_name(base: str) -> str:
    """What a built-in ruleset is called when it is given its `Game.former_defaults`."""
    defaults = descriptor_of(base).former_defaults.get(base, {})
    return " ".join([base, *(_as_typed(key, defaults[key]) for key in sorted(defaults))])


def parse_rule_options(texts: Iterable[str] | None) -> Json:
    """Read `--rule KEY=VALUE` options. A value is TOML if it can be, and else plain text."""
    rules = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise InputError(f"--rule {shown(text)}: write KEY=VALUE, as in size=4x4.")
        try:
            parsed = parse_document(f"value = {value}", f"--rule {key}").data["value"]
        except InputError:
            if value[0] in "[{":
                raise
            parsed = value
        # TOML would read the size 0x5 as a number in hex.
        rules[fold_key(key)] = value if value.startswith("0x") else parsed
    return rules


def options_json(ruleset: Ruleset) -> str:
    """The canonical text of a ruleset's options."""
    options = ruleset.options() | version_option(ruleset)
    return json.dumps(options, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def version_option(ruleset: Ruleset) -> Json:
    """Stored beside the options once it is raised, so that old matches aren't judged anew."""
    version = game_named(ruleset.game).rules_version
    return {} if version == 1 else {_VERSION: version}


def has_rules(game: str, options: Json) -> bool:
    """Whether stored options are of a game that is installed, with the same rules."""
    return is_available(game) and options.get(_VERSION, 1) == game_named(game).rules_version


def _without_version(game: Game, options: Json, default: int) -> Json:
    if (version := options.get(_VERSION, default)) != game.rules_version:
        raise GameUnavailable(
            f"this needs version {str(version)[:20]} of the rules of {game.name}, and version "
            f"{game.rules_version} is installed."
        )
    return {key: value for key, value in options.items() if key != _VERSION}


def ruleset_id(ruleset: Ruleset) -> str:
    """The same for any two rulesets that play alike, whatever they are called."""
    return hashlib.sha256(f"{ruleset.game}\n{options_json(ruleset)}".encode()).hexdigest()[:16]


def thaw_ruleset(game: str, name: str, options: Json, fetch: Fetch) -> Ruleset:
    """Rebuild a ruleset from its `game`, `name` and `options()`."""
    descriptor = game_named(game)
    return descriptor.thaw(name, _without_version(descriptor, options, 1), fetch)


def _folded(rules: Mapping[str, Any]) -> Json:
    return {fold_key(key): value for key, value in rules.items()}


def _resolve(game: str, folder: Path | None, seen: tuple[str, ...]) -> tuple[str, list[_Layer]]:
    if game_of(base := game.strip().lower()):
        return base, []
    if base.partition(":")[0] in entry_points() and not (folder and (folder / game).is_file()):
        try:
            game_named(base)
        except GameUnavailable as error:
            raise OptionError("game", str(error)) from None
    choices = f"Name one of {', '.join(built_in_rulesets())}"
    unknown = f"unknown game {shown(game)}.{suggestion(game[:60], built_in_rulesets())} {choices}"
    if folder is None:
        raise OptionError("game", f"{unknown}; a ruleset file can't be read from here.")
    path = folder / game.replace("\\", "/")
    if not os.path.exists(path) or os.path.isdir(path):
        raise OptionError("game", f"{unknown}, or a ruleset file that exists.")
    if os.path.realpath(path) in seen or len(seen) >= _MAX_FILES:
        raise OptionError("game", f"{path} extends itself, or over {_MAX_FILES} files in a row.")
    document = read_document(path)
    if "extends" not in document.data:
        first = next(iter(built_in_rulesets()))
        raise document.error(
            "game", f'a ruleset file says what it starts from, as in extends = "{first}".'
        )
    base, layers = _resolve_key(document, "extends", (*seen, os.path.realpath(path)))
    name = document.text("name", path.stem[: limit("name_characters")])
    with document.at("name"):
        name = clean_name(name, "a ruleset's name")
    options = {k: v for k, v in document.data.items() if k not in ("extends", "name", "rules")}
    layers.append(_Layer(options, document.folder, document))
    layers.append(_Layer(document.table("rules", {}), document.folder, document, "rules.", name))
    return base, layers


def _resolve_key(document: Document, key: str, seen: tuple[str, ...]) -> tuple[str, list[_Layer]]:
    try:
        return _resolve(document.text(key), document.folder, seen)
    except OptionError as error:
        raise document.error(key, str(error)) from None


def _build(base: str, layers: list[_Layer], defaults: Json) -> Ruleset:
    layers = [layer for layer in layers if layer.options or layer.name]
    if not layers:
        return _built_in(base, defaults)
    game = descriptor_of(base)
    options = _without_version(game, _merged(game, layers, defaults), game.rules_version)
    folder = None if any(layer.folder is None for layer in layers) else layers[-1].folder
    try:
        ruleset = game.load(base, options, base, folder)
    except OptionError as error:
        raise _located(error, layers) from None
    ruleset.name = _name(ruleset, base, options, layers, defaults)
    return ruleset


def _merged(game: Game, layers: list[_Layer], defaults: Json) -> Json:
    options = dict(defaults)
    for layer in layers:
        if layer.options.keys() & game.exclusive_options:
            options = {k: v for k, v in options.items() if k not in game.exclusive_options}
        for key, value in layer.options.items():
            options[key] = _tidied(value, layer.folder if key in game.file_options else None)
    return options


def _built_in(base: str, defaults: Json) -> Ruleset:
    return descriptor_of(base).load(base, defaults, base, None)


def _is_path(value: object) -> bool:
    return isinstance(value, str) and any(c in value for c in "./\\")


def _tidied(value: Any, folder: Path | None) -> Any:
    """Put a keyword in lower case, and make a path absolute, where `folder` is given."""
    if not isinstance(value, str):
        return value
    if folder is not None:
        path = folder / os.path.expanduser(value.replace("\\", "/").replace("\0", ""))
        if _is_path(value) or os.path.isfile(path):
            return str(path.absolute())
    return value.strip().lower() if _KEYWORD.fullmatch(value) else value


def _located(error: OptionError, layers: list[_Layer]) -> InputError:
    """The error with the file and line of the layer that gave its option, if a file did."""
    key = error.key.partition(".")[0]
    layer = next((layer for layer in reversed(layers) if key in layer.options), layers[-1])
    if layer.document is None:
        return error
    return layer.document.error(layer.prefix + error.key, str(error))


def _name(ruleset: Ruleset, base: str, options: Json, layers: list[_Layer], defaults: Json) -> str:
    """The base's or a file's name, then the options that differ; with part of the id if cut."""
    canonical, built_in = ruleset.options(), _comparable_options(base, options, defaults)
    if canonical == built_in:
        return base
    name, keys = base, set[str]()
    for layer in layers:
        keys.update(layer.options)
        # A file may not pose as a built-in ruleset.
        if layer.name and not game_of(layer.name.lower()):
            name, keys = layer.name, set()
    if name == base:
        keys = {key for key in keys if key not in built_in or built_in[key] != canonical.get(key)}
    parts, is_whole = [name], True
    for key in sorted(keys & options.keys()):
        may_be_file = key in descriptor_of(base).file_options
        value = options[key] if may_be_file else canonical.get(key, options[key])
        if not isinstance(value, str | int | float):
            value = options[key]
        is_short = isinstance(value, str | int | float) and len(str(value)) <= 16
        if is_short and not (may_be_file and _is_path(value)):
            parts.append(_as_typed(key, value))
        else:
            parts.append(key)
            is_whole = False
    text, most = printable(" ".join(" ".join(parts).split())), limit("name_characters")
    if is_whole and len(text) <= most:
        return text
    return f"{text[: most - 9].rstrip()} ({ruleset_id(ruleset)[:6]})"


def _as_typed(key: str, value: object) -> str:
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def _comparable_options(base: str, options: Json, defaults: Json) -> Json:
    """The built-in options, unless they surely differ: their files can be slow, or absent."""
    for key in descriptor_of(base).file_options:
        value = options.get(key)
        if value and (not isinstance(value, str) or _is_path(value)):
            return {}
    try:
        return _built_in(base, defaults).options()
    except InputError:
        return {}
