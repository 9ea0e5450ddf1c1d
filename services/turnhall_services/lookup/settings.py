"""Checks the settings that tournaments and friendly matches share."""

import secrets

from turnhall.bots.clock import Clock
from turnhall.client.protos import clock_from_message
from turnhall.errors import InputError
from turnhall.gamekit import Deal, Ruleset
from turnhall.v1 import bot_protocol_pb2
from turnhall_services.rpc.access import Caller

_DEFAULT_MOVE_TIME_MS = 1000
_DAY_MS = 24 * 3600 * 1000
# A thinking bot holds a worker, so only staff may give one longer than this.
_VISITOR_MOVE_TIME_MS = 10_000
_VISITOR_BANK_MS = 600_000
_MAX_ID_CHARACTERS = 200
_MAX_SEED_CHARACTERS = 1000


def within(key: str, value: int, most: int) -> int:
    if not 0 <= value <= most:
        raise InputError(f'"{key}" is {value:,}. It must be from 0 to {most:,}.')
    return value


def checked_clock(message: bot_protocol_pb2.Clock, caller: Caller) -> Clock:
    clock = clock_from_message(message)
    most_ms = _DAY_MS if caller.is_staff else _VISITOR_MOVE_TIME_MS
    within("move_time_ms", clock.move_time_ms, most_ms)
    within("increment_ms", clock.increment_ms, most_ms)
    within("bank_ms", clock.bank_ms, _DAY_MS if caller.is_staff else _VISITOR_BANK_MS)
    if clock.increment_ms and not clock.bank_ms:
        raise InputError('"increment_ms" is added to a bank, so give "bank_ms" too.')
    return clock if clock.move_time_ms or clock.bank_ms else Clock(_DEFAULT_MOVE_TIME_MS)


def checked_pace_ms(pace_ms: int, caller: Caller) -> int:
    return within("pace_ms", pace_ms, _DAY_MS if caller.is_staff else _VISITOR_MOVE_TIME_MS)


def checked_seed(seed: str) -> str:
    """A random one where none is given."""
    if len(seed) > _MAX_SEED_CHARACTERS:
        raise InputError(f"the seed is longer than {_MAX_SEED_CHARACTERS} characters.")
    return seed or secrets.token_hex(32)


def check_seats(ruleset: Ruleset, seats: int) -> None:
    """The ruleset itself says why that many can't play."""
    ruleset.start(seats, Deal(key=bytes(32)))


def scoped(text: str, what: str, caller: Caller) -> str:
    """A caller's own id for something, which can't collide with another caller's."""
    if len(text) > _MAX_ID_CHARACTERS:
        raise InputError(f"{what} is longer than {_MAX_ID_CHARACTERS} characters.")
    return f"{what}/{caller.name}/{text}" if text else ""
