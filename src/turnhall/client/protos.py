"""Converts between the library's values and their protobuf messages."""

import json
from collections.abc import Sequence

from turnhall.bots.clock import Clock
from turnhall.errors import InputError
from turnhall.gamekit import Fetch, Outcome, Ruleset, Ruling, ScoreLine
from turnhall.games.rulesets import options_json, ruleset_id, thaw_ruleset
from turnhall.matches.record import Record, RecordedMove, RecordedRuleset
from turnhall.tournaments.plan import Stage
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
    return bot_protocol_pb2.Clock(
        move_time_ms=clock.move_time_ms, bank_ms=clock.bank_ms, increment_ms=clock.increment_ms
    )


def clock_from_message(message: bot_protocol_pb2.Clock) -> Clock:
    return Clock(message.move_time_ms, message.bank_ms, message.increment_ms)


def stage_message(stage: Stage) -> tournaments_pb2.Stage:
    return tournaments_pb2.Stage(
        format=stage.format,
        games=stage.games,
        rounds=stage.rounds,
        third_place=stage.third_place,
        groups=stage.groups,
        advance=stage.advance,
    )


def stage_from_message(message: tournaments_pb2.Stage, seats: int) -> Stage:
    return Stage(
        message.format,
        message.games or seats,
        message.rounds,
        message.third_place,
        message.groups or 1,
        message.advance,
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
