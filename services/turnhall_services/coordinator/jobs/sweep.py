"""Ends expired leases, and starts and advances tournaments. All of it is safe to do twice."""

import time

from turnhall_services.coordinator.jobs.service import WorkService
from turnhall_services.coordinator.jobs.unmet_checks import UnmetChecks
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.periodic import PeriodicJob

_CHART_EVERY_S = 30


class Sweep:
    def __init__(
        self,
        store: Store,
        schedules: Schedules,
        director: Director,
        boards: Leaderboards,
        work: WorkService,
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._director = director
        self._boards = boards
        self._work = work
        self._unmet_checks = UnmetChecks(store)
        self._charted_at = time.monotonic()
        self.job = PeriodicJob(store, "sweep", self._step, period_s=store.timings.sweep_s)

    def _step(self) -> None:
        store = self._store
        for token in store.leases.expired():
            worker = store.leases.holder(token)
            if ended := store.leases.end(token, "expired"):
                self._work.after_lease(ended, f"its worker, {worker}, stopped answering.")
        self._unmet_checks.fail_overdue()
        for due in store.tournaments.due_to_start():
            self._director.start(due)
        self._director.advance_running()
        now = time.monotonic()
        if now - self._charted_at > _CHART_EVERY_S:
            self._charted_at = now
            for schedule in filter(None, map(self._schedules.get, store.tournaments.running())):
                if schedule.tournament.is_public_and_rated:
                    self._boards.refresh_later(schedule.tournament.ruleset.id)
