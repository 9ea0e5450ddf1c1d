"""Times in milliseconds that several parts of the coordinator use."""

DAY_MS = 24 * 3600 * 1000
LAST_TIME_MS = 253_402_300_799_000
"""The last second of the year 9999, where a protobuf Timestamp ends."""
