"""Moves games to the file store: on request, and by itself once they are old."""

import logging

from turnhall.runtime.limits import DAY_MS, limit
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.tournaments.audit import audited
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.errors import WrongState
from turnhall_services.store import Store
from turnhall_services.store.archive import SEGMENT_GAMES
from turnhall_services.store.documents import EventState, Tournament
from turnhall_services.store.files import DataLoss
from turnhall_services.store.periodic import PeriodicJob

log = logging.getLogger(__name__)


class Archiver:
    """Any number of coordinators may do this at once: the store takes each step only once."""

    def __init__(self, store: Store, schedules: Schedules, tallies: Tallies) -> None:
        self._store = store
        self._schedules = schedules
        self._tallies = tallies
        self.job = PeriodicJob(
            store, "archiver", self.archive_old, period_s=store.timings.archive_s, is_vital=False
        )

    def archive(self, tournament: Tournament, user: str) -> Tournament:
        """All its games so far."""
        is_begun_ladder = tournament.plan.is_ladder and tournament.state is not EventState.CREATED
        if not (tournament.state.is_over or is_begun_ladder):
            raise WrongState(
                f"{tournament.name} is {tournament.state}. Archive it once it is over."
            )
        self._move(tournament, self._store.results.count(tournament.id), waits_for_backup=False)
        return self._mark(tournament, user)

    def archive_old(self) -> None:
        store = self._store
        ended = store.archive.ended_before(store.now_ms() - limit("archive_days") * DAY_MS)
        for schedule in filter(None, map(self._schedules.get, store.tournaments.running() + ended)):
            tournament = schedule.tournament
            try:
                if tournament.id in ended:
                    if self._move(tournament, store.results.count(tournament.id)):
                        self._mark(tournament, "")
                elif tournament.plan.is_ladder:
                    self._trim(tournament)
            except DataLoss as error:
                log.error("it can't be archived: %s", error, extra={"tournament": tournament.id})

    def _trim(self, ladder: Tournament) -> None:
        """Only whole segments, so that a slow ladder doesn't leave a file for each game."""
        results = self._store.results
        start = results.archived(ladder.id)
        old = results.count(ladder.id) - limit("ladder_recent_games") - start
        if old >= SEGMENT_GAMES:
            self._move(ladder, start + old - old % SEGMENT_GAMES)

    def _move(self, tournament: Tournament, stop: int, *, waits_for_backup: bool = True) -> bool:
        """False if it left off for a backup, which would have had to begin again."""
        archive = self._store.archive
        for _ in archive.steps(tournament, stop):
            if waits_for_backup and archive.is_backup_running():
                return False
        # So that no restart has to read the files. It comes last, since a full Redis refuses it.
        with self._store.connection.unless_down():
            self._tallies.save(tournament.id)
        return True

    def _mark(self, tournament: Tournament, user: str) -> Tournament:
        [entry] = audited(user, "archive")
        marked = self._store.tournaments.mark_archived(tournament, entry)
        if marked.archived:
            self._store.archive.note_done(tournament.id)
        return marked
