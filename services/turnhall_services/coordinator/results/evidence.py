"""What a leaderboard rests on: the games of all its ruleset's rated tournaments, added up."""

from collections.abc import Set

import msgspec
from msgspec import Struct, field

from turnhall.ratings import Evidence
from turnhall.tournaments.results import WALKOVER, Tally
from turnhall_services.coordinator.results.repeats import DistinctDeals, Lineup
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Tournament, Version, encode
from turnhall_services.store.lru import LruCache


class Totals(Struct):
    """The ended tournaments' totals are stored, so this is part of the stored format."""

    versions: list[Version] = []
    evidence: Evidence = field(default_factory=Evidence)
    forfeits: list[dict[str, int]] = []
    """For each version, by cause."""
    distinct_deals: dict[Lineup, set[int]] = {}
    """Their fingerprints, for the tables whose repeats are in doubt."""


class _Sum:
    def __init__(self, stored: bytes) -> None:
        self.totals = msgspec.msgpack.decode(stored, type=Totals) if stored else Totals()
        self._index_of = {each.player: at for at, each in enumerate(self.totals.versions)}

    def add(self, schedule: Schedule, tally: Tally, deals: DistinctDeals | None) -> None:
        # Read after the tally, the entrants cover every game in it.
        common = [self._index(entrant.version) for entrant in schedule.latest().entrants]
        self.totals.evidence.absorb(tally.evidence(anywhere=True), common)
        for (_, entrant, cause), count in tally.forfeits.items():
            if cause != WALKOVER:
                causes = self.totals.forfeits[common[entrant]]
                causes[cause] = causes.get(cause, 0) + count
        for table, fingerprints in deals.by_table.items() if deals else ():
            self._recount(tuple(sorted(common[entrant] for entrant in table)), fingerprints)

    def _recount(self, table: Lineup, fingerprints: set[int]) -> None:
        evidence = self.totals.evidence
        distinct = self.totals.distinct_deals.setdefault(table, set())
        distinct |= fingerprints
        if larger := evidence.tables.get(table):
            larger.repeats = larger.deals - len(distinct)
        elif len(table) == 2 and (duel := evidence.duels.get((table[0], table[1]))):
            duel.repeats = sum(duel.pairs) - len(distinct)

    def _index(self, version: Version | None) -> int:
        assert version is not None
        if version.player not in self._index_of:
            self._index_of[version.player] = len(self.totals.versions)
            self.totals.versions.append(version)
            self.totals.forfeits.append({})
        return self._index_of[version.player]


class Gatherer:
    def __init__(self, store: Store, schedules: Schedules, tallies: Tallies) -> None:
        self._store = store
        self._schedules = schedules
        self._tallies = tallies
        self._deals: LruCache[tuple[str, int], DistinctDeals] = LruCache(store.connection, 64)

    def gather(self, ruleset_id: str, edition: int) -> tuple[Totals, bool]:
        """Return the totals, and whether more games are on their way.

        A tournament that has ended is folded into the stored totals, and is not read again until
        the jury corrects one.
        """
        boards, names_edition = self._store.leaderboards, self._store.name_changes.edition()
        folded, others = boards.folded(ruleset_id)
        doubted = boards.doubted(ruleset_id) if edition and others else set()
        total, ended, unfinished = _Sum(folded), [], []
        for schedule in filter(None, map(self._schedules.get, others)):
            if schedule.tournament.state.is_over:
                self._add(total, schedule, DistinctDeals(doubted) if doubted else None)
                ended.append(schedule.tournament.id)
            else:
                unfinished.append(schedule)
        if ended:
            with self._store.connection.unless_down():
                left = [schedule.tournament.id for schedule in unfinished]
                totals = encode(total.totals)
                boards.fold(ruleset_id, edition, folded, totals, ended, left, names_edition)
        is_playing = False
        for schedule in unfinished:
            key = (schedule.tournament.id, edition)
            deals = self._deals.get(key) or self._deals.put(key, DistinctDeals(doubted))
            played = self._add(total, schedule, deals if doubted else None)
            if schedule.tournament.state is EventState.RUNNING:
                is_playing |= played < schedule.opened_games()
        return total.totals, is_playing

    def without(self, tournament: Tournament, doubted: Set[int]) -> Totals:
        """What its deletion would leave. `doubted` are the `pair_keys` of its games."""
        boards, ruleset_id, total = self._store.leaderboards, tournament.ruleset.id, _Sum(b"")
        doubted = boards.doubted(ruleset_id) | doubted
        for schedule in filter(None, map(self._schedules.get, boards.tournaments(ruleset_id))):
            if schedule.tournament.id != tournament.id:
                self._add(total, schedule, DistinctDeals(doubted))
        return total.totals

    def _add(self, total: _Sum, schedule: Schedule, deals: DistinctDeals | None) -> int:
        """Return how many of its games are over."""
        with self._tallies.of(schedule.tournament.id) as tally:
            if deals:
                schedule.latest()
                deals.catch_up(self._store, schedule, tally)
            total.add(schedule, tally, deals)
            return tally.played
