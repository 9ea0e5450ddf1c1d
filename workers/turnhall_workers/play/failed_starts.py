"""Remembers the bots that keep failing to start, so that each game needn't wait for them."""

from collections.abc import Hashable
from time import monotonic
from typing import NamedTuple

from turnhall.bots.messages import NO_START
from turnhall_workers.play.seats import Forfeit

# A start or two may fail by accident. A bot that fails this many in a row is not waited for.
_START_TRIES = 3
# It then gets one try this often, so that a bad spell doesn't put it out of a ladder for good.
_TRY_AGAIN_SECONDS = 300
_FORGET_SECONDS = 3600


class _Streak(NamedTuple):
    in_a_row: int
    detail: str
    failed_at: float


class FailedStarts:
    """`bot` is a `PooledBot.identity()`."""

    def __init__(self) -> None:
        self._streaks: dict[Hashable, _Streak] = {}

    def check(self, bot: Hashable) -> None:
        """Raise `Forfeit` for a bot that is known not to start."""
        failed = self._streak(bot)
        if failed is None or failed.in_a_row < _START_TRIES:
            return
        if monotonic() - failed.failed_at < _TRY_AGAIN_SECONDS:
            raise Forfeit(
                NO_START,
                f"not tried again, after {failed.in_a_row} failed starts in a row."
                f" At the last, {failed.detail}",
            )

    def add(self, bot: Hashable, detail: str) -> None:
        earlier = self._streak(bot)
        in_a_row = earlier.in_a_row + 1 if earlier else 1
        self._streaks[bot] = _Streak(in_a_row, detail, monotonic())

    def clear(self, bot: Hashable) -> None:
        self._streaks.pop(bot, None)

    def _streak(self, bot: Hashable) -> _Streak | None:
        since = monotonic() - _FORGET_SECONDS
        self._streaks = {key: each for key, each in self._streaks.items() if each.failed_at > since}
        return self._streaks.get(bot)
