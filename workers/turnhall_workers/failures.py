"""Tells a slot that keeps failing from one that had a bad moment."""

from time import monotonic

_FIRST_PAUSE_S = 0.25
_MAX_PAUSE_S = 2.0
_FAILURES_FOR_A_PROBLEM = 3
# A problem expires, since a slot that gets no more work can't show that it is well again.
_PROBLEM_LASTS_S = 15.0


class Failures:
    """The failures since the slot's last success."""

    def __init__(self) -> None:
        self._count = 0
        self._latest = ""
        self._latest_at = 0.0

    def add(self, cause: str) -> None:
        self._count, self._latest, self._latest_at = self._count + 1, cause, monotonic()

    def clear(self) -> None:
        self._count = 0

    @property
    def pause_s(self) -> float:
        """Before the next claim, so that a healthy worker gets the work first."""
        if not self._count:
            return 0.0
        return min(_FIRST_PAUSE_S * 2.0 ** min(self._count - 1, 10), _MAX_PAUSE_S)

    @property
    def problem(self) -> str:
        is_recent = monotonic() - self._latest_at < _PROBLEM_LASTS_S
        return self._latest if is_recent and self._count >= _FAILURES_FOR_A_PROBLEM else ""
