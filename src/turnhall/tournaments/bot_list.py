"""A tournament file's `bots`: house bots, submitted bots, paths and globs, and their names."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

from msgspec import Struct, structs

from turnhall.bots.mains import looks_like_a_bot
from turnhall.bots.manifest import is_manifest, read_manifest
from turnhall.bots.params import read_settings, split_settings, with_settings
from turnhall.bots.sources import LANGUAGE_OF_SUFFIX, language_of
from turnhall.errors import InputError, suggestion
from turnhall.files.document import Document, shown
from turnhall.files.names import clean_name, printable
from turnhall.house import HOUSE_BOTS, HOUSE_PREFIX, HOUSE_REFERENCES
from turnhall.matches.clock import Clock
from turnhall.runtime.limits import limit

_SUBMITTED = re.compile(r"[^/@\\*?\[.~][^/@\\*?\[]*/([^/@\\*?\[]+)(?:@(\d{1,9}))?")
_ARCHIVES = (".tar.gz", ".tgz", ".zip")


class BotEntry(Struct, frozen=True):
    name: str
    """Empty for a house or submitted bot, unless the file gives one."""
    reference: str
    """`house:NAME`, `OWNER/NAME[@VERSION]`, or a path as the file has it."""
    path: Path | None
    """Absolute, for a bot that is a file or a folder."""
    key: str = "bots"
    """Its place in the document, for `Document.error`."""
    settings: str = ""
    """Of its parameters, such as `depth=4`."""
    own_name: str = ""
    """A file's name without its settings, where `name` is made of both."""
    clock: Clock | None = None
    """Its own, in a comparison."""


def read_bots(document: Document, key: str = "bots") -> list[BotEntry]:
    """In seeding order. A glob adds, in sorted order, the bots that aren't listed otherwise."""
    most = limit("tournament_bots")
    items = document.items(key, [])
    if len(items) > most:
        raise _too_many(document, key)
    listed = [_listed(document, f"{key}.{index}") for index in range(len(items))]
    taken = {_played(entry.path, entry.settings) for entry, _ in listed if entry.path}
    entries: list[BotEntry] = []
    for entry, is_glob in listed:
        entries += _expanded(document, entry, taken) if is_glob else [entry]
        if len(entries) > most:
            raise _too_many(document, entry.key)
    return _named(document, entries)


def names_a_file(reference: str) -> bool:
    """Whether a BOT on the command line is a path, though perhaps a wrong one."""
    bot, _ = split_settings(reference, os.path.exists)
    is_house = bot.lower().startswith(HOUSE_PREFIX)
    return not is_house and (os.path.exists(bot) or not _looks_submitted(bot))


def _too_many(document: Document, key: str) -> InputError:
    return document.error(key, f"too many bots; the limit is {limit('tournament_bots'):,}.")


def _listed(document: Document, key: str) -> tuple[BotEntry, bool]:
    """An item of the list, and whether it is a glob."""
    name = in_table = ""
    if isinstance(item := document.get(key), dict):
        document.check_keys(item, ("name", "bot", "params"), key)
        in_table = read_settings(document, f"{key}.params")
        if "name" in item:
            given = document.text(f"{key}.name")
            try:
                name = clean_name(given, "a bot's name")
            except InputError as error:
                raise document.error(f"{key}.name", str(error)) from None
        key += ".bot"
    reference = document.text(key).strip()
    if not reference or "\0" in reference:
        raise document.error(key, f"{shown(reference)} is no bot. Give house:NAME or a path.")
    with document.at(key):
        reference, after_name = split_settings(reference, partial(_is_there, document))
    entry, is_glob = _found(document, key, name, reference)
    settings = ",".join(filter(None, (after_name, in_table)))
    return structs.replace(entry, settings=settings), is_glob


def _written(reference: str) -> str:
    return os.path.expanduser(reference.replace("\\", "/"))


def _is_there(document: Document, reference: str) -> bool:
    return document.folder is not None and os.path.exists(document.folder / _written(reference))


def _found(document: Document, key: str, name: str, reference: str) -> tuple[BotEntry, bool]:
    if reference.lower().startswith(HOUSE_PREFIX):
        house = HOUSE_PREFIX + reference[len(HOUSE_PREFIX) :].strip().lower()
        if house not in HOUSE_REFERENCES:
            hint = suggestion(house[len(HOUSE_PREFIX) :][:60], HOUSE_BOTS)
            raise document.error(
                key,
                f"unknown house bot {shown(reference)}.{hint}"
                f" There are {', '.join(HOUSE_REFERENCES)}.",
            )
        return BotEntry(name, house, None, key), False

    written = _written(reference)
    if document.folder is not None and os.path.exists(path := document.folder / written):
        return BotEntry(name, reference, _absolute(path), key), False
    if _looks_submitted(reference):
        return BotEntry(name, reference, None, key), False
    if document.folder is None:
        raise document.error(
            key,
            f"{shown(reference)} would be a file, and files can't be read from here."
            " Submit the bot, and list it as OWNER/NAME.",
        )
    if not re.search(r"[*?\[]", written):
        raise document.error(key, _missing(reference, document.folder / written))
    if name:
        raise document.error(key, f"{shown(reference)} is a glob, so it can't have one name.")
    return BotEntry("", written, None, key), True


def _absolute(path: Path) -> Path:
    """Keeps a link's own name, which names the bot."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _looks_submitted(reference: str) -> bool:
    """`bots/mine.py` is a missing file, not the bot `mine.py` of the user `bots`."""
    match = _SUBMITTED.fullmatch(reference)
    suffixes = (*LANGUAGE_OF_SUFFIX, *_ARCHIVES)
    return match is not None and bool(match[2] or not match[1].lower().endswith(suffixes))


def _missing(reference: str, path: Path) -> str:
    try:
        neighbours = [entry.name for entry in islice(path.parent.iterdir(), 2000)]
    except OSError:
        neighbours = []
    if reference.lower() in HOUSE_BOTS:
        hint = f' Did you mean "{HOUSE_PREFIX}{reference.lower()}"?'
    else:
        hint = suggestion(path.name[:60], neighbours)
    return (
        f"the bot {shown(reference)} is not there.{hint} A bot is house:NAME, a path from"
        " this file's folder, or a submitted OWNER/NAME@VERSION."
    )


def _is_bot(path: Path) -> bool:
    """A glob such as `bots/*` also finds notes, word lists and caches."""
    try:
        if path.is_dir():
            return any(map(is_manifest, path.iterdir())) or looks_like_a_bot(path)
        return path.is_file() and bool(path.name.lower().endswith(_ARCHIVES) or language_of(path))
    except OSError:
        # Packing it will say what is wrong, where leaving it out would say nothing.
        return True


def _expanded(document: Document, pattern: BotEntry, taken: set[str]) -> Iterator[BotEntry]:
    folder = document.folder or Path()
    found = glob.iglob(pattern.reference, root_dir=folder, recursive=True)
    bots = (match for match in found if _is_bot(folder / match))
    matches = sorted(islice(bots, limit("tournament_bots") + 1))
    if not matches:
        raise document.error(pattern.key, f"{shown(pattern.reference)} matches no bot.")
    if len(matches) > limit("tournament_bots"):
        raise _too_many(document, pattern.key)
    for match in matches:
        if (played := _played(folder / match, pattern.settings)) not in taken:
            taken.add(played)
            yield BotEntry("", match, _absolute(folder / match), pattern.key, pattern.settings)


def _played(path: Path, settings: str) -> str:
    return with_settings(os.path.realpath(path), settings)


def _mended(name: str, room: int = 0) -> str:
    """A file's name was not chosen as a bot's, so it is mended rather than refused."""
    visible = re.sub(r"[\n\t\ufffd]", "-", printable(name)).strip()
    return clean_name(visible[: limit("name_characters") - room] or "bot", "a bot's name")


def _name_choices(path: Path) -> list[str]:
    """From the best name to the one least likely to clash."""
    folder = path if path.is_dir() else path.parent
    stem = path.name.removesuffix(".tar.gz") if path.name.endswith(".tar.gz") else path.stem
    if folder == path:
        try:
            stem = read_manifest(path, path.name, "").name
        except (InputError, OSError):
            # Packing it will report this.
            stem = path.name
    return [_mended(name) for name in (stem, folder.name, f"{path.parent.name}-{path.name}")]


def _named(document: Document, entries: list[BotEntry]) -> list[BotEntry]:
    used: set[str] = set()
    for entry in entries:
        if entry.name in used:
            raise document.error(entry.key, f"two bots are named {shown(entry.name)}. Rename one.")
        if entry.name:
            used.add(entry.name)

    paths = dict.fromkeys(entry.path for entry in entries if entry.path and not entry.name)
    unnamed = {path: _name_choices(path) for path in paths}
    names: dict[Path, str] = {}
    for level in range(3):
        wanted = Counter(choices[level] for choices in unnamed.values())
        for path, choices in list(unnamed.items()):
            if level == 2 or (wanted[choices[level]] == 1 and choices[level] not in used):
                names[path] = unnamed.pop(path)[level]
                used.add(names[path])

    # What still clashes, such as a file that is listed twice, is numbered.
    given_out = {entry.name for entry in entries}
    named = []
    for entry in entries:
        if entry.path and not entry.name:
            name = wanted_name = _mended(with_settings(names[entry.path], entry.settings))
            if name in given_out:
                numbered = (f"{_mended(wanted_name, room=5)}-{n}" for n in count(2))
                name = next(name for name in numbered if name not in used)
            used.add(name)
            given_out.add(name)
            entry = structs.replace(
                entry, name=name, own_name=names[entry.path] if entry.settings else ""
            )
        named.append(entry)
    return named
