"""A game's letters: how each is written as a tile and as a blank, and how else it is typed.

A tile is one character, and so is a blank on the board: its letter's lower case. A letter with no
case gets a private character there, which notation writes as the letter in brackets.
"""

import re
from collections.abc import Iterable

APOSTROPHE = "ʼ"
"""U+02BC, the one apostrophe that Unicode counts as a letter."""

_APOSTROPHES = "'’ʼ"
_DOTTED_I = "İ"
_TURKIC_BLANKS = {"I": "ı", "İ": "i"}
# What Python's lower(), and JavaScript's, make of İ.
_LOWERED_DOTTED_I = "i\u0307"
# Unicode gives Georgian capitals, but its words are not written with them.
_GEORGIAN = range(0x10D0, 0x1100)
_OTHER_FORMS = {
    **dict.fromkeys("'’", APOSTROPHE),
    **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
}
_FIRST_PRIVATE = 0xF0000
_BRACKETED = re.compile(r"\[(.)\]")


def has_dotted_i(typed: str) -> bool:
    """Whether letters typed so tell I from İ, as Turkish and Azeri do."""
    return _DOTTED_I in typed or ("ı" in typed and "i" in typed)


def as_tile(typed: str, is_dotted: bool) -> str:
    """The tile that a ruleset means by a character in either case, or "" if it is no letter."""
    if len(typed) != 1:
        return ""
    if typed in _APOSTROPHES:
        return APOSTROPHE
    if not typed.isalpha():
        return ""
    if typed == "ß":
        return "ẞ"
    if typed == "i" and is_dotted:
        return _DOTTED_I
    upper = typed.upper()
    return upper if len(upper) == 1 and ord(typed) not in _GEORGIAN else typed


def _has_two_cases(letter: str) -> bool:
    lower = letter.lower()
    return len(lower) == 1 and lower != letter and lower.upper() == letter


class _Capitals(dict[int, str]):
    """A table for `str.translate`, which leaves to Unicode what it doesn't list."""

    def __missing__(self, code: int) -> str:
        return chr(code).upper()


class Alphabet:
    """Made from tiles' letters, as `as_tile` gives them."""

    def __init__(self, letters: Iterable[str]) -> None:
        letters = sorted(set(letters))
        self._is_dotted = _DOTTED_I in letters
        unusual = {"ẞ": "ß"} | (_TURKIC_BLANKS if self._is_dotted else {})
        self.blanks: dict[str, str] = {}
        """For each letter, the character that a blank has on the board when it stands for it."""
        self._bracketed: dict[int, str] = {}
        for letter in letters:
            blank = unusual.get(letter) or (letter.lower() if _has_two_cases(letter) else "")
            if not blank or blank in letters:
                blank = chr(_FIRST_PRIVATE + len(self._bracketed))
                self._bracketed[ord(blank)] = f"[{letter}]"
            self.blanks[letter] = blank
        self.letters = {blank: letter for letter, blank in self.blanks.items()}
        """The other way: for each blank on the board, its letter."""
        self.bracketed_example = next(iter(self._bracketed.values()), "")
        self._caseless = {code: self.letters[chr(code)] for code in self._bracketed}

        forms = _OTHER_FORMS | {letter.upper(): letter for letter in self._caseless.values()}
        self._forms = {
            ord(form): letter
            for form, letter in forms.items()
            if letter in self.blanks and form not in self.blanks and len(form) == 1
        }
        self.exceptions = "".join(letter for letter in letters if not _has_two_cases(letter))
        """The letters for which `upper` differs from `str.upper`. It can name a cached result."""
        self._capitals = _Capitals(self._forms)
        for letter, blank in self.blanks.items():
            self._capitals[ord(letter)] = self._capitals[ord(blank)] = letter
        if self._is_dotted:
            self._capitals[ord("ı")] = "I"
        if "Σ" in self.blanks:
            self._forms[ord("ς")] = "σ"

    def upper(self, text: str) -> str:
        """Composed text of any case, or tiles from the board, as racks and lexicons write them."""
        if not self.exceptions:
            return text.upper()
        return self._without_loose_dots(text).translate(self._capitals)

    def read(self, word: str) -> str:
        """A placement's word, with one character for each tile or blank, as on the board."""
        if self._forms:
            word = word.translate(self._forms)
        if not self.exceptions:
            return word
        word = self._without_loose_dots(word)
        return _BRACKETED.sub(lambda found: self.blanks.get(self.upper(found[1]), found[0]), word)

    def write(self, tiles: str) -> str:
        """Tiles from the board, as notation writes them."""
        return tiles.translate(self._bracketed) if self._bracketed else tiles

    def show(self, tiles: str) -> str:
        """Tiles from the board, a character each. A blank with no case looks like a tile."""
        return tiles.translate(self._caseless) if self._caseless else tiles

    def _without_loose_dots(self, text: str) -> str:
        return text.replace(_LOWERED_DOTTED_I, "i") if self._is_dotted else text
