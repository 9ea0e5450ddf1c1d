"""How numbers and the protos' values read on a page."""

from google.protobuf.timestamp_pb2 import Timestamp
from markupsafe import Markup

from turnhall.v1 import accounts_pb2, bot_protocol_pb2, bots_pb2, tournaments_pb2

_MINUS = "−"


def whole(number: float) -> str:
    return f"{round(number):,}".replace("-", _MINUS)


def signed(number: float) -> str:
    return f"+{whole(number)}" if round(number) > 0 else whole(number)


def points(number: float) -> str:
    """Halves and quarters as players write them."""
    units, part = divmod(number, 1)
    if fraction := {0.25: "¼", 0.5: "½", 0.75: "¾"}.get(part):
        return f"{units:,.0f}{fraction}" if units else fraction
    return f"{number:,.2f}" if part else whole(number)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def clock(given: bot_protocol_pb2.Clock) -> str:
    parts = [f"{given.move_time_ms:,} ms a move"] if given.move_time_ms else []
    if given.bank_ms:
        parts.append(f"a bank of {given.bank_ms:,} ms + {given.increment_ms:,} ms")
    return ", ".join(parts) or "no clock"


def tournament_state(state: tournaments_pb2.TournamentState.ValueType) -> str:
    return tournaments_pb2.TournamentState.Name(state).rpartition("_")[2].lower()


def version_state(state: bots_pb2.VersionState.ValueType) -> str:
    return bots_pb2.VersionState.Name(state).rpartition("_")[2].lower()


def role(given: accounts_pb2.Role.ValueType) -> str:
    return accounts_pb2.Role.Name(given).rpartition("_")[2].lower()


FILTERS = (
    whole,
    signed,
    points,
    counted,
    sentence,
    spaced,
    time,
    clock,
    tournament_state,
    version_state,
    role,
)
