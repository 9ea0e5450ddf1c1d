"""A worker's health: each of its processes notes when it last made progress."""

import ctypes
import multiprocessing
import time

# Three reports to the coordinator, or pings of the broker, and some slack.
_SILENT_S = 15.0


class Pulse:
    """In memory that the children share, so it is made before they fork."""

    def __init__(self, slots: int, *, has_broker: bool = True) -> None:
        self._slots = multiprocessing.RawArray(ctypes.c_double, [float("-inf")] * slots)
        self._broker = float("-inf" if has_broker else "inf")

    def slot_is_well(self, index: int) -> None:
        self._slots[index] = time.monotonic()

    def broker_answered(self) -> None:
        self._broker = time.monotonic()

    def broker_lost(self) -> None:
        self._broker = float("-inf")

    def problem(self) -> str:
        since = time.monotonic() - _SILENT_S
        if self._broker < since:
            return "it takes no tasks, since Redis doesn't answer."
        if silent := sum(at < since for at in self._slots[:]):
            return (
                f"{silent} of its {len(self._slots)} slots can't reach the coordinator, "
                "are stuck, or keep failing. Its log says which."
            )
        return ""
