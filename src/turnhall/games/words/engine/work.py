"""A budget that is counted in searches and not in time, so that any machine finds the same move."""

from collections.abc import Callable

from turnhall.games.words.search.generator import is_compiled

_INTERPRETED_SLOWDOWN = 25
_FACTOR_PER_BLANK = 5


class OutOfWork(Exception):
    """The budget is used up, or the time."""


class Work:
    """One unit is a search for a rack with no blank, or a ruling."""

    def __init__(self, units: float, should_stop: Callable[[], bool] = lambda: False) -> None:
        self.left = units
        self.should_stop = should_stop

    def spend(self, blanks: int = 0) -> None:
        self.left -= _FACTOR_PER_BLANK ** min(blanks, 3)
        if self.left < 0 or self.should_stop():
            raise OutOfWork


def scaled_to_machine(units: float) -> float:
    """What can be done in the same time here."""
    return units if is_compiled() else units / _INTERPRETED_SLOWDOWN
