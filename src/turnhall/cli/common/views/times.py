"""Times, for `--json` and for people."""

import datetime

from google.protobuf.timestamp_pb2 import Timestamp


def time_json(time: Timestamp) -> str | None:
    return time.ToJsonString() if time.seconds else None


def time_text(time: Timestamp) -> str:
    """In the reader's own zone."""
    moment = time.ToDatetime(datetime.UTC)
    try:
        moment = moment.astimezone()
    except (OverflowError, ValueError):
        return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"
