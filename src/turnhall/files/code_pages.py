"""Guesses the code page of text that is not Unicode, and says how sure the guess is."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import chardet

# How likely each is before a byte is read. A short text leaves the detector little to go on.
_PRIORS = {
    "windows-1251": 1.0,
    "windows-1252": 1.0,
    **dict.fromkeys(("koi8-r", "koi8-u", "windows-1250", "windows-1254"), 0.6),
    "cp866": 0.5,
    **dict.fromkeys(("mac-cyrillic", "iso-8859-5", "mac-roman", "cp850", "cp852", "cp857"), 0.4),
    **dict.fromkeys(("iso-8859-2", "iso-8859-13", "iso-8859-15", "windows-1257", "kz1048"), 0.4),
    **dict.fromkeys(("windows-1253", "iso-8859-7", "windows-1255", "windows-1256", "cp874"), 0.25),
    **dict.fromkeys(("gb18030", "big5", "cp932", "euc-jp", "cp949"), 0.25),
}
# With so many bytes beyond ASCII, the detector counts as much as the priors.
_HALF_TRUSTED_BYTES = 8
# A guess is sure if it is so many times as good as any that reads otherwise.
_SURE_RATIO = 3.5
_WORD = re.compile(r"[^\W\d_]+")
_PUNCTUATION = frozenset("\u00a0«»„“”‘’–—…№×°·•§©®€£½¿¡、。，：；！？（）「」・\u3000")
# From U+0591 on are the vowel signs and the punctuation of scripts that put them between letters.
_SIGN_IN_WORD = re.compile(r"[^\W\d_][^\w\x00-\x7f’–—…\u00a0\u0591-\u0e4e\u3000-\uffff]+[^\W\d_]")
# In lower case, Mac Cyrillic differs from Windows-1251 by little more than its € for я.
_EURO_IN_WORD = re.compile("[А-яЁё]€|€[А-яЁё]")
# The × of 5×5 is Ч in Windows-1251. A Russian keyboard gives х for it.
_LETTER_IN_NUMBER = re.compile(r"[0-9][^\W\x00-\x7fхХ][0-9]")
_ASIAN_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL")


class Guess(NamedTuple):
    encoding: str
    rival: str
    """Another encoding that reads differently and nearly as well, or ""."""
    is_sure: bool


def guess_code_page(sample: bytes, fit: Callable[[str], float] | None) -> Guess | None:
    """`sample` is a file's words that aren't ASCII. None if no code page can read them.

    `fit` says how well the file serves its purpose in an encoding, from 0 to 1.
    """
    readings: dict[str, str] = {}
    for encoding in _PRIORS:
        try:
            readings[encoding] = sample.decode(encoding)
        except UnicodeDecodeError:
            continue
    evidence = sum(byte > 127 for byte in sample)
    trust = 2 * evidence / (evidence + _HALF_TRUSTED_BYTES)
    # In a long text, one odd word in twenty is no accident.
    strictness = 3 + min(evidence, 400) / 20
    merits: dict[str, tuple[float, str]] = {}
    for encoding, text in readings.items():
        merit = _PRIORS[encoding] * _confidence(text, encoding) ** trust
        merit *= _plausible_share(text) ** strictness
        # Code pages that agree on this text are one reading.
        best, name = merits.get(text, (0, encoding))
        merits[text] = max(best, merit), name
    ranked = sorted(merits.values(), key=lambda each: -each[0])
    if fit:
        ranked = _ranked_by_purpose(ranked, fit)
    if not ranked:
        return None
    (best, encoding), (second, rival) = [*ranked, (0, "")][:2]
    has_rival = second * _SURE_RATIO > best
    is_sure = not has_rival and _plausible_share(readings[encoding]) > 0.8
    return Guess(encoding, rival if has_rival else "", is_sure)


def _ranked_by_purpose(
    ranked: list[tuple[float, str]], fit: Callable[[str], float]
) -> list[tuple[float, str]]:
    weighed: list[tuple[float, str]] = []
    for merit, encoding in ranked:
        # A trial can be slow, and no fit would make the rest rivals.
        if weighed and merit * _SURE_RATIO < max(weighed)[0]:
            break
        weighed.append((merit * (0.1 + 0.9 * fit(encoding)) ** 3, encoding))
    return sorted(weighed, key=lambda each: -each[0])


def _confidence(text: str, encoding: str) -> float:
    # The detector learned from prose, and takes ЗАБОР for the lower case of another code page.
    prose = _WORD.sub(lambda word: word[0].lower() if word[0].isupper() else word[0], text)
    found = chardet.detect_all(
        prose.encode(encoding, "ignore"),
        ignore_threshold=True,
        include_encodings=[encoding],
        no_match_encoding=encoding,
    )
    return 0.02 + found[0]["confidence"]


def _plausible_share(text: str) -> float:
    """1 if it is all words and punctuation, and near 0 if it is like "Àíÿ", "юМЪ" or "╓╒"."""
    words = text.split()
    plausible = sum(map(_is_plausible, words))
    return (plausible + 0.3) / (len(words) + 0.3)


def _is_plausible(token: str) -> bool:
    for character in token:
        is_usual = character.isascii() or character in _PUNCTUATION
        if not is_usual and unicodedata.category(character) not in ("Lu", "Ll", "Lo", "Lm", "Mn"):
            return False
    if any(sign.search(token) for sign in (_SIGN_IN_WORD, _EURO_IN_WORD, _LETTER_IN_NUMBER)):
        return False
    for word in _WORD.findall(token):
        if word.isascii():
            continue
        scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
        if scripts.issubset(_ASIAN_SCRIPTS):
            continue
        is_all_accents = scripts == {"LATIN"} and len(word) > 1 and not re.search("[A-Za-z]", word)
        # One capital inside is usual in a name, and a blank is a small letter among capitals.
        has_stray_capital = word[0].islower() and not word.islower()
        has_stray_capital |= word[-1].isupper() and word[1:-1].islower()
        if len(scripts) > 1 or is_all_accents or has_stray_capital:
            return False
    return True
