"""Where each key of a TOML text stands, which `tomllib` doesn't tell."""

import re
from collections.abc import Iterator
from contextlib import suppress

_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}'''
    r"""|'''.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+'|\#[^\n]*+|[^\s"'\#=,.\[\]{}]++|\S|\n""",
    re.DOTALL,
)
_KEYWORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]+")

KeyPath = tuple[str, ...]


def fold_key(key: str) -> str:
    """`Move-Time-MS` means `move_time_ms`. Single letters are users' data, and stay."""
    return key.lower().replace("-", "_") if _KEYWORD.fullmatch(key) else key


def line_of_key(text: str, key: str) -> int | None:
    """The line of a dotted key in valid TOML, or else of the nearest table that holds it."""
    scanner = _Scanner(text, tuple(map(fold_key, key.split("."))))
    with suppress(_Found):
        scanner.scan()
    return scanner.nearest_line


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not token.startswith("#"):
            yield token, line
        line += token.count("\n")


class _Found(Exception):
    """Ends a scan early."""


class _Scanner:
    def __init__(self, text: str, wanted: KeyPath) -> None:
        self._tokens = _tokens(text)
        self._wanted = wanted
        self._nearest_depth = 0
        self.nearest_line: int | None = None
        self._last_index: dict[KeyPath, int] = {}
        self._advance()

    def scan(self) -> None:
        table: KeyPath = ()
        while self._token:
            if self._token == "[":
                table = self._header()
            elif self._token in ("\n", "]"):
                self._advance()
            else:
                self._value(self._key(table))

    def _visit(self, path: KeyPath) -> None:
        if len(path) > self._nearest_depth and path == self._wanted[: len(path)]:
            self._nearest_depth, self.nearest_line = len(path), self._line
            if path == self._wanted:
                raise _Found

    def _advance(self) -> None:
        self._token, self._line = next(self._tokens, ("", 0))

    def _header(self) -> KeyPath:
        self._advance()
        if self._token != "[":
            return self._key(())
        self._advance()
        array = self._key(())
        self._last_index[array] = self._last_index.get(array, -1) + 1
        path = (*array, str(self._last_index[array]))
        self._visit(path)
        return path

    def _key(self, path: KeyPath) -> KeyPath:
        while self._token not in ("=", "]", ""):
            if self._token != ".":
                if path in self._last_index:
                    path = (*path, str(self._last_index[path]))
                path = (*path, fold_key(self._token.strip("\"'")))
                self._visit(path)
            self._advance()
        self._advance()
        return path

    def _value(self, path: KeyPath) -> None:
        closing = {"[": "]", "{": "}"}.get(self._token)
        if closing is None:
            while self._token not in (",", "]", "}", "\n", ""):
                self._advance()
            return
        self._advance()
        index = 0
        while self._token not in (closing, ""):
            if self._token in (",", "\n"):
                self._advance()
            elif closing == "}":
                self._value(self._key(path))
            else:
                self._visit((*path, str(index)))
                self._value((*path, str(index)))
                index += 1
        self._advance()
