"""The jury's log, and what follows from it: which results count, and which blocks stand.

Nothing that was stored is changed. A game that is played again is a new take of the same number,
and a schedule that is drawn again is appended to the old one.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from turnhall.tournaments.plan import Plan
from turnhall.tournaments.results import Result, Tally

MAX_REASON_CHARACTERS = 500


class Kind(StrEnum):
    EDIT = "edit"
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    REPLAY = "replay"
    REDRAW = "redraw"
    FINISH = "finish"


class Correction(Struct, kw_only=True, omit_defaults=True):
    """Corrections are numbered from 1. This is part of the stored format."""

    kind: Kind
    time_ms: int
    reason: str = ""
    request: str = ""
    """A digest of the request that made it, so that sending that again does nothing."""
    entrants: tuple[int, ...] = ()
    settings: tuple[str, ...] = ()
    """The keys that an edit changed."""
    games: tuple[int, ...] = ()
    """Their results are void, and their next take has this correction's number."""
    tables: tuple[tuple[int, ...], ...] = ()
    """Who sat at the games of a replay, each in rising order."""
    blocks: int = 0
    """How many were stored before it."""
    has_schedule: bool = False
    """It stored a whole schedule after those blocks, in their place."""


class Corrected:
    """A tournament as its log leaves it."""

    def __init__(
        self,
        plan: Plan,
        edition: int = 0,
        log: Sequence[Correction] = (),
        disqualified: Iterable[int] = (),
    ) -> None:
        self.edition = edition
        self.disqualified = frozenset(disqualified)
        self.first_block = max((each.blocks for each in log if each.has_schedule), default=0)
        self._log = log
        self._takes: dict[int, list[int]] = {}
        for take, correction in enumerate(log, 1):
            for number in correction.games:
                self._takes.setdefault(number, [0]).append(take)
        self._replayed_tables = {table for each in log for table in each.tables}
        # Any two bots may meet in what is drawn again.
        self._recounts_all = plan.has_dependent_pairings and bool(self._takes or self.first_block)

    def take_of(self, number: int) -> int:
        """The one that counts. The first is 0."""
        return self._takes[number][-1] if number in self._takes else 0

    def replaced_by(self, number: int, take: int) -> Correction | None:
        takes = self._takes.get(number, [0])
        return self._log[takes[takes.index(take) + 1] - 1] if take in takes[:-1] else None

    def is_current(self, result: Result) -> bool:
        return result.take == self.take_of(result.number)

    def counts(self, result: Result) -> bool:
        return self.is_current(result) and self.disqualified.isdisjoint(result.seats)

    def doubts_repeats(self, result: Result) -> bool:
        """Whether its flags may tell of games that no longer count, or miss some that do."""
        return self._recounts_all or tuple(sorted(result.seats)) in self._replayed_tables

    def empty_tally(self) -> Tally:
        return Tally(edition=self.edition, disqualified=tuple(sorted(self.disqualified)))
