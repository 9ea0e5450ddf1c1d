"""The hall's clock and its intervals. A test passes its own, so that it needn't wait."""

import time
from collections.abc import Callable

from msgspec import Struct

EpochClock = Callable[[], int]
"""Gives milliseconds since 1970. Leases go by Redis's own clock instead."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Timings(Struct, frozen=True, kw_only=True):
    lease_ms: int = 5000
    worker_gone_ms: int = 15_000
    """How long a silent worker stays listed."""
    sweep_s: float = 0.5
    """Between rounds of the coordinator's sweep, and of the referee's timekeeper."""
    archive_s: float = 10.0
    """Between looks for games that are old enough to archive."""
    progress_s: float = 0.5
    """Between a watcher's looks at a running tournament."""
    probe_s: float = 3.0
    """How long no game must end before a watcher is told what holds them up."""
    connection_age_s: float = 30.0
    """After this long a client connects anew, so a TCP balancer can give it another server."""
    upload_delay_ms: int = 10_000
    """How much of an upload's wait in a busy hall is not held against a contest's deadline."""
    readmit_s: float = 2.0
    """How long a stream may outlive the revocation of its token."""
