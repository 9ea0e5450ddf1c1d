"""The hall words a refusal for a terminal and a file. A page says it in the words of its forms."""

import re

_LABELS = {
    "advance": "How many go on",
    "bank_ms": "Time bank",
    "entries_per_author": "Bots from each author",
    "games": "Games in a pairing",
    "games_per_hour": "Games an hour",
    "groups": "Groups",
    "increment_ms": "Added after each move",
    "memory_mb": "Memory",
    "move_time_ms": "Time for a move",
    "openings": "Opening lines",
    "pace_ms": "Pace",
    "rounds": "Rounds",
    "seats": "Seats at a table",
    "seed": "Seed",
    "start_time_ms": "Time to start up",
    "third_place": "Play for third place",
}
_KEYS = "|".join(_LABELS)
# A key in quotes, or a field's name at the start. After "bot " or "called " it is a user's text.
_KEY = re.compile(rf'(?<!bot )(?<!called )"({_KEYS})"|^(?:stages\.\d+\.)?({_KEYS})(?= must be)')
_VARIABLE_ASIDE = re.compile(r" \(TURNHALL_\w+\)")
_COMMAND_ASIDE = re.compile(r"(?::|, then) `turnhall [^`]*`")
_FOR_A_TERMINAL = re.compile(r"`turnhall |\s--[a-z]|TURNHALL_[A-Z]")
_SENTENCE_END = re.compile(r"(?<=[.?]) ")


def for_site(message: str) -> str:
    """Without commands, flags and variables, and with each key called by its field's label."""
    message = _COMMAND_ASIDE.sub("", _VARIABLE_ASIDE.sub("", message))
    message = re.sub("^--rule ", "the house rule ", message)
    # The first sentence says what happened. The others only advise.
    first, *advice = _SENTENCE_END.split(message)
    message = " ".join([first, *(each for each in advice if not _FOR_A_TERMINAL.search(each))])
    return _KEY.sub(lambda key: f"“{_LABELS[key[1] or key[2]]}”", message)
