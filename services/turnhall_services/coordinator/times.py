"""Which times a tournament or a contest may be given."""

from turnhall.errors import OptionError

LAST_TIME_MS = 253_402_300_799_000
"""The last second of the year 9999, where a protobuf Timestamp ends."""


def check_is_ahead(key: str, time_ms: int, now_ms: int) -> None:
    """For a deadline or a start."""
    what = "start" if key.endswith("starts") else key
    if time_ms > LAST_TIME_MS:
        raise OptionError(key, f"the {what} is no date.")
    if time_ms <= now_ms:
        raise OptionError(key, f"the {what} has passed. Choose a later time.")
