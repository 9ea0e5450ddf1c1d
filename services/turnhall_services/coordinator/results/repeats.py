"""Counts repeats from the games' moves, where their stored flags can't be trusted.

A flag says that the same was played before, and the jury may since have made that game void.
Only the same bots can repeat a game, so the doubt is kept to those whose games were touched.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import combinations, islice

from turnhall.games.registry import GameUnavailable
from turnhall.tournaments.recount import Recount
from turnhall.tournaments.results import WALKOVER, Result, Tally
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.schedules import Schedule
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, Entrant, Tournament
from turnhall_services.store.ids import MatchId

Lineup = tuple[int, ...]
"""The players at one table, in rising order."""

_RECORDS_AT_ONCE = 500


def match_id_of(tournament: Tournament, result: Result) -> MatchId:
    return MatchId(tournament.id, result.number, result.replays, result.take)


def with_fingerprints(
    store: Store, schedule: Schedule, results: Iterator[Result], is_wanted: Callable[[Result], bool]
) -> Iterator[tuple[Result, int | None]]:
    while page := list(islice(results, _RECORDS_AT_ONCE)):
        found: dict[int, int] = {}
        if wanted := [at for at, result in enumerate(page) if is_wanted(result)]:
            tournament = schedule.latest()
            ids = [match_id_of(tournament, page[at]) for at in wanted]
            logs = store.matches.records(tournament, ids)
            for at, match_id, log in zip(wanted, ids, logs, strict=True):
                # Standings and ratings must outlast their game.
                with suppress(GameUnavailable):
                    if log:
                        found[at] = Fixture(schedule, match_id).fingerprint(log)
        yield from ((result, found.get(at)) for at, result in enumerate(page))


def pair_keys(entrants: Sequence[Entrant], tables: Iterable[Lineup]) -> set[int]:
    """A number for each two versions that share a table. It survives a change of their names.

    A collision is harmless: the other pair is only counted again without need.
    """
    return {
        zlib.crc32(" ".join(sorted(_version_key(entrants[each]) for each in pair)).encode())
        for table in tables
        for pair in combinations(table, 2)
    }


def _version_key(entrant: Entrant) -> str:
    version = entrant.version
    assert version is not None
    return version.name if version.owner == HOUSE else f"{version.created_ms}.{version.number}"


def tables_in(tally: Tally) -> set[Lineup]:
    return {key[2:4] for key in tally.duels} | {key[1] for key in tally.tables}


class DistinctDeals:
    """The fingerprints of one tournament's counted deals, at the tables that are in doubt."""

    def __init__(self, doubted: Set[int]) -> None:
        self.by_table: dict[Lineup, set[int]] = defaultdict(set)
        self._doubted = doubted
        self._recount = Recount()
        self._read = 0

    def catch_up(self, store: Store, schedule: Schedule, tally: Tally) -> None:
        """With the same results as the tally."""
        entrants, corrected = schedule.tournament.entrants, schedule.corrected
        tables = {
            t for t in tables_in(tally) if not self._doubted.isdisjoint(pair_keys(entrants, [t]))
        }

        def is_wanted(result: Result) -> bool:
            # A deal with a walkover is never completed here, as it is no evidence.
            is_played = corrected.counts(result) and WALKOVER not in result.forfeits
            return is_played and tuple(sorted(result.seats)) in tables

        stop = tally.results_read
        results = islice(store.results.since(schedule.tournament.id, self._read), stop - self._read)
        for result, game in (
            with_fingerprints(store, schedule, results, is_wanted) if tables else ()
        ):
            self._read += 1
            if game and (deal := self._recount.completed(result.deal, result.deal_size, game)):
                self.by_table[tuple(sorted(result.seats))].add(deal)
        self._read = stop
