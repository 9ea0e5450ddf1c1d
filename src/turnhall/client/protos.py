"""Converts between the library's values and their protobuf messages."""

import json
from functools import cache
from typing import Any, TypeVar

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import Struct, ValidationError, convert
from msgspec.structs import asdict

from turnhall.errors import InputError
from turnhall.gamekit import Fetch, Outcome, Ruleset, Ruling
from turnhall.games.rulesets import has_rules, options_json, ruleset_id, thaw_ruleset
from turnhall.matches.book import Opening
from turnhall.matches.clock import Clock
from turnhall.matches.record import Record, RecordedMove, RecordedRuleset, RecordedSeat
from turnhall.tournaments.comparison import Comparison
from turnhall.tournaments.plan import Plan, Stage
from turnhall.tournaments.settings import Settings, clock_of
from turnhall.tournaments.tuning import Tuning
from turnhall.v1 import bot_protocol_pb2, experiments_pb2, records_pb2, tournaments_pb2

_Message = TypeVar("_Message", bound=Message)
_Struct = TypeVar("_Struct", bound=Struct)


def ruleset_message(ruleset: Ruleset) -> records_pb2.Ruleset:
    return records_pb2.Ruleset(
        id=ruleset_id(ruleset),
        name=ruleset.name,
        game=ruleset.game,
        options_json=options_json(ruleset),
    )


def parse_options(text: str) -> dict[str, object]:
    try:
        options = json.loads(text or "{}")
        # JSON can spell half a character, which nothing downstream could store or show.
        json.dumps(options, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        options = None
    if not isinstance(options, dict):
        raise InputError("the ruleset's options_json is not a JSON object.")
    return options


def can_replay(message: records_pb2.Ruleset) -> bool:
    """Whether the game is installed here, with the rules that it had."""
    return has_rules(message.game, parse_options(message.options_json))


def ruleset_from_message(message: records_pb2.Ruleset, fetch: Fetch) -> Ruleset:
    return thaw_ruleset(message.game, message.name, parse_options(message.options_json), fetch)


def clock_message(clock: Clock) -> bot_protocol_pb2.Clock:
    return bot_protocol_pb2.Clock(**asdict(clock))


def clock_from_message(message: bot_protocol_pb2.Clock) -> Clock:
    return clock_of(message.move_time_ms, message.bank_ms, message.increment_ms)


def timestamp(time_ms: int) -> Timestamp | None:
    return Timestamp(seconds=time_ms // 1000, nanos=time_ms % 1000 * 10**6) if time_ms else None


@cache
def _shared_fields(names: tuple[str, ...], message: Any) -> list[str]:
    return [each.name for each in message.fields if each.name in names and not each.message_type]


def to_proto(kind: type[_Message], source: Struct, **others: Any) -> _Message:
    """Copy the numbers, flags and texts that both call by one name. `others` give the rest."""
    shared = _shared_fields(source.__struct_fields__, kind.DESCRIPTOR)
    return kind(**{name: getattr(source, name) for name in shared} | others)


def from_proto(kind: type[_Struct], source: Message, **others: Any) -> _Struct:
    """The reverse of `to_proto`. `others` must give the repeated fields too."""
    shared = _shared_fields(kind.__struct_fields__, source.DESCRIPTOR)
    return kind(**{name: getattr(source, name) for name in shared} | others)


def settings_message(
    settings: Settings, ruleset: records_pb2.Ruleset, *, with_book: bool = False
) -> tournaments_pb2.TournamentSettings:
    """It leaves out the seed, which is never shown. Only a request has the book."""
    return to_proto(
        tournaments_pb2.TournamentSettings,
        settings,
        ruleset=ruleset,
        stages=[asdict(stage) for stage in settings.plan.stages],
        seats=settings.plan.seats,
        clock=asdict(settings.clock),
        deadline=timestamp(settings.deadline_ms),
        starts=timestamp(settings.starts_ms),
        unrated=not settings.rated,
        no_remote=not settings.allow_remote,
        book=map(asdict, settings.book if with_book else ()),
        book_size=len(settings.book),
        comparison=settings.comparison and asdict(settings.comparison),
        tuning=settings.tuning and asdict(settings.tuning),
    )


def _time_ms(message: Message, field: str) -> int:
    """0 only if it is absent."""
    time = getattr(message, field)
    return max(1, time.seconds * 1000 + time.nanos // 10**6) if message.HasField(field) else 0


def _stage_from_message(message: tournaments_pb2.Stage, seats: int) -> Stage:
    return from_proto(
        Stage,
        message,
        games=message.games or seats,
        groups=message.groups or 1,
        pace_ms=message.pace_ms if message.HasField("pace_ms") else None,
    )


def settings_from_message(
    message: tournaments_pb2.TournamentSettings, seed: str, ruleset: Ruleset
) -> Settings:
    seats = message.seats or ruleset.seat_counts[0]
    stages = tuple(_stage_from_message(each, seats) for each in message.stages)
    return from_proto(
        Settings,
        message,
        seed=seed,
        plan=Plan(stages, seats, ruleset.max_replays),
        clock=clock_from_message(message.clock),
        deadline_ms=_time_ms(message, "deadline"),
        starts_ms=_time_ms(message, "starts"),
        rated=not message.unrated,
        allow_remote=not message.no_remote,
        book=tuple(map(opening_from_message, message.book)),
        comparison=_experiment(Comparison, message, "comparison"),
        tuning=_experiment(Tuning, message, "tuning"),
    )


def _experiment(kind: type[_Struct], settings: Message, field: str) -> _Struct | None:
    """A field that the message leaves out keeps its default."""
    if not settings.HasField(field):
        return None
    message: experiments_pb2.Comparison | experiments_pb2.Tuning = getattr(settings, field)
    given = {each.name: list(v) if each.is_repeated else v for each, v in message.ListFields()}
    if isinstance(message, experiments_pb2.Comparison) and message.elo0:
        given["elo1"] = message.elo1
    try:
        return convert(given, kind)
    except ValidationError as error:
        raise InputError(f"the {field} is wrong: {str(error)[:200]}.") from None


def opening_from_message(message: records_pb2.Opening) -> Opening:
    return Opening(tuple(message.moves), message.draws)


def ruling_message(ruling: Ruling, number: int, *, in_full: bool) -> records_pb2.Ruling:
    """Unless `in_full`, the move reads as other seats are told it."""
    return to_proto(
        records_pb2.Ruling,
        ruling,
        number=number,
        move=ruling.move if in_full else ruling.public_move,
        lines=map(asdict, ruling.lines),
        marks=[{"place": place, "value": value} for place, value in ruling.marks],
        words=map(asdict, ruling.words),
    )


def outcome_message(outcome: Outcome) -> records_pb2.Outcome:
    return to_proto(records_pb2.Outcome, outcome, lines=map(asdict, outcome.lines))


def record_message(record: Record, ruleset: records_pb2.Ruleset) -> records_pb2.Record:
    seats = [to_proto(records_pb2.RecordedSeat, s, clock=asdict(s.clock)) for s in record.seats]
    moves = map(asdict, record.moves)
    return to_proto(records_pb2.Record, record, ruleset=ruleset, moves=moves, seats=seats)


def record_from_message(message: records_pb2.Record) -> Record:
    return from_proto(
        Record,
        message,
        ruleset=from_proto(RecordedRuleset, message.ruleset),
        players=list(message.players),
        moves=[
            RecordedMove(
                m.seat,
                m.move,
                m.points,
                m.time_ms,
                m.remark,
                m.forfeit,
                m.cpu_ms,
                m.seed,
                m.opening,
            )
            for m in message.moves
        ],
        seats=[
            from_proto(
                RecordedSeat,
                seat,
                clock=from_proto(Clock, seat.clock),
                placements=seat.placements if seat.HasField("placements") else None,
            )
            for seat in message.seats
        ],
        scores=list(message.scores),
        winners=list(message.winners),
    )
