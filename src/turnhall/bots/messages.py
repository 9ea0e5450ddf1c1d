"""The lines of the bot protocol (`bot_protocol.proto`), for piped and remote bots alike.

They are written with msgspec, since protobuf's own JSON is far too slow for every move.
"""

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2s
from typing import Any

import msgspec

from turnhall.bots.params import Values
from turnhall.files.names import printable
from turnhall.gamekit import BadNotation, Outcome, Ruleset, Ruling, State
from turnhall.matches.clock import Clock

TIMEOUT = "timeout"
CRASH = "crash"
ILLEGAL_MOVE = "illegal_move"
BAD_OUTPUT = "bad_output"
NO_START = "no_start"
MEMORY = "memory"
FORFEIT_CAUSES = (TIMEOUT, CRASH, ILLEGAL_MOVE, BAD_OUTPUT, NO_START, MEMORY)

READY = b"ready"
REMARK_CHARACTERS = 200
_QUOTED_CHARACTERS = 80

_encode = msgspec.json.Encoder().encode


def turn_seed(seed: bytes, index: int) -> int:
    """Return `turn.seed` for the match's move number `index` (from 0), from a seat's secret."""
    return int.from_bytes(blake2s(b"%b%d" % (seed, index)).digest()[:4]) >> 1


def start_line(
    match: str,
    ruleset: Ruleset,
    seat: int,
    players: int,
    clock: Clock,
    locate: Callable[[str], str],
    params: Values | None = None,
) -> bytes:
    """`locate` gives the path at which the bot can read a file, from its hash."""
    start = {
        "match": match,
        "game": ruleset.game,
        "seat": seat,
        "players": players,
        ruleset.game: ruleset.setup(locate),
        "clock": clock,
        "params": params or {},
    }
    return _encode({"start": start}) + b"\n"


def turn_line(
    ruleset: Ruleset,
    state: State,
    time_ms: int,
    seed: int,
    untold: Sequence[Ruling],
    placements: int,
    redemptions: bool = False,
) -> bytes:
    """For the seat to move. `untold` are the rulings since its last turn, that one included."""
    seat = state.to_move
    view = state.thorough_view(seat, placements) if redemptions else state.view(seat, placements)
    turn = _turn_type(ruleset.game)(time_ms, seed, state.scores, _as_told(untold, seat), view)
    if ruleset.lists_legal_moves:
        turn.legal = list(state.legal_moves())
    return b'{"turn":%b}\n' % _encode(turn)


@cache
def _turn_type(game: str) -> Any:
    """A struct is made and written faster than a dict. The view's key is the game's name."""
    fields: list[Any] = ["time_ms", "seed", "scores", "moves", "view", ("legal", Any, None)]
    return msgspec.defstruct("Turn", fields, rename={"view": game}, omit_defaults=True, gc=False)


def end_line(outcome: Outcome, seat: int, untold: Sequence[Ruling]) -> bytes:
    end = {
        "scores": outcome.scores,
        "winners": outcome.winners,
        "reason": outcome.reason,
        "moves": _as_told(untold, seat),
    }
    return _encode({"end": end}) + b"\n"


class _ToldMove(msgspec.Struct, gc=False):
    seat: int
    move: str
    points: int
    outcome: str


def _as_told(rulings: Sequence[Ruling], seat: int) -> list[_ToldMove]:
    # Before Python 3.12 a comprehension costs a call, which is much for one or two moves.
    told = []
    for ruling in rulings:
        move = ruling.move if ruling.seat == seat else ruling.public_move
        told.append(_ToldMove(ruling.seat, move, ruling.points, ruling.outcome))
    return told


def parse_answer(line: bytes, ruleset: Ruleset) -> tuple[str, str]:
    """Return the notation and the remark in a bot's line, or raise `BadNotation`.

    Whether the notation is a move is for `State.play` to say.
    """
    try:
        text = line.decode()
    except UnicodeDecodeError:
        raise BadNotation("The line is not UTF-8.") from None
    if "#" not in text and "{" not in text and text.isascii():
        return text.strip(), ""
    move, _, remark = text.partition(" #")
    # Some runtimes put a byte order mark before their first output.
    move = move.removeprefix("\ufeff").strip()
    if move[:1] == "{":
        move = _notation_in_json(move, ruleset)
    return move, remark and printable(remark.strip()[:REMARK_CHARACTERS])


def _notation_in_json(text: str, ruleset: Ruleset) -> str:
    try:
        message: dict[str, Any] = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise BadNotation("The line starts like JSON, but isn't.") from None
    notation, move = message.get("notation"), message.get(ruleset.game)
    if isinstance(notation, str) and move is None:
        return notation
    if isinstance(move, dict) and notation is None:
        return ruleset.notation(move)
    raise BadNotation(
        f'A move in JSON is either {{"notation": "..."}} or {{"{ruleset.game}": {{...}}}}.'
    )


def shortened(text: str, characters: int = 300) -> str:
    """Return the start of a text that may hold a bot's own, safe to show in a message."""
    return printable(text[:characters]) + ("..." if len(text) > characters else "")


def quoted(line: bytes) -> str:
    """Return the start of a bot's line in quotes, whatever bytes it holds."""
    text = line[: 4 * _QUOTED_CHARACTERS + 1].decode(errors="backslashreplace").strip()
    return f'"{shortened(text, _QUOTED_CHARACTERS)}"'
