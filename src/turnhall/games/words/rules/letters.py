"""What counts as a letter, and how to tell a person that theirs only looks like one."""

from collections.abc import Container

from turnhall.gamekit import printable

_LATIN = "ABCEËHKMOPTXY"
_CYRILLIC = "АВСЕЁНКМОРТХУ"
_TWINS = dict(zip(_LATIN + _CYRILLIC, _CYRILLIC + _LATIN, strict=True))
_MAX_QUOTED_CHARACTERS = 40


def has_two_cases(letter: str) -> bool:
    """Whether this is one upper-case letter with a lower-case form to write its blank in."""
    lower = letter.lower()
    return (
        len(letter) == len(lower) == 1
        and letter.isalpha()
        and lower != letter
        and lower.upper() == letter
    )


def quoted(text: object) -> str:
    """Untrusted text in quotes, short and safe enough for a message."""
    shown = str(text)
    if len(shown) > _MAX_QUOTED_CHARACTERS:
        shown = shown[:_MAX_QUOTED_CHARACTERS] + "..."
    return '"' + printable(shown).replace("\n", " ") + '"'


def look_alike_hint(character: str, wanted: Container[str]) -> str:
    """A sentence to append if the character has a twin among the wanted letters, else ""."""
    twin = _TWINS.get(character.upper())
    if twin is None or twin not in wanted or character.upper() in wanted:
        return ""
    typed, meant = ("Cyrillic", "Latin") if twin in _LATIN else ("Latin", "Cyrillic")
    return (
        f" That {character} is a {typed} letter which looks like the {meant} {twin}:"
        " switch the keyboard and type it again."
    )
