"""A contest's bots belong to owners called "CONTEST:TEAM". No user's name has a colon."""

import re

from turnhall.errors import InputError
from turnhall.files.document import shown
from turnhall.files.names import clean_name

BASELINES = "baselines"
"""In place of a team, for the owner of a contest's baselines."""

# These would split a bot's reference, make it a glob, or be refused in a folder's name.
_AWKWARD = '/\\:@*?["<>|'
_RESERVED = ("house", "new")


def owner_name(contest: str, handle: str) -> str:
    return f"{contest}:{handle}"


def contest_of(owner: str) -> str:
    """Empty for a user."""
    return owner.rpartition(":")[0]


def contest_name(text: str) -> str:
    name = clean_name(text, "a contest's name", forbidden=_AWKWARD)
    if not name[0].isalnum():
        raise InputError(f"a contest's name begins with a letter or a digit, unlike {shown(name)}.")
    if name.casefold() in _RESERVED:
        raise InputError(f"{shown(name)} is a name that the hall keeps for itself.")
    return name


def handle_of(name: str) -> str:
    """A team's or a baseline's name, as far as a reference and a folder can have it."""
    return re.sub(rf"[{re.escape(_AWKWARD)}]|^\.|\.$", "-", name)
