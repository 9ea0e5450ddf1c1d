"""What a bot says about itself, in `bot.toml` or in `turnhall: key = value` comments."""

import re
import tomllib
from pathlib import Path, PurePosixPath

from msgspec import Struct

from turnhall.bots.commands import main_named, read_command, with_interpreter
from turnhall.bots.layout import nearest
from turnhall.bots.mains import main_candidates
from turnhall.bots.params import Param, read_params
from turnhall.bots.sources import (
    EXECUTABLE,
    JAR,
    language_of,
    text_of,
)
from turnhall.bots.tools import TOOLS_OF_LANGUAGE, interpreter_of, tools_called
from turnhall.errors import InputError, suggestion
from turnhall.files.document import Document, parse_document, shown
from turnhall.files.names import clean_name, composed, printable
from turnhall.files.text import decode_text
from turnhall.games.registry import built_in_rulesets, default_rulesets, game_of, ruleset_named
from turnhall.runtime.limits import KB, limit

MANIFEST_FILE = "bot.toml"
DEFAULT_PLACEMENTS = 20
CUSTOM = "custom"
# These separate the parts of `OWNER/NAME@VERSION`.
NOT_IN_BOT_NAMES = "/@"

_KEYS = ("name", "games", "run", "build", "placements", "redemptions", "params")
_MAX_PLACEMENTS = 100_000
_MAX_MANIFEST_KB = 64
_MAX_LISTED = 8
_COMMENT = re.compile(
    r"""(?:[^"'`]*?(?:#|//!?|/\*\*?)|\s*+(?:\*|\"\"\"|--|;)?)\s*+turnhall:\s*+"""
    r"""((?:params\.)?[\w-]++)\s*+=(.*)""",
    re.IGNORECASE,
)


class Manifest(Struct, frozen=True):
    """How to build and start a bot. Its commands run in its own folder."""

    name: str
    rulesets: tuple[str, ...] = ()
    """The built-in ones that its `games` key names, on which it is tried. Empty means any game."""
    run: tuple[str, ...] = ()
    """The command's words. Empty where `source` and `language` say how to build and run it."""
    build: tuple[str, ...] = ()
    placements: int = DEFAULT_PLACEMENTS
    language: str = CUSTOM
    """That of `source`; `CUSTOM` for a bot that gives its own commands."""
    source: str = ""
    """The main file, with / after any folders."""
    interpreter: tuple[str, ...] = ()
    """What that file's #! line names, if it is a script."""
    redemptions: bool = False
    """Its placements are chosen among those that redeem blanks too."""
    params: dict[str, Param] = {}
    arguments: tuple[str, ...] = ()
    """For the program that is made of `source`."""
    cargo_file: str = ""
    """The Cargo.toml by which `source` is built, if any."""

    @property
    def games(self) -> tuple[str, ...]:
        """It may be entered under any rules of these games."""
        return tuple(dict.fromkeys(game_of(name) or name for name in self.rulesets))

    @property
    def tools(self) -> tuple[str, ...]:
        """Those that a machine must have to build and run it."""
        if self.language == JAR:
            return ("java",)
        called = tools_called(self.build, self.run, self.interpreter)
        return TOOLS_OF_LANGUAGE.get(self.language, called) + ("cargo",) * bool(self.cargo_file)


def read_manifest(folder: Path, default_name: str, where: str) -> Manifest:
    """Read the bot in `folder`. Errors name its files with `where` in front."""
    document = _manifest_file(folder, where)
    if document is None or document.get("run") is None:
        source = _main_source(folder, where, document)
        document = _merged(document, _comments(folder, source, where))
    else:
        source = None
    run, build = read_command(document, "run"), read_command(document, "build")
    if build and not run:
        raise document.error("build", 'a bot that has "build" also needs "run", to start it.')
    arguments: tuple[str, ...] = ()
    if build:
        run = with_interpreter(folder, run)
    elif run and (named := main_named(folder, run, document.get("run"))):
        (source, arguments), run = named, ()
        document = _merged(document, _comments(folder, source, where))
    language = language_of(folder / source) if source and not run else None
    return Manifest(
        name=_name(document, default_name),
        rulesets=_rulesets(document),
        run=run,
        build=build,
        placements=document.integer("placements", DEFAULT_PLACEMENTS, most=_MAX_PLACEMENTS),
        language=language or CUSTOM,
        source=str(source or ""),
        interpreter=interpreter_of(folder / source) if source and language == EXECUTABLE else (),
        redemptions=document.flag("redemptions", False),
        params=read_params(document),
        arguments=arguments,
        cargo_file=_cargo_file(folder, source) if source and language == "rust" else "",
    )


def is_manifest(file: Path) -> bool:
    """Windows ignores case, and Notepad adds .txt unseen."""
    return file.name.lower() in (MANIFEST_FILE, f"{MANIFEST_FILE}.txt") and file.is_file()


def _manifest_file(folder: Path, where: str) -> Document | None:
    for file in sorted(folder.iterdir()):
        if is_manifest(file):
            place = where + file.name
            if file.stat().st_size > _MAX_MANIFEST_KB * KB:
                raise InputError(f"{place} is larger than the limit of {_MAX_MANIFEST_KB} KB.")
            document = parse_document(decode_text(file.read_bytes(), place), place)
            document.check_keys(document.data, _KEYS)
            return document
    return None


def _main_source(folder: Path, where: str, document: Document | None) -> PurePosixPath:
    candidates = main_candidates(folder)
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        listed = printable(", ".join(map(str, candidates[:_MAX_LISTED])))
        example = printable(str(candidates[0]))
        found = f"any of {listed} could be the bot"
        cure = f'Name its main file in {MANIFEST_FILE}, as in run = "{example}".'
    else:
        found = "it has no source file in Python, JavaScript, C, C++, Rust, Java or Go"
        cure = f'Bring a program for Linux, or say how to start it with "run" in {MANIFEST_FILE}.'
    if document is not None:
        raise document.error("", f'the key "run" is missing, and {found}. {cure}')
    bot = where.rstrip("/: ") or "the bot"
    raise InputError(f"{bot} has no {MANIFEST_FILE}, and {found}. {cure}")


def _cargo_file(folder: Path, source: PurePosixPath) -> str:
    """A file at the top is built by rustc alone."""
    return str(nearest(folder, source, "Cargo.toml") or "") if source.parent.parts else ""


def _comments(folder: Path, source: PurePosixPath, where: str) -> Document:
    """The comments as a TOML text of as many lines as the source, so that errors point into it."""
    text = text_of(folder / source)
    text = "" if "\0" in text else composed(text)
    lines = []
    for line in text.split("\n"):
        found = "turnhall:" in line.lower() and _COMMENT.match(line[:1000])
        lines.append(f"{found[1]} = {_toml_value(found[2])}" if found else "")
    document = parse_document("\n".join(lines), f"{where}{source}")
    document.check_keys(document.data, _KEYS)
    return document


def _toml_value(written: str) -> str:
    """In a comment, text needs no quotes."""
    value = written.strip().removesuffix("*/").removesuffix('"""').strip()
    try:
        tomllib.loads(f"key = {value}")
    except (ValueError, RecursionError):
        if value and value[0] not in "\"'[“«":
            value = re.split(r"\s+(?:#|//)\s", value)[0]
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return value


def _merged(document: Document | None, comments: Document) -> Document:
    """bot.toml has the last word. A comment's value is checked here, where its line is known."""
    if document is None:
        return comments
    _name(comments, "")
    _rulesets(comments)
    read_command(comments, "run")
    read_command(comments, "build")
    comments.integer("placements", 0, most=_MAX_PLACEMENTS)
    comments.flag("redemptions", False)
    read_params(comments)
    params = comments.table("params", {}) | document.table("params", {})
    document.data = comments.data | document.data | {"params": params}
    return document


def _name(document: Document, default: str) -> str:
    if document.get("name") is None:
        # A file's name was not chosen as a bot's, so it is mended rather than refused.
        mended = re.sub(rf"[{NOT_IN_BOT_NAMES}\n\t\ufffd]", "-", printable(default))
        return composed(mended)[: limit("name_characters")].strip() or "bot"
    name = document.text("name")
    try:
        return clean_name(name, "a bot's name", forbidden=NOT_IN_BOT_NAMES)
    except InputError as error:
        raise document.error("name", str(error)) from None


def _rulesets(document: Document) -> tuple[str, ...]:
    given = document.get("games")
    names = re.findall(r"[^\s,]+", given) if isinstance(given, str) else document.texts("games", [])
    rulesets = []
    for name in names:
        with document.at("games"):
            rulesets.append(ruleset := ruleset_named(name.strip().lower()))
        if ruleset is None:
            known = [*(default_rulesets() | built_in_rulesets())]
            hint = suggestion(name[:60], known) or f" The games are: {', '.join(known)}."
            raise document.error("games", f"unknown game {shown(name)}.{hint}")
    return tuple(dict.fromkeys(filter(None, rulesets)))
