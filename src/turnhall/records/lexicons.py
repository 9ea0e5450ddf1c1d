"""Exports name a lexicon by its hash. One that isn't built in travels beside them as a file."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from turnhall.errors import InputError
from turnhall.files.text import open_limited
from turnhall.gamekit import Ruleset
from turnhall.games.rulesets import load_ruleset


def _file_name(lexicon_hash: str) -> str:
    return f"lexicon-{lexicon_hash}.txt"


def _built_in_files() -> Iterator[tuple[str, Mapping[str, Path]]]:
    """Each built-in lexicon that this machine has, the quicker to build first."""
    for lexicon, ruleset in (("en", "classic"), ("ru-nouns", "krestoslovitsa")):
        with suppress(InputError):
            yield lexicon, load_ruleset(ruleset, {}, None).files()


@lru_cache(maxsize=32)
def lexicon_option(lexicon_hash: str) -> str:
    """What an exported sheet gives as `lexicon`."""
    named = (name for name, files in _built_in_files() if lexicon_hash in files)
    return next(named, _file_name(lexicon_hash))


def files_beside(ruleset: Ruleset) -> Mapping[str, Path]:
    """What must be copied next to this ruleset's sheets and records, by file name."""
    return {
        _file_name(file_hash): path
        for file_hash, path in ruleset.files().items()
        if lexicon_option(file_hash) == _file_name(file_hash)
    }


class LexiconFinder:
    """The `fetch` for a record in `folder`. `given` is the list named by `--lexicon`."""

    def __init__(self, folder: Path, given: str | None) -> None:
        self._folder = folder
        self._given = given

    def __call__(self, lexicon_hash: str) -> Path:
        beside = self._folder / _file_name(lexicon_hash)
        if self._given or beside.exists():
            if not self._given and _has_hash(beside, lexicon_hash):
                return beside
            # An editor or git may have changed its line endings, but not its words.
            rules = {"lexicon": self._given or str(beside), "lexicon_hash": lexicon_hash}
            return load_ruleset("classic", rules, Path()).files()[lexicon_hash]
        for _, files in _built_in_files():
            if lexicon_hash in files:
                return files[lexicon_hash]
        raise InputError(
            f"its lexicon is not built in, and {beside} is missing. "
            "Put that file beside it, or name the word list with --lexicon."
        )


def _has_hash(path: Path, expected: str) -> bool:
    with open_limited(path, "word_list_mb") as file:
        return hashlib.sha256(file.read()).hexdigest() == expected
