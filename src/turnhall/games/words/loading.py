"""The ways to build a word game's ruleset."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from turnhall.gamekit import InputError, Json
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.options import DEFAULTS, parse_rules
from turnhall.games.words.ruleset import WordsRuleset


def load(name: str, options: Json, base: str, folder: Path | None) -> WordsRuleset:
    # A bot never reads a word list, and shouldn't wait for the imports that do.
    from turnhall.games.words.lexicon.sources import load_lexicon

    rules = parse_rules(options, base)
    return WordsRuleset(name, rules, load_lexicon(options, base, rules, folder))


def load_without_lexicon(name: str, options: Json, base: str) -> WordsRuleset:
    """Rules under which every word passes, for a record whose lexicon isn't to hand."""
    return WordsRuleset(name, parse_rules(options, base), None)


def thaw(name: str, options: Json, fetch: Callable[[str], Path]) -> WordsRuleset:
    rules = parse_rules(options)
    if not (lexicon_hash := _lexicon_hash(options)):
        return WordsRuleset(name, rules, None)
    return WordsRuleset(name, rules, Lexicon(lexicon_hash, fetch(lexicon_hash)))


def from_setup(setup: Json) -> WordsRuleset:
    options = {key: setup[key] for key in DEFAULTS["krestoslovitsa"] if key in setup}
    options["tiles"] = " ".join(
        "{letter}{value}x{count}".format_map(tile) for tile in setup["tiles"]
    )
    options["lexicon_hash"] = setup["lexicon_hash"]
    ruleset = thaw("words", options, lambda _: Path(setup["lexicon_path"]))
    # Now, on the start-up budget, not on the first move's clock. A bot that only takes the
    # hints can play without the file, so its absence is reported when it is used.
    with suppress(InputError):
        _ = ruleset.generator
    return ruleset


def _lexicon_hash(options: Json) -> str:
    """It names files in the cache, and may come from an untrusted record."""
    given = options.get("lexicon_hash")
    if not isinstance(given, str) or len(given) not in (0, 64) or given.strip("0123456789abcdef"):
        raise InputError('"lexicon_hash" must be the SHA-256 of a lexicon, in 64 hex digits.')
    return given
