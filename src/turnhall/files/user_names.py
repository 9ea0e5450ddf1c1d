"""What may name a user, and when two names are the same one."""

import re
import unicodedata

from turnhall.errors import InputError
from turnhall.files.names import clean_name

_FORBIDDEN = "/@:"
# Joiners are not among them, since Persian and emoji are spelled with those.
_STRAY = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛ʼʻʽʹˈ′‵`´ꞌ՚", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
)
# Variation selectors and fillers, which show nothing though Unicode calls them marks or letters.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
# No name is this long, and normalizing is quadratic in a run of accents.
_MAX_COMPARED = 1000


def user_name(text: str) -> str:
    """A new user's name, as it is stored. Odd spaces would make one that nobody can type."""
    spaced = re.sub(r"[^\S\x00-\x1f]+", " ", text.translate(_STRAY))
    name = clean_name(spaced, "a user's name", forbidden=_FORBIDDEN)
    if not any(map(str.isalnum, as_read(name))):
        raise InputError(f'a user\'s name needs a letter or a digit, and "{name}" has none.')
    return name


def as_read(name: str) -> str:
    """Without what a reader can't tell apart or a keyboard chooses for them.

    That is letter case, the shapes of apostrophes, quotes and hyphens, invisible characters and
    doubled spaces. Two users' names must differ in more.
    """
    seen = _BLANK.sub("", name[:_MAX_COMPARED]).translate(_PLAIN_PUNCTUATION)
    seen = "".join(c for c in seen if unicodedata.category(c) != "Cf")
    folded = unicodedata.normalize("NFKC", seen).casefold()
    return " ".join(folded.translate(_PLAIN_PUNCTUATION).split())
