"""Converts between a contest's settings and their protobuf message."""

from google.protobuf.timestamp_pb2 import Timestamp
from msgspec.structs import asdict, replace

from turnhall.client.protos import (
    from_proto,
    settings_from_message,
    settings_message,
    timestamp,
    to_proto,
)
from turnhall.contests.settings import DEFAULT_BASELINE_GAMES, ROSTER, Baseline, ContestSettings
from turnhall.gamekit import Ruleset
from turnhall.v1 import contests_pb2, records_pb2


def contest_settings_message(
    settings: ContestSettings, ruleset: records_pb2.Ruleset
) -> contests_pb2.ContestSettings:
    return to_proto(
        contests_pb2.ContestSettings,
        settings,
        final=settings_message(settings.final, ruleset),
        opens=timestamp(settings.opens_ms),
        deadline=timestamp(settings.deadline_ms),
        pages=settings.pages,
        baselines=map(asdict, settings.baselines),
    )


def contest_settings_from_message(
    message: contests_pb2.ContestSettings, ruleset: Ruleset
) -> ContestSettings:
    final = settings_from_message(message.final, "", ruleset)
    # The contest decides these for its final.
    entry = {"open_entry": False, "deadline_ms": 0, "entries_per_author": 0}
    return from_proto(
        ContestSettings,
        message,
        final=replace(final, name="", entrants_only=False, experiment=False, **entry),
        opens_ms=_time_ms(message.opens),
        deadline_ms=_time_ms(message.deadline),
        pages=dict(sorted(message.pages.items())),
        join=message.join or ROSTER,
        code=message.code.strip(),
        team_size=message.team_size or 1,
        baselines=[from_proto(Baseline, each) for each in message.baselines],
        baseline_games=message.baseline_games or DEFAULT_BASELINE_GAMES,
        assistants=list(message.assistants),
    )


def _time_ms(time: Timestamp) -> int:
    return time.seconds * 1000 + time.nanos // 10**6
