"""Quoting what a person typed, and telling them that a letter only looks like the game's."""

from collections.abc import Container

from turnhall.gamekit import printable

_LATIN = "ABCEËHIÏKMOPTXY"
_CYRILLIC = "АВСЕЁНІЇКМОРТХУ"
_TWINS = dict(zip(_LATIN + _CYRILLIC, _CYRILLIC + _LATIN, strict=True))
_MAX_QUOTED_CHARACTERS = 40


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
