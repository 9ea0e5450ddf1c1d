"""A tournament file's keys and values, in the words of the site's forms."""

from turnhall_services.web.languages import _, translated


def field_labels() -> dict[str, str]:
    """Of the keys that a refusal can name."""
    return {
        "advance": _("How many go on"),
        "bank_ms": _("Time bank"),
        "entries_per_author": _("Bots from each author"),
        "games": _("Games in a pairing"),
        "games_per_hour": _("Games an hour"),
        "groups": _("Groups"),
        "increment_ms": _("Added after each move"),
        "memory_mb": _("Memory"),
        "move_time_ms": _("Time for a move"),
        "openings": _("Opening lines"),
        "pace_ms": _("Pace"),
        "rounds": _("Rounds"),
        "same_deals": _("Give every rival the same deals"),
        "seats": _("Seats at a table"),
        "seed": _("Seed"),
        "start_time_ms": _("Time to start up"),
        "third_place": _("Play for third place"),
    }


def setting_label(key: str) -> str:
    name = key.rpartition(".")[2]
    labels = field_labels() | {
        "allow_remote": _("Remote bots allowed"),
        "book": _("Openings"),
        "bots": _("Bots"),
        "deadline": _("Deadline"),
        "description": _("Description"),
        "entry": _("Entry"),
        "format": _("Format"),
        "hold": _("Waits for an organizer"),
        "name": _("Name"),
        "rated": _("Rated"),
        "stages": _("Stages"),
        "starts": _("Start"),
        "visibility": _("Visibility"),
    }
    label = labels.get(name, name.replace("_", " ").capitalize())
    if name.endswith("_ms"):
        return _("{label}, in ms", label=label)
    return _("{label}, in MB", label=label) if name.endswith("_mb") else label


def staged_setting_label(key: str) -> str:
    """With its stage, if the key has one."""
    place, label = key.split("."), setting_label(key)
    if len(place) != 3:
        return label
    return _("{label} (stage {number})", label=label, number=int(place[1]) + 1)


def setting_value(key: str, text: str) -> str:
    if key.rpartition(".")[2] in ("name", "description"):
        return text
    if key.endswith("format"):
        return translated(text)
    return {"true": _("yes"), "false": _("no")}.get(text, text)
