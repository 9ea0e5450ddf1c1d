"""Converts between the library's values and their protobuf messages."""

import json
from collections.abc import Sequence

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import Struct
from msgspec.structs import asdict

from turnhall.bots.clock import Clock
from turnhall.errors import InputError
from turnhall.gamekit import Fetch, Json, Outcome, Ruleset, Ruling, ScoreLine
from turnhall.games.rulesets import options_json, ruleset_id, thaw_ruleset
from turnhall.matches.record import Record, RecordedMove, RecordedRuleset
from turnhall.tournaments.plan import Plan, Stage
from turnhall.tournaments.settings import Settings, clock_of
from turnhall.v1 import bot_protocol_pb2, records_pb2, tournaments_pb2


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


def ruleset_from_message(message: records_pb2.Ruleset, fetch: Fetch) -> Ruleset:
    return thaw_ruleset(message.game, message.name, parse_options(message.options_json), fetch)


def clock_message(clock: Clock) -> bot_protocol_pb2.Clock:
    return bot_protocol_pb2.Clock(**asdict(clock))


def clock_from_message(message: bot_protocol_pb2.Clock) -> Clock:
    return clock_of(message.move_time_ms, message.bank_ms, message.increment_ms)


def timestamp(time_ms: int) -> Timestamp | None:
    return Timestamp(seconds=time_ms // 1000, nanos=time_ms % 1000 * 10**6) if time_ms else None


def plain_fields(source: object, kind: type[Struct], message: type[Message]) -> Json:
    """The numbers, flags and texts of `source` that a struct and a message call by one name."""
    names = (field.name for field in message.DESCRIPTOR.fields if not field.message_type)
    return {name: getattr(source, name) for name in names if name in kind.__struct_fields__}


def settings_message(
    settings: Settings, ruleset: records_pb2.Ruleset
) -> tournaments_pb2.TournamentSettings:
    """It leaves out the seed, which is never shown."""
    return tournaments_pb2.TournamentSettings(
        **plain_fields(settings, Settings, tournaments_pb2.TournamentSettings),
        ruleset=ruleset,
        stages=[tournaments_pb2.Stage(**asdict(stage)) for stage in settings.plan.stages],
        seats=settings.plan.seats,
        clock=clock_message(settings.clock),
        deadline=timestamp(settings.deadline_ms),
        unrated=not settings.rated,
    )


def settings_from_message(
    message: tournaments_pb2.TournamentSettings, seed: str, ruleset: Ruleset
) -> Settings:
    seats, deadline = message.seats or 2, message.deadline
    stages = tuple(
        Stage(
            each.format,
            each.games or seats,
            each.rounds,
            each.third_place,
            each.groups or 1,
            each.advance,
        )
        for each in message.stages
    )
    deadline_ms = max(1, deadline.seconds * 1000 + deadline.nanos // 10**6)
    return Settings(
        **plain_fields(message, Settings, type(message)),
        seed=seed,
        plan=Plan(stages, seats, ruleset.max_replays),
        clock=clock_from_message(message.clock),
        deadline_ms=deadline_ms if message.HasField("deadline") else 0,
        rated=not message.unrated,
    )


def _line_messages(lines: Sequence[ScoreLine]) -> list[records_pb2.ScoreLine]:
    return [
        records_pb2.ScoreLine(seat=line.seat, points=line.points, rule=line.rule, label=line.label)
        for line in lines
    ]


def ruling_message(ruling: Ruling, number: int, *, in_full: bool) -> records_pb2.Ruling:
    """Unless `in_full`, the move reads as other seats are told it."""
    message = records_pb2.Ruling(
        number=number,
        seat=ruling.seat,
        move=ruling.move if in_full else ruling.public_move,
        points=ruling.points,
        outcome=ruling.outcome,
        rule=ruling.rule,
        scores=ruling.scores,
        lines=_line_messages(ruling.lines),
        note=ruling.note,
    )
    for place, value in ruling.marks:
        message.marks.add(place=place, value=value)
    for word in ruling.words:
        message.words.add(word=word.word, base=word.base, points=word.points)
    return message


def outcome_message(outcome: Outcome) -> records_pb2.Outcome:
    return records_pb2.Outcome(
        reason=outcome.reason,
        rule=outcome.rule,
        scores=outcome.scores,
        winners=outcome.winners,
        ranks=outcome.ranks,
        lines=_line_messages(outcome.lines),
    )


def record_message(record: Record, ruleset: records_pb2.Ruleset) -> records_pb2.Record:
    message = records_pb2.Record(
        **plain_fields(record, Record, records_pb2.Record), ruleset=ruleset
    )
    for move in record.moves:
        message.moves.add(**asdict(move))
    return message


def record_from_message(message: records_pb2.Record) -> Record:
    ruleset = message.ruleset
    return Record(
        format=message.format,
        match=message.match,
        tournament=message.tournament,
        ruleset=RecordedRuleset(ruleset.name, ruleset.game, ruleset.options_json),
        players=list(message.players),
        key=message.key,
        key_hash=message.key_hash,
        moves=[
            RecordedMove(m.seat, m.move, m.points, m.time_ms, m.remark, m.forfeit)
            for m in message.moves
        ],
        scores=list(message.scores),
        winners=list(message.winners),
        reason=message.reason,
    )
