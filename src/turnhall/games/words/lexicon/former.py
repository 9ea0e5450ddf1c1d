"""A word list as release 1 read it. Saved games name the lexicons that it made, by their hashes."""

import re
from contextlib import suppress

from turnhall.gamekit import composed, decode_text
from turnhall.games.words.rules.layout import LONGEST_SIDE

CODE_PAGES = ("cp1251", "cp1252")
"""It took a list that was not Unicode for one of these."""

_ENTRY = re.compile(r'"?([^\W\d_]+)"?(?:[\s,;:=(\[|/—–].*)?')


def former_text(data: bytes, code_page: str) -> str:
    with suppress(UnicodeDecodeError):
        return composed(data.decode("utf-8-sig")).replace("\ufeff", "").removesuffix("\x1a")
    if b"\0" in data:
        return decode_text(data, "the word list")
    return data.decode(code_page, "replace").removesuffix("\x1a")


def former_words(text: str) -> set[str]:
    words = set()
    for line in re.split("[\r\n]", text):
        word = line.strip().upper()
        if word and not word.isalpha():
            entry = _ENTRY.fullmatch(word.replace("\u0301", ""))
            word = entry[1] if entry else word
        if word.isalpha() and 2 <= len(word) <= LONGEST_SIDE:
            words.add(word)
    return words
