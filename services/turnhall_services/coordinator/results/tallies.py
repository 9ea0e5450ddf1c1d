"""Folds each tournament's results, reading only those that are new."""

import contextlib
import threading
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from turnhall.errors import Unreachable
from turnhall.tournaments.blocks import Block
from turnhall.tournaments.corrections import Corrected
from turnhall.tournaments.results import Result, Tally
from turnhall_services.coordinator.results.repeats import with_fingerprints
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.rpc.errors import NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import Tournament
from turnhall_services.store.lru import LruCache


class Snapshot(NamedTuple):
    """Of one edition. The blocks and the entrants cover every game in the tally."""

    tournament: Tournament
    blocks: list[Block]
    tally: Tally


class _Held:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.tally: Tally | None = None


class Tallies:
    def __init__(self, store: Store, schedules: Schedules) -> None:
        self._store = store
        self._schedules = schedules
        self._held: LruCache[str, _Held] = LruCache(store.connection, 256)

    @contextlib.contextmanager
    def of(self, tournament_id: str) -> Iterator[Tally]:
        """Up to date, and the caller's alone until the block ends. Empty once it is deleted."""
        held = self._held.get(tournament_id) or self._held.put(tournament_id, _Held())
        with held.lock:
            if (schedule := self._schedules.get(tournament_id)) is None:
                yield Tally()
                return
            corrected = schedule.corrected
            if held.tally is None or held.tally.edition != corrected.edition:
                saved = self._store.results.saved_tally(tournament_id)
                held.tally = Tally.decode(saved) if saved else Tally()
                if held.tally.edition != corrected.edition:
                    held.tally = corrected.empty_tally()
            yield self._caught_up(schedule, corrected, held.tally)

    @contextlib.contextmanager
    def snapshot(self, schedule: Schedule) -> Iterator[Snapshot]:
        while not schedule.is_gone:
            with self.of(schedule.tournament.id) as tally:
                blocks, tournament = schedule.blocks(), schedule.latest()
                if tournament.edition == tally.edition and not schedule.is_gone:
                    yield Snapshot(tournament, blocks, tally)
                    return
        raise NotFound("tournament", schedule.tournament.id)

    def as_if(self, schedule: Schedule, corrected: Corrected) -> Tally:
        """What corrections that are not yet stored would leave. It reads every result."""
        return self._caught_up(schedule, corrected, corrected.empty_tally())

    def _caught_up(self, schedule: Schedule, corrected: Corrected, tally: Tally) -> Tally:
        run_id = self._store.connection.run_id
        results = self._store.results.since(schedule.tournament.id, tally.results_read)
        if corrected.edition:
            self._add_corrected(schedule, corrected, tally, results)
        else:
            for result in results:
                tally.add(result)
        if run_id != self._store.connection.run_id:
            raise Unreachable("Redis has just restarted. Try again.")
        return tally

    def _add_corrected(
        self, schedule: Schedule, corrected: Corrected, tally: Tally, results: Iterator[Result]
    ) -> None:
        def is_doubted(result: Result) -> bool:
            return corrected.counts(result) and corrected.doubts_repeats(result)

        for result, fingerprint in with_fingerprints(self._store, schedule, results, is_doubted):
            if not corrected.is_current(result):
                tally.replaced += 1
            elif not corrected.counts(result):
                tally.set_aside += 1
            elif fingerprint is None:
                tally.add(result)
            else:
                game = tally.recount.is_repeat_game(fingerprint)
                deal = tally.recount.is_repeat_deal(result.deal, result.deal_size, fingerprint)
                tally.add(replace(result, repeat_game=game, repeat_deal=deal))

    def save(self, tournament_id: str) -> None:
        with self.of(tournament_id) as tally:
            if self._schedules.get(tournament_id):
                self._store.results.save_tally(tournament_id, tally.encode())
