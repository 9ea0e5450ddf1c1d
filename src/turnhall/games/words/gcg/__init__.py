"""GCG, the record format of Quackle, Macondo and Woogles (poslfit.com/scrabble/gcg)."""

import re
from collections.abc import Callable
from functools import cache

from turnhall.gamekit import FileFormat, GameFile, InputError, Replayed, decode_text
from turnhall.games.words.gcg import writer
from turnhall.games.words.gcg.positions import replay_gcg
from turnhall.games.words.gcg.reader import parse_gcg
from turnhall.games.words.gcg.referee import GcgReferee
from turnhall.games.words.loading import load_without_lexicon
from turnhall.games.words.rules.options import DEFAULTS
from turnhall.games.words.ruleset import WordsRuleset

_HEEDED_LINE = re.compile(r"^[ \t]*(?:>|#player).*", re.MULTILINE | re.IGNORECASE)


class Gcg(FileFormat):
    check_fits = staticmethod(writer.check_fits)
    write = staticmethod(writer.write_gcg)

    def read(self, file: GameFile, data: bytes, with_positions: bool) -> Replayed | None:
        """A verdict alone looks words up only if the command names a lexicon."""
        if (text := _gcg_text(file, data)) is None:
            return None
        looks_up = "lexicon" in file.rules or "words" in file.rules
        ruleset = _ruleset(file, needs_lexicon=looks_up or with_positions)
        parsed = parse_gcg(text, str(file.path), ruleset.rules.tiles.alphabet.upper)
        if with_positions:
            return replay_gcg(parsed, ruleset)
        referee = GcgReferee(parsed, ruleset.rules, ruleset.missing if looks_up else None)
        return Replayed(referee.verdict(ruleset.name), ruleset, ())


def _gcg_text(file: GameFile, data: bytes) -> str | None:
    is_named_gcg = file.path.suffix.lower() == ".gcg"

    def is_gcg(text: str) -> bool:
        is_json = text.lstrip().startswith("{")
        return is_named_gcg or (not is_json and bool(re.search(r"(?m)^(#player1 |>)", text)))

    def heeded(text: str) -> str:
        return "".join(_HEEDED_LINE.findall(text)) if is_gcg(text) else ""

    try:
        text = decode_text(data, str(file.path), _fit_for(file), heeded)
    except InputError:
        # Notes get pasted into GCG files in any encoding, and decide nothing.
        if not is_named_gcg or b"#player1" not in data:
            raise
        text = decode_text(data.decode(errors="replace").encode(), str(file.path))
    return text if is_gcg(text) else None


def _fit_for(file: GameFile) -> Callable[[str], float]:
    """How far a reading of the file bears out its own scores."""
    rules = cache(lambda: _ruleset(file, needs_lexicon=False).rules)

    def fit(text: str) -> float:
        try:
            parsed = parse_gcg(text, "", rules().tiles.alphabet.upper)
        except InputError:
            return 0
        accepted = GcgReferee(parsed, rules(), None).verdict("").rulings
        return (len(accepted) + 0.1) / (len(parsed.events) + 0.1)

    return fit


def _ruleset(file: GameFile, needs_lexicon: bool) -> WordsRuleset:
    base = (file.game or "classic").lower()
    if base in DEFAULTS and not needs_lexicon:
        return load_without_lexicon(base, file.rules, base)
    ruleset = file.load(file.game or base, file.rules)
    if not isinstance(ruleset, WordsRuleset):
        raise InputError(f"GCG records the word game, not {ruleset.name}. Leave out --game.")
    return ruleset
