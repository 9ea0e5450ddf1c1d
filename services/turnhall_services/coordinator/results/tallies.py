"""Folds each tournament's results, reading only those that are new."""

import contextlib
import threading
from collections.abc import Iterator

from turnhall.errors import Unreachable
from turnhall.tournaments.results import Tally
from turnhall_services.store import Store
from turnhall_services.store.lru import LruCache


class _Held:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.tally: Tally | None = None


class Tallies:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: LruCache[str, _Held] = LruCache(store.connection, 256)

    @contextlib.contextmanager
    def of(self, tournament_id: str) -> Iterator[Tally]:
        """Up to date, and the caller's alone until the block ends."""
        held = self._held.get(tournament_id) or self._held.put(tournament_id, _Held())
        with held.lock:
            if held.tally is None:
                saved = self._store.results.saved_tally(tournament_id)
                held.tally = Tally.decode(saved) if saved else Tally()
            run_id = self._store.connection.run_id
            for result in self._store.results.since(tournament_id, held.tally.games):
                held.tally.add(result)
            if run_id != self._store.connection.run_id:
                raise Unreachable("Redis has just restarted. Try again.")
            yield held.tally

    def save(self, tournament_id: str) -> None:
        with self.of(tournament_id) as tally:
            self._store.results.save_tally(tournament_id, tally.encode())
