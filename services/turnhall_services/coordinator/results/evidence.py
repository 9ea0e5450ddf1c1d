"""What a leaderboard rests on: the games of all its ruleset's rated tournaments, added up."""

import msgspec
from msgspec import Struct, field

from turnhall.ratings import Evidence
from turnhall.tournaments.results import WALKOVER, Tally
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Version, encode


class Totals(Struct):
    """That of the ended tournaments is stored, so this is part of the stored format."""

    versions: list[Version] = []
    evidence: Evidence = field(default_factory=Evidence)
    forfeits: list[dict[str, int]] = []
    """For each version, by cause."""


class _Sum:
    def __init__(self, stored: bytes) -> None:
        self.totals = msgspec.msgpack.decode(stored, type=Totals) if stored else Totals()
        self._index_of = {each.reference: at for at, each in enumerate(self.totals.versions)}

    def add(self, schedule: Schedule, tally: Tally) -> None:
        # Read after the tally, the entrants cover every game in it.
        common = [self._index(entrant.version) for entrant in schedule.latest().entrants]
        self.totals.evidence.absorb(tally.evidence(anywhere=True), common)
        for (_, entrant, cause), count in tally.forfeits.items():
            if cause != WALKOVER:
                causes = self.totals.forfeits[common[entrant]]
                causes[cause] = causes.get(cause, 0) + count

    def _index(self, version: Version | None) -> int:
        assert version is not None
        if version.reference not in self._index_of:
            self._index_of[version.reference] = len(self.totals.versions)
            self.totals.versions.append(version)
            self.totals.forfeits.append({})
        return self._index_of[version.reference]


def gather(
    store: Store, schedules: Schedules, tallies: Tallies, ruleset_id: str
) -> tuple[Totals, bool]:
    """Return the totals, and whether more games are on their way.

    A tournament that has ended is folded into the stored totals, and never read again.
    """
    names_edition = store.name_changes.edition()
    folded, others = store.leaderboards.folded(ruleset_id)
    total, ended, unfinished = _Sum(folded), [], []
    for schedule in filter(None, map(schedules.get, others)):
        if schedule.tournament.state.is_over:
            with tallies.of(schedule.tournament.id) as tally:
                total.add(schedule, tally)
            ended.append(schedule.tournament.id)
        else:
            unfinished.append(schedule)
    if ended:
        with store.connection.unless_down():
            left = [schedule.tournament.id for schedule in unfinished]
            store.leaderboards.fold(
                ruleset_id, folded, encode(total.totals), ended, left, names_edition
            )
    is_playing = False
    for schedule in unfinished:
        with tallies.of(schedule.tournament.id) as tally:
            total.add(schedule, tally)
            if schedule.tournament.state is EventState.RUNNING:
                is_playing |= tally.games < schedule.opened_games()
    return total.totals, is_playing
