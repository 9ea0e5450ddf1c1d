"""How numbers and the protos' values read on a page. Each function is a template filter."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp
from markupsafe import Markup

from turnhall.client.labels import tournament_state
from turnhall.v1 import bot_protocol_pb2, tournaments_pb2

_MINUS = "−"

TIE_BREAK_NAMES = {
    "head_to_head": "head to head",
    "sonneborn_berger": "Sonneborn-Berger",
    "buchholz": "Buchholz",
    "spread": "spread",
}


def whole(number: float) -> str:
    return f"{round(number):,}".replace("-", _MINUS)


def elo(rating: float) -> str:
    return whole(rating).replace(",", "")


def signed(number: float) -> str:
    return f"+{whole(number)}" if round(number) > 0 else whole(number)


def points(number: float) -> str:
    """Halves and quarters as players write them."""
    units, part = divmod(number, 1)
    if fraction := {0.25: "¼", 0.5: "½", 0.75: "¾"}.get(part):
        return f"{units:,.0f}{fraction}" if units else fraction
    return f"{number:,.2f}" if part else whole(number)


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def sentence(text: str) -> str:
    """A message that starts with a name or a key, such as `mine.py`, keeps its spelling."""
    first_word = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first_word.isalpha() else text


def spaced(key: str) -> str:
    return key.replace("_", " ")


def time(moment: Timestamp) -> Markup:
    """A script rewrites it in the viewer's own zone."""
    utc = moment.ToDatetime()
    return Markup(f'<time datetime="{utc:%Y-%m-%dT%H:%M:%SZ}">{utc:%d %b %Y, %H:%M} UTC</time>')


def elapsed(moment: Timestamp) -> str:
    seconds = max(0, int((datetime.now(UTC) - moment.ToDatetime(UTC)).total_seconds()))
    hours, minutes = divmod(seconds // 60, 60)
    if hours:
        return f"{hours:,} h {minutes} min"
    return f"{minutes} min {seconds % 60} s" if minutes else f"{seconds} s"


def minutes_until(moment: Timestamp) -> int:
    """Rounded up, and 0 once it has passed."""
    seconds = (moment.ToDatetime(UTC) - datetime.now(UTC)).total_seconds()
    return max(0, math.ceil(seconds / 60))


def clock(given: bot_protocol_pb2.Clock) -> str:
    parts = [f"{given.move_time_ms:,} ms a move"] if given.move_time_ms else []
    if given.bank_ms:
        parts.append(f"a bank of {given.bank_ms:,} ms + {given.increment_ms:,} ms")
    return ", ".join(parts) or "no clock"


def status(tournament: tournaments_pb2.Tournament) -> str:
    state = tournament_state(tournament)
    return "upcoming" if state == "created" else state


def causes(forfeits: Mapping[str, int]) -> str:
    return ", ".join(f"{spaced(cause)}: {count:,}" for cause, count in sorted(forfeits.items()))


def option(value: object) -> str:
    """A ruleset's option, as JSON gives it."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {each}" for key, each in value.items()) or "none"
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return str(value)


def code(message: str) -> Markup:
    """The hall's messages put commands between backticks."""
    pieces = enumerate(re.split("`([^`]+)`", message))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else p for n, p in pieces)
