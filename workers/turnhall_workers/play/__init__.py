"""Plays matches between bot processes. Knows nothing of gRPC, Celery or Redis.

    pool = BotPool(Sandbox.detect())
    seats = [PipedSeat(pool, key, program, Limits(), ruleset) for key, program in bots]
    end = play_match(MatchSetup(...), seats, moves, tick)
    pool.close()

`match` is the loop, and `piped` speaks the protocol for one seat. `pipes` times its lines, over the
buffers of `streams`. `exits` and `faults` explain a forfeit. `pool` keeps processes between
matches, and `failed_starts` remembers the bots that don't start.
"""

from turnhall_workers.play.match import play_match
from turnhall_workers.play.piped import PipedSeat
from turnhall_workers.play.pool import BotPool
from turnhall_workers.play.seats import (
    Forfeit,
    ForfeitedSeat,
    GiveWay,
    MatchEnd,
    MatchSetup,
    Overloaded,
    RunnerStalled,
    Seat,
    TimedMove,
)

__all__ = [
    "BotPool",
    "Forfeit",
    "ForfeitedSeat",
    "GiveWay",
    "MatchEnd",
    "MatchSetup",
    "Overloaded",
    "PipedSeat",
    "RunnerStalled",
    "Seat",
    "TimedMove",
    "play_match",
]
