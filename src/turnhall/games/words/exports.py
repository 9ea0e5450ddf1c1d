"""Exports name a lexicon by its hash. One that isn't built in travels beside them as a file."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from turnhall.gamekit import GameFile, InputError, Json, Ruleset, open_limited
from turnhall.games.words.lexicon.built_in import NAMES
from turnhall.games.words.loading import load


def _file_name(lexicon_hash: str) -> str:
    return f"lexicon-{lexicon_hash}.txt"


def _built_in_files() -> Iterator[tuple[str, Mapping[str, Path]]]:
    """Each built-in lexicon that this machine has, the quicker to build first."""
    for name in NAMES:
        base = "classic" if name.startswith("en") else "krestoslovitsa"
        with suppress(InputError):
            yield name, load(base, {"lexicon": name}, base, None).files()


@lru_cache(maxsize=32)
def _lexicon_option(lexicon_hash: str) -> str:
    named = (name for name, files in _built_in_files() if lexicon_hash in files)
    return next(named, _file_name(lexicon_hash))


def sheet_options(ruleset: Ruleset) -> Json:
    options = ruleset.options()
    if lexicon_hash := options.pop("lexicon_hash"):
        options |= {"lexicon_hash": lexicon_hash, "lexicon": _lexicon_option(lexicon_hash)}
    return options


def files_beside(ruleset: Ruleset) -> Mapping[str, Path]:
    return {
        _file_name(file_hash): path
        for file_hash, path in ruleset.files().items()
        if _lexicon_option(file_hash) == _file_name(file_hash)
    }


def find_lexicon(record: GameFile, lexicon_hash: str) -> Path:
    """The list that `--lexicon` names, else the one beside the record, else a built-in one."""
    beside, given = record.path.with_name(_file_name(lexicon_hash)), record.rules.get("lexicon")
    if given or beside.exists():
        if not given and _has_hash(beside, lexicon_hash):
            return beside
        # An editor or git may have changed its line endings, but not its words.
        rules = record.rules | {"lexicon": given or str(beside), "lexicon_hash": lexicon_hash}
        return record.load("classic", rules).files()[lexicon_hash]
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
