"""Makes the full word lists the defaults again, as they were in release 1."""

import contextlib

import pytest

from turnhall.games.words import Words
from turnhall.games.words.rules.options import DEFAULT_LEXICONS
from turnhall_services.lookup.rulesets import built_in_id


@contextlib.contextmanager
def as_release_1():
    """For this process, which holds the hall's coordinator too."""
    with pytest.MonkeyPatch.context() as patch:
        for name, options in Words.former_defaults.items():
            patch.setitem(DEFAULT_LEXICONS, name, options["lexicon"])
        patch.setattr(Words, "former_defaults", {})
        built_in_id.cache_clear()
        try:
            yield
        finally:
            built_in_id.cache_clear()
