"""A tournament file's keys and values, in the words of the site's forms."""

_LABELS = {
    "advance": "How many go on",
    "allow_remote": "Remote bots allowed",
    "bank_ms": "Time bank, in ms",
    "entries_per_author": "Bots from each author",
    "games": "Games in a pairing",
    "games_per_hour": "Games an hour",
    "hold": "Waits for an organizer",
    "increment_ms": "Added after each move, in ms",
    "memory_mb": "Memory, in MB",
    "move_time_ms": "Time for a move, in ms",
    "openings": "Opening lines",
    "pace_ms": "Pace, in ms",
    "start_time_ms": "Time to start up, in ms",
    "starts": "Start",
    "third_place": "Play for third place",
}
_VALUES = {"true": "yes", "false": "no"}


def setting_label(key: str) -> str:
    name = key.rpartition(".")[2]
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def staged_setting_label(key: str) -> str:
    """With its stage, if the key has one."""
    place = key.split(".")
    stage = f" (stage {int(place[1]) + 1})" if len(place) == 3 else ""
    return setting_label(key) + stage


def setting_value(text: str) -> str:
    return _VALUES.get(text, text)
