"""A TOML file written by a person, whose every error names the file and the line."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from turnhall.errors import InputError, suggestion
from turnhall.files.text import decode_text, open_limited
from turnhall.files.toml_errors import syntax_error
from turnhall.files.toml_lines import fold_key, line_of_key

T = TypeVar("T")
Keyword = TypeVar("Keyword", bound=str)

_MAX_DEPTH = 16
# Room for a 256-bit seed.
_MAX_NUMBER_BITS = 512
# tomllib takes quadratic time over a key of very many parts, so these are refused unparsed.
_ENDLESS_KEY = re.compile(
    r"""(?:^|[\[{,])[ \t]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){32}""",
    re.MULTILINE,
)
# tomllib spends a kilobyte on each table, and 4 MB of text can open more than a million.
_MAX_KEYS = 50_000
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_PATH = re.compile(r"/|\.[a-z]{1,4}$")
# What TOML makes of ".\bot.py" or "lists\ru.txt".
_ESCAPED_PATH = re.compile(r"[^\s\b]*(?:[\b\f\n\r\t][^\s\b]+)+")


def shown(value: object) -> str:
    """Quote a user's value in a message, cut short if it is long."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if len(text) > 60:
        text = text[:60] + "…"
    return f'"{text}"' if isinstance(value, str) else text


class Document:
    """Keys are dotted, and list items count from 0: `rules.size`, `stages.1.games`.

    A getter returns `default` for a missing key, and without a default requires the key.
    """

    def __init__(self, data: dict[str, Any], source: str, where: str, folder: Path | None) -> None:
        self.source = source
        self.where = where
        self.folder = folder
        """What paths in the document are relative to; None where it may name no files."""
        self.data: dict[str, Any] = self._folded(data, ())

    def error(self, key: str, message: str) -> InputError:
        line = line_of_key(self.source, key) if key else None
        if isinstance(value := self.get(key), str) and _ESCAPED_PATH.fullmatch(value[:300]):
            message += (
                " A backslash in double quotes is an escape. Write a path with /, or in single"
                " quotes."
            )
        return InputError(f"{self.where}{f', line {line}' if line else ''}: {message}")

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Give an `InputError` in this block the file, and the key's line."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def check_keys(
        self, mapping: Iterable[str], allowed: Collection[str], prefix: str = ""
    ) -> None:
        """Refuse a key that isn't allowed. `prefix` is the dotted key of `mapping` itself."""
        given = list(mapping)
        for key in given:
            if key not in allowed:
                # With "game" there already, "game_count" must be a slip for "games".
                absent = [each for each in allowed if each not in given]
                hint = suggestion(key[:60], absent) or suggestion(key[:60], allowed)
                hint = hint or f" The keys are: {', '.join(allowed)}."
                path = f"{prefix.rstrip('.')}.{key}" if prefix else key
                raise self.error(path, f"unknown key {shown(key)}.{hint}")

    def get(self, key: str) -> Any:
        """The value as written, or None."""
        value: Any = self.data
        for part in key.split("."):
            if isinstance(value, dict):
                value = value.get(part)
            elif isinstance(value, list) and part.isdigit() and int(part) < len(value):
                value = value[int(part)]
            else:
                return None
        return value

    def text(self, key: str, default: str | None = None) -> str:
        return self._typed(key, default, str, "text in quotes")

    def flag(self, key: str, default: bool | None = None) -> bool:
        return self._typed(key, default, bool, "true or false")

    def integer(
        self, key: str, default: int | None = None, *, least: int = 0, most: int = 2**31 - 1
    ) -> int:
        value = self._typed(key, default, int, "a whole number")
        if not least <= value <= most:
            raise self._wrong(key, f"at least {least:,}" if value < least else f"at most {most:,}")
        return value

    def choice(
        self, key: str, choices: Collection[Keyword], default: Keyword | None = None
    ) -> Keyword:
        """One of some keywords; `Round Robin` means `round-robin`."""
        given = re.sub(r"[\s_–—]+", "-", self.text(key, default).strip().lower())
        for choice in choices:
            if given == choice.replace("_", "-"):
                return choice
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise self._wrong(key, f"one of {listed}", suggestion(given[:60], choices))

    def table(self, key: str, default: dict[str, Any] | None = None) -> dict[str, Any]:
        return self._typed(key, default, dict, "a table")

    def items(self, key: str, default: list[Any] | None = None) -> list[Any]:
        return self._typed(key, default, list, "a list in [ ]")

    def texts(self, key: str, default: list[str] | None = None) -> list[str]:
        values = self.items(key, default)
        for index, value in enumerate(values):
            if not isinstance(value, str):
                raise self._wrong(f"{key}.{index}", "text in quotes")
        return values

    def _typed(self, key: str, default: T | None, kind: type[T], expected: str) -> T:
        value = self.get(key)
        if value is None:
            if default is None:
                raise self.error(key, f'the key "{key.rpartition(".")[2]}" is missing.')
            return default
        if type(value) is not kind:
            raise self._wrong(key, expected)
        return value

    def _wrong(self, key: str, expected: str, hint: str = "") -> InputError:
        parent, _, name = key.rpartition(".")
        subject = f"each item of {parent.rpartition('.')[2]}" if name.isdigit() else name
        return self.error(key, f"{subject} must be {expected}, not {shown(self.get(key))}.{hint}")

    def _folded(self, value: Any, path: tuple[str, ...]) -> Any:
        if len(path) > _MAX_DEPTH:
            raise _too_deep(self.where)
        if isinstance(value, int) and value.bit_length() > _MAX_NUMBER_BITS:
            raise InputError(f"{self.where}: the number in {shown(path[0])} is too long.")
        if isinstance(value, list):
            return [self._folded(item, (*path, "")) for item in value]
        if not isinstance(value, dict):
            return value
        folded = {}
        for key, item in value.items():
            # A bot's parameters keep the names that its code reads them by.
            name = key if path[-1:] == ("params",) and path[0] != "rules" else fold_key(key)
            if name in folded:
                raise InputError(f"{self.where}: the key {shown(name)} is given twice. Keep one.")
            folded[name] = self._folded(item, (*path, name))
        return folded


def _too_deep(where: str) -> InputError:
    return InputError(f"{where}: lists or tables are nested more than {_MAX_DEPTH} deep.")


def _count_keys(text: str) -> int:
    return sum(map(text.count, "=.[{"))


def parse_document(text: str, where: str, folder: Path | None = None) -> Document:
    """Parse TOML that is already in hand. `where` names it in errors."""
    if _ENDLESS_KEY.search(text):
        raise _too_deep(where)
    if _count_keys(text) > _MAX_KEYS and _count_keys(_STRING_OR_COMMENT.sub("", text)) > _MAX_KEYS:
        raise InputError(f"{where} has more than {_MAX_KEYS:,} keys, lists and tables.")
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise syntax_error(text, where, error) from None
    except RecursionError:
        raise _too_deep(where) from None
    except ValueError:
        raise InputError(f"{where}: a number is too long.") from None
    return Document(data, text, where, folder)


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else found[0], text)


def read_document(path: Path, fit: Callable[[Document], float] | None = None) -> Document:
    """`fit` is as for `read_text`. It may raise `InputError` of a reading that is of no use."""
    with open_limited(path, "document_mb") as file:
        return decode_document(file.read(), path, fit)


def decode_document(
    data: bytes, path: Path, fit: Callable[[Document], float] | None = None
) -> Document:
    """As `read_document`, for bytes already in hand."""

    def fit_of(text: str) -> float:
        try:
            document = parse_document(text, str(path), path.parent)
            return fit(document) if fit else _share_of_files_found(document)
        except InputError:
            return 0

    text = decode_text(data, str(path), fit_of, without_comments)
    return parse_document(text, str(path), path.parent)


def _share_of_files_found(document: Document) -> float:
    """A bot or a word list that a document names exists only under its name as rightly read."""
    texts = {text.replace("\\", "/") for text in _texts_in(document.data) if not text.isascii()}
    paths = [text for text in texts if _PATH.search(text)]
    found = sum(os.path.exists(os.path.join(document.folder or "", path)) for path in paths)
    return found / len(paths) if paths else 1


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
