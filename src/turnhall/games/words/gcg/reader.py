"""Reads the lines of a GCG file, in the dialects of the programs that write them."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from turnhall.gamekit import InputError, shown

Kind = Literal["placement", "pass", "exchange", "withdrawal", "challenge", "time", "last rack"]

_MAX_PLAYERS = 6
_MAX_EVENTS = 10_000
_MAX_EVENT_CHARACTERS = 1000
_PLAYER = re.compile(r"#player([1-9])\s+(\S+)\s*(.*)", re.IGNORECASE)
_EVENT = re.compile(r">(\S{1,200}):(?:\s+|$)(.*)")
_LOOSE_EVENT = re.compile(r">\s*+([^:]{1,200}?) ?:(.*)")
_SCORED = re.compile(r"\s[+-]-?[0-9]+\s+-?[0-9]+$")
_COORDINATE = re.compile(r"[0-9]{1,2}[^\W\d_]|[^\W\d_][0-9]{1,2}")
# Quackle writes a penalty as +-10.
_NUMBER = re.compile(r"\+?(-?[0-9]{1,9})")
# These pragmas, with any other value, mean another board or other tiles.
_CLASSIC_SETTINGS = {
    "#game-type": "classic",
    "#board-layout": "crosswordgame",
    "#tile-distribution": "english",
}
# French, German, Polish, Norwegian, Catalan, Spanish, Italian, Dutch, Swedish and Russian lists.
_FOREIGN_LEXICON = re.compile(
    r"(?:fra|ods|rd|deutsch|osps|nsf|disc|file|fise|zinga|swl|saol|rus)(?![a-z])"
)
_ONE_LINE_PRAGMAS = (*_CLASSIC_SETTINGS, "#character-encoding", "#lexicon", "#id", "#incomplete")


class Event(Struct, frozen=True):
    line: int
    seat: int
    kind: Kind
    rack: str
    """As much of it as is known."""
    coordinate: str
    tiles: str
    """Those played, exchanged (perhaps as a count) or left at the end."""
    points: int | None
    total: int | None


class GcgGame(Struct):
    players: list[str]
    """In the order of the `#player` lines, whoever moved first."""
    events: list[Event]
    variant: str
    """A pragma that says this is not the classic game, or ""."""
    notices: list[str]


def parse_gcg(text: str, where: str, upper: Callable[[str], str]) -> GcgGame:
    """`upper` writes a rack as the game's tiles are written."""
    lines = [line.strip() for line in text.split("\n")]
    declared = _declared_players(lines, where)
    nicknames = list(declared)
    game = GcgGame([], [], "", [])
    in_note = False
    stray_lines = []
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            key, *value = line.lower().split(maxsplit=1)
            in_note = key not in _ONE_LINE_PRAGMAS and not key.startswith(("#player", "#rack"))
            if key in _CLASSIC_SETTINGS and value and value != [_CLASSIC_SETTINGS[key]]:
                game.variant = line[:60]
            if key == "#lexicon" and value and _FOREIGN_LEXICON.match(value[0]):
                game.variant = game.variant or line[:60]
            continue
        event = _EVENT.fullmatch(line) or _LOOSE_EVENT.fullmatch(line)
        # A note may quote someone with a line that starts like a move.
        is_move = line.startswith(">") and (not in_note or bool(_SCORED.search(line[-40:])))
        mover = _nickname(event[1], declared) if event else ""
        if event and is_move and len(declared) < 2 and mover not in nicknames:
            nicknames.append(mover)
        if event and mover in nicknames and (is_move or mover == event[1]):
            if len(game.events) == _MAX_EVENTS or len(nicknames) > _MAX_PLAYERS:
                raise InputError(
                    f"{where}, line {number}: a game has at most {_MAX_PLAYERS} players "
                    f"and {_MAX_EVENTS:,} moves."
                )
            game.events.append(_event(event[2], number, nicknames.index(mover), where, upper))
            in_note = False
        elif is_move:
            raise InputError(
                f"{where}, line {number}: {shown(line)} doesn't start with >NICKNAME: "
                "for a player that a #player line names."
            )
        elif line and not in_note:
            stray_lines.append(number)
    if not nicknames:
        raise InputError(f"{where} is not a GCG file: it has no #player lines and no moves.")
    if stray_lines:
        game.notices.append(
            f"lines that are neither moves nor notes were ignored: {len(stray_lines)}, "
            f"from line {stray_lines[0]}."
        )
    game.players = [declared.get(nickname) or nickname for nickname in nicknames]
    game.players += ["opponent"] * (2 - len(game.players))
    return game


def _declared_players(lines: list[str], where: str) -> dict[str, str]:
    """Full names by nickname, in seat order."""
    by_number: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(lines, 1):
        if match := _PLAYER.fullmatch(line):
            if match[1] in by_number:
                raise InputError(
                    f"{where}, line {number}: a second #player{match[1]}. A file holds one game."
                )
            if any(match[2] == nickname for nickname, _ in by_number.values()):
                raise InputError(f"{where}, line {number}: two players have the same nickname.")
            by_number[match[1]] = (match[2], match[3][:200])
    return dict(player for _, player in sorted(by_number.items()))


def _nickname(written: str, declared: dict[str, str]) -> str:
    """A file typed by hand may change a nickname's case, or give the player's name in its place."""
    if written in declared:
        return written
    meant = [
        nickname
        for nickname, name in declared.items()
        if written.lower() in (nickname.lower(), name.lower(), f"{nickname} {name}".lower())
    ]
    return meant[0] if len(meant) == 1 else written


def _event(text: str, line: int, seat: int, where: str, upper: Callable[[str], str]) -> Event:
    tokens = text[:_MAX_EVENT_CHARACTERS].split()
    rack = ""
    if tokens and tokens[0][0] not in "-(" and not _COORDINATE.fullmatch(tokens[0]):
        rack = tokens.pop(0)
    head = tokens.pop(0) if tokens else ""
    kind: Kind
    coordinate = tiles = ""
    if head == "--":
        kind = "withdrawal"
    elif head in ("-", "-0"):
        kind = "pass"
    elif head.startswith("-"):
        kind, tiles = "exchange", upper(head[1:])
    elif head.lower() == "(challenge)":
        kind = "challenge"
    elif head.lower() == "(time)":
        kind = "time"
    elif head.startswith("(") and head.endswith(")"):
        kind, tiles = "last rack", upper(head[1:-1])
    elif _COORDINATE.fullmatch(head) and tokens and not _NUMBER.fullmatch(tokens[0]):
        kind, coordinate, tiles = "placement", head.upper(), tokens.pop(0)
    else:
        raise InputError(
            f"{where}, line {line}: {shown(text)} is not a GCG move. "
            "A placement reads RACK 8H WORD +SCORE TOTAL."
        )
    numbers: list[int | None] = []
    for token in tokens[:2]:
        if match := _NUMBER.fullmatch(token):
            numbers.append(int(match[1]))
        elif token[0] in "+-" or token[0].isdigit():
            raise InputError(f"{where}, line {line}: {shown(token)} is not a score.")
        else:
            # Cross words and remarks may follow the numbers.
            break
    points, total = [*numbers, None, None][:2]
    if points is None and kind in ("challenge", "time", "last rack"):
        raise InputError(f"{where}, line {line}: {shown(text)} doesn't say how many points.")
    rack = "" if rack.upper() == "UNKNOWN" else upper(rack)
    return Event(line, seat, kind, rack, coordinate, tiles, points, total)
