"""A frozen list of words, identified by its hash."""

import hashlib
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

from turnhall.gamekit import InputError
from turnhall.games.words.lexicon.cache import cached_path, read_cached, try_to_cache, write_cached
from turnhall.games.words.lexicon.dawg import EDITION, Dawg, build_dawg, map_dawg, read_dawg

_PAGE_BYTES = 512
# Games form the same short words again and again, and a set finds them ten times as fast.
_MAX_FOUND = 4096


class Lexicon:
    """Its file is the upper-case words in code point order, each ending in LF, as UTF-8.

    `hash` is that file's SHA-256. Nothing is read or compiled until it is needed.
    """

    def __init__(self, lexicon_hash: str, source: Path | bytes) -> None:
        self.hash = lexicon_hash
        self._source = source
        self._found: set[str] = set()

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        """From upper-case words of two letters or more."""
        content = "".join([f"{word}\n" for word in sorted(set(words))]).encode()
        return cls(hashlib.sha256(content).hexdigest(), content)

    @classmethod
    def cached(cls, lexicon_hash: str) -> Self | None:
        """The cache's copy, unless it is missing or damaged."""
        content = read_cached(f"{lexicon_hash}.txt")
        whole = hashlib.sha256(content).hexdigest() == lexicon_hash
        return cls(lexicon_hash, content) if whole else None

    @cached_property
    def content(self) -> bytes:
        if isinstance(self._source, bytes):
            return self._source
        try:
            content = self._source.read_bytes()
        except OSError as error:
            raise InputError(f"can't read the lexicon {self._source}: {error.strerror}.") from None
        if hashlib.sha256(content).hexdigest() != self.hash:
            raise InputError(
                f"{self._source} is not the lexicon {self.hash}: the file has changed."
            )
        return content

    def words(self) -> list[str]:
        return self.content.decode().split()

    @cached_property
    def _pages(self) -> list[bytes]:
        """The file in short runs of lines, each between two LFs. Far cheaper to make than a set."""
        content, pages, start = b"\n" + self.content, [b""], 0
        while (end := content.find(b"\n", start + _PAGE_BYTES)) >= 0:
            pages.append(content[start : end + 1])
            start = end
        return [*pages, content[start:]] if content[start + 1 :] else pages

    def __contains__(self, word: str) -> bool:
        line = f"\n{word}\n".encode()
        # No UTF-8 holds the byte FF, so this sorts after a page that starts with the word.
        if line not in self._pages[bisect(self._pages, line + b"\xff") - 1]:
            return False
        if len(self._found) < _MAX_FOUND:
            self._found.add(word)
        return True

    def missing(self, words: Iterable[str]) -> list[str]:
        """Those that it doesn't hold, each once."""
        missing = []
        for word in words:
            if word not in self._found and word not in self and word not in missing:
                missing.append(word)
        return missing

    @cached_property
    def dawg(self) -> Dawg:
        """Mapped from beside the word list or from the cache, else compiled now."""
        beside = isinstance(self._source, Path) and map_dawg(
            self._source.with_name(self._dawg_name), self.hash
        )
        if found := beside or map_dawg(cached_path(self._dawg_name), self.hash):
            return found
        content = build_dawg(self.words(), self.hash)
        try_to_cache(self._dawg_name, content)
        return read_dawg(content, self.hash)

    @property
    def _dawg_name(self) -> str:
        return f"{self.hash}.{EDITION}.dawg"

    def text_file(self) -> Path:
        """The word list in the cache, written again if it is missing or damaged."""
        name = f"{self.hash}.txt"
        if read_cached(name) == self.content:
            return cached_path(name)
        return write_cached(name, self.content)

    def dawg_file(self) -> Path:
        """Likewise for the graph."""
        dawg, path = self.dawg, cached_path(self._dawg_name)
        if map_dawg(path, self.hash):
            return path
        return write_cached(self._dawg_name, bytes(dawg.content))
