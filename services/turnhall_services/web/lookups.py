"""Calls to the hall that both the pages and the API make."""

from collections.abc import Sequence
from typing import TypeVar

from starlette.exceptions import HTTPException

from turnhall.client.proto_json import json_bytes
from turnhall.matches.record import Record, parse_record
from turnhall.v1 import leaderboards_pb2, referee_pb2
from turnhall_services.web.visit import Visit

Item = TypeVar("Item")


def numbered(items: Sequence[Item], number: int, what: str) -> Item:
    """Addresses count stages and groups from 1."""
    if not 1 <= number <= len(items):
        raise HTTPException(404, f"there is no {what} {number}.")
    return items[number - 1]


def match_record(visit: Visit) -> Record:
    request = referee_pb2.GetRecordRequest(match_id=visit.path["match_id"])
    return parse_record(json_bytes(visit.hall.referee.GetRecord(request).record), "the record")


def bot_results(visit: Visit) -> Sequence[leaderboards_pb2.BotResults]:
    """Covers all the bot's versions. A version in the address must still exist."""
    request = leaderboards_pb2.GetBotResultsRequest(bot=visit.path["bot"])
    return visit.hall.leaderboards.GetBotResults(request).results


def rivals_by_games(results: leaderboards_pb2.BotResults) -> list[leaderboards_pb2.RivalResults]:
    """The newest version's first."""
    return sorted(results.rivals, key=lambda r: (-r.version, -r.wins - r.draws - r.losses))


def unversioned(reference: str) -> str:
    return reference.partition("@")[0]
