"""What may name a bot, a user, a ruleset or a tournament."""

import re
import unicodedata

from turnhall.errors import InputError
from turnhall.runtime.limits import limit

# Controls and direction overrides would let a name redraw a terminal or pose as another.
_HIDDEN_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_DIRECTION_MARKS = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_PILE_OF_MARKS = re.compile(r"([^\w\x00-\x7f]{64})")


def composed(text: str) -> str:
    """NFC in linear time. Python sorts a run of accents quadratically, so an absurd one is cut."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join([unicodedata.normalize("NFC", piece) for piece in _PILE_OF_MARKS.split(text)])


def _is_hidden(character: str) -> bool:
    return character in _DIRECTION_MARKS or unicodedata.category(character) in _HIDDEN_CATEGORIES


def clean_name(text: str, what: str, *, forbidden: str = "") -> str:
    """Return the name trimmed and composed (NFC). `what` reads as "a bot's name"."""
    name = composed(text).strip()
    most = limit("name_characters")
    if not name:
        raise InputError(f"{what} can't be empty.")
    if len(name) > most:
        raise InputError(f"{what} has {len(name)} characters; the limit is {most}.")
    for character in name:
        if character in forbidden or _is_hidden(character):
            raise InputError(f"{what} can't hold {character!r}: {name!r}.")
    return name


def printable(text: str) -> str:
    """Return a stranger's text made safe for a terminal. Line breaks and tabs stay."""
    return "".join("\ufffd" if _is_hidden(c) and c not in "\n\t" else c for c in text)
