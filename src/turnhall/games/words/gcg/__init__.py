"""GCG, the record format of Quackle, Macondo and Woogles (poslfit.com/scrabble/gcg)."""

import re
from contextlib import suppress

from turnhall.gamekit import FileFormat, GameFile, InputError, Replayed, decode_text
from turnhall.games.words.gcg import writer
from turnhall.games.words.gcg.positions import replay_gcg
from turnhall.games.words.gcg.reader import parse_gcg
from turnhall.games.words.gcg.referee import GcgReferee
from turnhall.games.words.loading import load_without_lexicon
from turnhall.games.words.rules.options import DEFAULTS
from turnhall.games.words.ruleset import WordsRuleset

_GCG_ENCODING = re.compile(
    rb"#character-encoding[ \t]+((?:iso-?8859|latin|windows|cp|koi8)[\w-]{1,6})\s", re.IGNORECASE
)


class Gcg(FileFormat):
    check_fits = staticmethod(writer.check_fits)
    write = staticmethod(writer.write_gcg)

    def read(self, file: GameFile, data: bytes, with_positions: bool) -> Replayed | None:
        """A verdict alone looks words up only if the command names a lexicon."""
        if (text := _gcg_text(file, data)) is None:
            return None
        parsed = parse_gcg(text, str(file.path))
        if with_positions:
            return replay_gcg(parsed, _ruleset(file, needs_lexicon=True))
        looks_up = "lexicon" in file.rules or "words" in file.rules
        ruleset = _ruleset(file, needs_lexicon=looks_up)
        referee = GcgReferee(parsed, ruleset.rules, ruleset.missing if looks_up else None)
        return Replayed(referee.verdict(ruleset.name), ruleset, ())


def _gcg_text(file: GameFile, data: bytes) -> str | None:
    is_named_gcg = file.path.suffix.lower() == ".gcg"
    try:
        text = decode_text(_as_declared(data), str(file.path))
    except InputError:
        # Notes get pasted into GCG files in any encoding, and decide nothing.
        if not is_named_gcg or b"#player1" not in data:
            raise
        text = decode_text(data.decode(errors="replace").encode(), str(file.path))
    is_json = text.lstrip().startswith("{")
    looks_like_gcg = not is_json and re.search(r"^(#player1 |>)", text, re.MULTILINE)
    return text if is_named_gcg or looks_like_gcg else None


def _as_declared(data: bytes) -> bytes:
    """Heed a GCG file's one-byte encoding, unless an editor has since saved it as UTF-8."""
    if declared := _GCG_ENCODING.match(data):
        try:
            data.decode()
        except UnicodeDecodeError:
            with suppress(LookupError, UnicodeDecodeError):
                return data.decode(declared[1].decode()).encode()
    return data


def _ruleset(file: GameFile, needs_lexicon: bool) -> WordsRuleset:
    base = (file.game or "classic").lower()
    if base in DEFAULTS and not needs_lexicon:
        return load_without_lexicon(base, file.rules, base)
    ruleset = file.load(file.game or base, file.rules)
    if not isinstance(ruleset, WordsRuleset):
        raise InputError(f"GCG records the word game, not {ruleset.name}. Leave out --game.")
    return ruleset
