"""The built-in lexicons take seconds to compile, so the tests compile them once."""

import contextlib
import fcntl
import hashlib
import shutil
from pathlib import Path

import pytest

import turnhall.games.words
from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset

_RULES = [
    ("krestoslovitsa", {}),
    ("krestoslovitsa", {"aliases": {"Ё": "Е"}}),
    ("krestoslovitsa", {"lexicon": "ru-nouns"}),
    ("classic", {}),
    ("classic", {"lexicon": "en"}),
]


def compiled_lexicons(folder):
    """Return a cache that holds them. It is kept in `folder` until the word game's code changes."""
    package = Path(turnhall.games.words.__file__).parent
    sources = sorted([*package.rglob("*.py"), *package.glob("lexicon/excluded/*")])
    cache = (
        folder
        / hashlib.sha256(b"".join(map(Path.read_bytes, [*sources, Path(__file__)]))).hexdigest()[
            :16
        ]
    )
    with (folder / "lock").open("w") as lock, pytest.MonkeyPatch.context() as patch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not cache.exists():
            for stale in filter(Path.is_dir, folder.iterdir()):
                shutil.rmtree(stale)
            patch.setenv("TURNHALL_CACHE", str(draft := folder / "draft"))
            for name, options in _RULES:
                # A machine may have no English word list.
                with contextlib.suppress(InputError):
                    load_ruleset(name, options, None).lexicon.dawg_file()
            draft.rename(cache)
    return cache
