"""The exported record of a match. Its file is the proto3 JSON of the `Record` message."""

from functools import lru_cache

import msgspec
from msgspec import Struct

from turnhall.errors import CheckFailed, InputError
from turnhall.games.protocol import Deal, Json, Refusal, Ruleset, Ruling, State
from turnhall.games.rulesets import Fetch, thaw_ruleset
from turnhall.records.lexicons import files_beside
from turnhall.records.sheet_writer import write_sheet

__all__ = [
    "RECORD_FORMAT",
    "Record",
    "RecordedMove",
    "RecordedRuleset",
    "deal_of",
    "files_beside",
    "gcg_text",
    "parse_record",
    "record_json",
    "replay",
    "ruleset_of",
    "sheet_text",
]

RECORD_FORMAT = 1


class RecordedRuleset(Struct, frozen=True):
    name: str
    game: str
    options_json: str


class RecordedMove(Struct, frozen=True, gc=False):
    seat: int = 0
    move: str = ""
    points: int = 0
    time_ms: int = 0
    remark: str = ""
    forfeit: str = ""
    """The cause, where this `resign` is a forfeit."""


class Record(Struct, kw_only=True):
    format: int = RECORD_FORMAT
    match: str = ""
    tournament: str = ""
    ruleset: RecordedRuleset
    players: list[str]
    """In seat order."""
    key: str = ""
    """The deal's key in hex; empty while it is withheld, or when the game hides nothing."""
    key_hash: str = ""
    moves: list[RecordedMove] = []
    scores: list[int] = []
    winners: list[int] = []
    reason: str = ""


class _Versioned(Struct):
    format: int


def record_json(record: Record) -> bytes:
    """One line of JSON, with no line break."""
    return msgspec.json.encode(record)


def parse_record(text: str | bytes, where: str) -> Record:
    try:
        version = msgspec.json.decode(text, type=_Versioned).format
        if version != RECORD_FORMAT:
            advice = " Upgrade Turnhall." if version > RECORD_FORMAT else ""
            raise InputError(
                f"{where} is a record of format {version}, "
                f"and this Turnhall reads format {RECORD_FORMAT}.{advice}"
            )
        return msgspec.json.decode(text, type=Record)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{where} is not an exported record: {str(error)[:200]}.") from None


# Exports pass the same ruleset for game after game.
@lru_cache(maxsize=8)
def ruleset_of(recorded: RecordedRuleset, fetch: Fetch) -> Ruleset:
    try:
        options = msgspec.json.decode(recorded.options_json, type=Json)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise InputError("the ruleset's options_json is not a JSON object.") from None
    return thaw_ruleset(recorded.game, recorded.name, options, fetch)


def deal_of(record: Record) -> Deal:
    try:
        return Deal(key=bytes.fromhex(record.key) or None)
    except ValueError:
        raise InputError("the record's key is not hex.") from None


def replay(record: Record, fetch: Fetch) -> tuple[Ruleset, list[State], list[Ruling]]:
    """Referee the record again. `states[i]` is before move i, and `states[-1]` after the last."""
    ruleset = ruleset_of(record.ruleset, fetch)
    states = [ruleset.start(len(record.players), deal_of(record))]
    rulings = []
    for number, recorded in enumerate(record.moves, 1):
        try:
            state, ruling = states[-1].play(recorded.seat, recorded.move)
        except Refusal as refusal:
            raise CheckFailed(
                f"match {record.match}: move {number} is refused "
                f"({refusal.reason}, {refusal.rule}): {refusal.message}"
            ) from None
        states.append(state)
        rulings.append(ruling)
    return ruleset, states, rulings


def sheet_text(record: Record, fetch: Fetch) -> str:
    """The game as a sheet. Write `files_beside(ruleset)` in the same folder."""
    ruleset = ruleset_of(record.ruleset, fetch)
    draws = replay(record, fetch)[1][-1].draws() if ruleset.hides and record.key else None
    moves = [(move.move, move.forfeit) for move in record.moves]
    return write_sheet(ruleset, record.players, draws, moves, record.match)


def gcg_text(record: Record, fetch: Fetch) -> str:
    """The game as GCG. Raises `InputError` unless it is two-player `classic`."""
    from turnhall.records.gcg.writer import write_gcg

    return write_gcg(record.players, *replay(record, fetch))
