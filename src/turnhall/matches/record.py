"""The exported record of a match. Its file is the proto3 JSON of the `Record` message."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from turnhall.errors import CheckFailed, InputError
from turnhall.gamekit import Deal, Fetch, Json, Outcome, Refusal, Ruleset
from turnhall.games.rulesets import options_json, thaw_ruleset
from turnhall.matches.clock import Clock
from turnhall.matches.deals import key_hash, key_text
from turnhall.matches.replay import Replay

RECORD_FORMAT = 1
# In place of a forfeit's cause, on the moves that end a match which an organizer has cancelled.
CANCELLED = "cancelled"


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
    cpu_ms: int = 0
    """The processor time that the bot used, where that is known."""
    seed: int = 0
    """The `turn.seed` that the bot was given."""
    opening: bool = False
    """The referee made it."""


class RecordedSeat(Struct, frozen=True, kw_only=True):
    """Who sat there, and what a bot was told."""

    bot: str = ""
    owner: str = ""
    version: int = 0
    clock: Clock = Clock()
    params_json: str = "{}"
    defaults_withheld: bool = False
    """`params_json` has only the values that were set for this game."""
    placements: int | None = None
    redemptions: bool = False


class Record(Struct, kw_only=True):
    format: int = RECORD_FORMAT
    match: str = ""
    tournament: str = ""
    """Its name."""
    ruleset: RecordedRuleset
    players: list[str]
    """In seat order."""
    key: str = ""
    """The deal's key in hex; empty while it is withheld, or in a game with no chance."""
    key_hash: str = ""
    moves: list[RecordedMove] = []
    scores: list[int] = []
    winners: list[int] = []
    reason: str = ""
    replaced: bool = False
    """The jury has had the game played again, or dropped its pairing."""
    tournament_id: str = ""
    name: str = ""
    """What the bots were told as `start.match`."""
    seats: list[RecordedSeat] = []
    """Older records have none, and their moves have no seeds."""
    draws: str = ""
    """Those of the saved position that it started from."""

    @property
    def opening_length(self) -> int:
        return next((at for at, move in enumerate(self.moves) if not move.opening), len(self.moves))

    @property
    def is_cancelled(self) -> bool:
        return bool(self.moves) and self.moves[-1].forfeit == CANCELLED


class _Versioned(Struct):
    format: int


def record_of(
    match: str,
    ruleset: Ruleset,
    players: Sequence[str],
    key: bytes,
    moves: list[RecordedMove],
    outcome: Outcome,
    **details: Any,
) -> Record:
    """The record of a finished match, with any other fields. It gives the deal away."""
    return Record(
        **details,
        match=match,
        ruleset=_recorded(ruleset),
        players=list(players),
        key=key_text(ruleset, key),
        key_hash=key_hash(ruleset, key),
        moves=moves,
        scores=list(outcome.scores),
        winners=list(outcome.winners),
        reason=outcome.reason,
    )


@lru_cache(maxsize=8)
def _recorded(ruleset: Ruleset) -> RecordedRuleset:
    return RecordedRuleset(ruleset.name, ruleset.game, options_json(ruleset))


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
        return Deal(bytes.fromhex(record.key) or None, (record.key and record.draws) or None)
    except ValueError:
        raise InputError("the record's key is not hex.") from None


def replay(record: Record, fetch: Fetch) -> Replay:
    """Referee the record again."""
    played = Replay(ruleset_of(record.ruleset, fetch).start(len(record.players), deal_of(record)))
    try:
        return played.play((move.seat, move.move) for move in record.moves)
    except Refusal as refusal:
        raise CheckFailed(
            f"match {record.match}: move {len(played.states)} is refused "
            f"({refusal.reason}, {refusal.rule}): {refusal.message}"
        ) from None
