"""How much time a move may take. It reads no clock: the caller passes the time in."""

from msgspec import Struct

# Allowed past a move's time, for the pipe and the scheduler. A bot is never told of it.
GRACE_MS = 50
# The allowance where there is no clock: the most that `Turn.time_ms` can hold.
UNLIMITED_MS = 2**31 - 1


class Clock(Struct, frozen=True):
    """0 means none of that kind. A seat's bank starts at `bank_ms`."""

    move_time_ms: int = 0
    bank_ms: int = 0
    increment_ms: int = 0

    def allowance_ms(self, bank_left_ms: int) -> int:
        """The most that the next move may take, before the grace."""
        most_ms = self.move_time_ms or UNLIMITED_MS
        return max(0, min(most_ms, bank_left_ms)) if self.bank_ms else most_ms

    def bank_after(self, bank_left_ms: int, used_ms: int) -> int:
        """The bank after a move. An overrun within the grace empties it, and leaves no debt."""
        return max(0, bank_left_ms - used_ms) + self.increment_ms if self.bank_ms else 0


def clock_text(clock: Clock) -> str:
    parts = [f"{clock.move_time_ms:,} ms a move"] if clock.move_time_ms else []
    if clock.bank_ms:
        parts.append(f"a bank of {clock.bank_ms:,} ms + {clock.increment_ms:,} ms a move")
    return " and ".join(parts)
