"""Reading a move's text. Whether the move is allowed is for the rules to say."""

import re
from collections.abc import Iterable
from typing import Literal, cast, get_args

import msgspec
from msgspec import Struct, field

from turnhall.gamekit import BadNotation, Json, composed, suggestion
from turnhall.games.words.compiled import use_compiled
from turnhall.games.words.rules.layout import COLUMNS
from turnhall.games.words.rules.letters import look_alike_hint, quoted

Call = Literal["pass", "accept", "challenge", "resign"]
_CALLS = get_args(Call)

_MAX_DIGITS = 9
_REDEMPTION = re.compile(r"(?i:redeem)\s+(?:([0-9]{1,9})([A-Za-z])|([A-Za-z])([0-9]{1,9}))\s*;\s*")
_EXCHANGE = re.compile(r"(?i:exchange)(?:\s+(.*))?")
# Seldom used, so not compiled at each bot's start.
_ANY_SCRIPT_COORDINATE = r"\b(?:[0-9]{1,9}([^\W\d])|([^\W\d])[0-9]{1,9})\b"
_SQUARE = r"([^\W\d])([0-9]{1,9})"


class Placement(Struct, frozen=True, gc=False):
    """`redeem J8; 8H ЗАБОР`. Rows and columns count from 0, and may be off the board."""

    row: int
    column: int
    down: bool
    word: str
    redeem: tuple[str, ...] = ()
    """Names of squares, such as `J8`."""


class Exchange(Struct, frozen=True, gc=False):
    """`exchange АБ?`, or `exchange 3` where the tiles aren't known; with neither, the rack.

    The tiles are in the case that they were typed in, since only an alphabet can tell theirs.
    """

    tiles: str = ""
    count: int = 0


Move = Placement | Exchange | Call


def parse_move(text: str) -> Move:
    """Read notation, or raise `BadNotation`."""
    text = composed(text).strip()
    if placement := _placement(text, 0, ()):
        return placement
    redeem = []
    at = 0
    while match := _REDEMPTION.match(text, at):
        redeem.append(f"{(match[2] or match[3]).upper()}{int(match[1] or match[4])}")
        at = match.end()
    if redeem and (placement := _placement(text, at, tuple(redeem))):
        return placement
    if text.lower() in _CALLS:
        return cast(Call, text.lower())
    if match := _EXCHANGE.fullmatch(text):
        tiles = "".join((match[1] or "").split())
        if not (tiles.isascii() and tiles.isdigit()):
            return Exchange(tiles)
        if len(tiles) <= 9 and int(tiles) > 0:
            return Exchange(count=int(tiles))
    raise BadNotation(f"{quoted(text)} is not a move.{_advice(text[:200])}")


def _placement(text: str, at: int, redeem: tuple[str, ...]) -> Placement | None:
    """From `at` to the end: a row and a column in either order, space, and a word."""
    size, column = len(text), _column(text, at)
    down = column >= 0
    at += down
    start, row = at, 0
    while at < size and at - start < _MAX_DIGITS and "0" <= text[at] <= "9":
        row = 10 * row + ord(text[at]) - ord("0")
        at += 1
    if at == start:
        return None
    if not down:
        column = _column(text, at)
        at += 1
    start = at
    while at < size and text[at].isspace():
        at += 1
    if column < 0 or at == start:
        return None
    start = at
    while at < size and not text[at].isspace():
        at += 1
    return Placement(row - 1, column, down, text[start:], redeem) if start < at == size else None


def _column(text: str, at: int) -> int:
    """The column that the character there names, or -1."""
    if at < len(text) and "A" <= text[at] <= "Z":
        return ord(text[at]) - ord("A")
    if at < len(text) and "a" <= text[at] <= "z":
        return ord(text[at]) - ord("a")
    return -1


def _advice(text: str) -> str:
    for match in re.finditer(_ANY_SCRIPT_COORDINATE, text):
        column = match[1] or match[2]
        if not column.isascii():
            return " Columns are Latin letters." + look_alike_hint(column, COLUMNS)
    if text.lower().startswith("redeem"):
        return " A redemption is the first step of a placement: redeem J8; 8H WORD."
    nearest = suggestion(text, (*_CALLS, "exchange")) if text.isalpha() else ""
    return (
        f"{nearest} Write 8H WORD (across), H8 WORD (down), pass, exchange, accept, challenge"
        " or resign."
    )


def redemption_prefix(squares: Iterable[str]) -> str:
    """What goes before a placement that redeems the blanks on these squares."""
    return "".join([f"redeem {square}; " for square in squares])


class _PlacementMessage(Struct, forbid_unknown_fields=True):
    square: str
    word: str
    down: bool = False
    redeem: tuple[str, ...] = ()


class _ExchangeMessage(Struct, forbid_unknown_fields=True):
    tiles: str = ""


class _EmptyMessage(Struct, forbid_unknown_fields=True):
    pass


class _MoveMessage(Struct, forbid_unknown_fields=True):
    placement: _PlacementMessage | None = None
    exchange: _ExchangeMessage | None = None
    pass_turn: _EmptyMessage | None = field(default=None, name="pass")
    accept: _EmptyMessage | None = None
    challenge: _EmptyMessage | None = None
    resign: _EmptyMessage | None = None


def notation_of(message: Json) -> str:
    """Write the JSON of a `WordsMove` as notation, or raise `BadNotation`."""
    try:
        move = msgspec.convert(message, _MoveMessage)
    except msgspec.ValidationError as error:
        raise BadNotation(f"this JSON is not a WordsMove: {quoted(error)}.") from None
    kinds = [kind for kind, body in message.items() if body is not None]
    if len(kinds) != 1:
        raise BadNotation(
            "a WordsMove holds exactly one of placement, exchange, pass, accept, challenge"
            " and resign."
        )
    text = kinds[0]
    if move.exchange:
        text = f"exchange {move.exchange.tiles}".strip()
    elif placement := move.placement:
        for square in (placement.square, *placement.redeem):
            if not re.fullmatch(_SQUARE, square):
                raise BadNotation(f"{quoted(square)} is not a square. Write one like H8.")
        square = placement.square
        coordinate = square if placement.down else square[1:] + square[0]
        text = f"{redemption_prefix(placement.redeem)}{coordinate} {placement.word}"
    parse_move(text)
    return text


use_compiled(globals())
