"""Tells a match's id from the name of a bot or a file."""

import re

# The tournament and the game's number, then any take (c) and any rematch (r).
_MATCH_ID = re.compile(r"[0-9a-f]{10}-\d+(c\d+)?(r\d+)?")


def is_match_id(text: str) -> bool:
    return bool(_MATCH_ID.fullmatch(text))
