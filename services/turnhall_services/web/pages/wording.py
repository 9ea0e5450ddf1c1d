"""How numbers and the protos' values read on a page. Each function is a template filter."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import reduce

from babel.dates import format_datetime, format_timedelta
from google.protobuf.timestamp_pb2 import Timestamp
from markupsafe import Markup

from turnhall.client.labels import tournament_status
from turnhall.v1 import bot_protocol_pb2, tournaments_pb2
from turnhall_services.web.languages import _, translated
from turnhall_services.web.languages.choosing import current_language

_MINUS = "−"
_WRITTEN_TIME = re.compile(r"(\d{4}-\d\d-\d\d), (\d\d:\d\d:\d\d) UTC([+-]\d\d:\d\d)?")


def tie_break(key: str) -> str:
    return {
        "head_to_head": _("head to head"),
        "sonneborn_berger": _("Sonneborn-Berger"),
        "buchholz": _("Buchholz"),
        "spread": _("spread"),
    }[key]


def digits(number: str) -> str:
    """A number that was written the English way, such as "1,234.5"."""
    return current_language().digits(number).replace("-", _MINUS)


def whole(number: float) -> str:
    return digits(f"{round(number):,}")


def elo(rating: float) -> str:
    return digits(str(round(rating)))


def figure(number: float, decimals: int | None = None) -> str:
    """By default, with as many decimals as it needs."""
    if decimals is None:
        return digits(f"{number:,.10f}".rstrip("0").rstrip("."))
    return digits(f"{round(number, decimals) + 0.0:,.{decimals}f}")


def signed(number: float, decimals: int = 0) -> str:
    return "+" * (round(number, decimals) > 0) + figure(number, decimals)


def points(number: float) -> str:
    """Halves and quarters as players write them."""
    units, part = divmod(number, 1)
    if fraction := {0.25: "¼", 0.5: "½", 0.75: "¾"}.get(part):
        return whole(units) + fraction if units else fraction
    return digits(f"{number:,.2f}") if part else whole(number)


def bye_points(row: tournaments_pb2.Standing) -> float:
    """What it scored without playing. Only a Swiss gives any."""
    return row.points - row.wins - row.draws / 2


def percent(share: float) -> str:
    return digits(f"{100 * share:.1f}".removesuffix(".0")) + "%"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = [*items] or [""]
    if not others:
        return last
    if conjunction == "or":
        return _("{others} or {last}", others=", ".join(others), last=last)
    return _("{others} and {last}", others=", ".join(others), last=last)


def sentence(text: str) -> str:
    """A message that starts with a name or a key, such as `mine.py`, keeps its spelling."""
    first_word = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first_word.isalpha() else text


def spaced(key: str) -> str:
    return key.replace("_", " ")


def time(moment: Timestamp) -> Markup:
    """A script rewrites it in the viewer's own zone."""
    utc = moment.ToDatetime()
    text = format_datetime(utc, "dd MMM y, HH:mm", locale=current_language().locale)
    return Markup(f'<time datetime="{utc:%Y-%m-%dT%H:%M:%SZ}">{text} UTC</time>')


def with_times(message: str) -> Markup:
    """A refusal gives a time in its contest's zone. A page has every time in the reader's."""
    text, end = Markup(), 0
    for found in _WRITTEN_TIME.finditer(message):
        moment = Timestamp()
        try:
            moment.FromJsonString(f"{found[1]}T{found[2]}{found[3] or 'Z'}")
        except ValueError:
            continue
        text, end = text + message[end : found.start()] + time(moment), found.end()
    return text + message[end:]


def elapsed(moment: Timestamp) -> str:
    seconds = max(0, int((datetime.now(UTC) - moment.ToDatetime(UTC)).total_seconds()))
    hours, minutes = divmod(seconds // 60, 60)
    if hours:
        return _("{hours} h {minutes} min", hours=whole(hours), minutes=minutes)
    if minutes:
        return _("{minutes} min {seconds} s", minutes=minutes, seconds=seconds % 60)
    return _("{seconds} s", seconds=seconds)


def ago(seconds: int) -> str:
    locale = current_language().locale
    return format_timedelta(-seconds, threshold=1, add_direction=True, locale=locale)


def minutes_until(moment: Timestamp) -> int:
    """Rounded up, and 0 once it has passed."""
    seconds = (moment.ToDatetime(UTC) - datetime.now(UTC)).total_seconds()
    return max(0, math.ceil(seconds / 60))


def clock(given: bot_protocol_pb2.Clock) -> str:
    parts = [_("{ms} ms a move", ms=whole(given.move_time_ms))] if given.move_time_ms else []
    if given.bank_ms:
        bank, increment = whole(given.bank_ms), whole(given.increment_ms)
        parts.append(_("a bank of {bank} ms + {increment} ms", bank=bank, increment=increment))
    return ", ".join(parts) or _("no clock")


def status(tournament: tournaments_pb2.Tournament) -> str:
    state = tournament_status(tournament)
    return "upcoming" if state == "created" else state


def causes(forfeits: Mapping[str, int]) -> str:
    counts = sorted(forfeits.items())
    return ", ".join(f"{translated(spaced(cause))}: {whole(count)}" for cause, count in counts)


def tournament_format(tournament: tournaments_pb2.Tournament) -> str:
    formats = (translated(stage.format) for stage in tournament.settings.stages)
    return reduce(lambda a, b: _("{earlier}, then {later}", earlier=a, later=b), formats)


def translated_choices(choices: Iterable[str | tuple[str, str]]) -> list[tuple[str, str]]:
    """For a form's list. A choice is a value, or a value with its label."""
    pairs = ((each, each) if isinstance(each, str) else each for each in choices)
    return [(value, translated(label)) for value, label in pairs]


def translated_values(attributes: Mapping[str, str]) -> dict[str, str]:
    return {name: translated(str(value)) for name, value in attributes.items()}


def option(value: object) -> str:
    """A ruleset's option, as JSON gives it."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {each}" for key, each in value.items()) or _("none")
    if isinstance(value, list):
        return " ".join(map(str, value)) or _("none")
    return str(value)


def code(message: str) -> Markup:
    """The hall's messages put commands between backticks."""
    pieces = enumerate(re.split("`([^`]+)`", message))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else p for n, p in pieces)
