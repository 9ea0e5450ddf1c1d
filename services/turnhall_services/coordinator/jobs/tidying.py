"""Deletes what has outlived its use. It has a thread of its own, since this can take minutes."""

from functools import partial

from turnhall.runtime.limits import DAY_MS, limit
from turnhall_services.coordinator.bots.deleting import expire_private_versions
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Friendly
from turnhall_services.store.periodic import PeriodicJob

_EVERY_S = 3600


def tidier(store: Store, schedules: Schedules) -> PeriodicJob:
    step = partial(tidy, store, schedules)
    return PeriodicJob(store, "tidier", step, period_s=_EVERY_S, is_vital=False)


def tidy(store: Store, schedules: Schedules) -> None:
    _forget_failed_friendlies(store)
    before_ms = store.now_ms() - limit("experiment_days") * DAY_MS
    _expire_experiments(store, schedules, before_ms)
    expire_private_versions(store, schedules, before_ms)
    store.corrections.remove_deleted_files()
    store.storage.collect()
    store.files.expire_logs(limit("log_days"))


def _forget_failed_friendlies(store: Store) -> None:
    """Any other idle match has a deadline, or is in a tournament that can be resumed."""
    for match_id in store.matches.idle_for(limit("idle_match_days")):
        stored = store.tournaments.event(match_id.tournament)
        if isinstance(stored, Friendly) and stored.state is EventState.PAUSED:
            store.matches.drop_unfinished(stored.id)
            store.friendlies.forget(stored.id)


def _expire_experiments(store: Store, schedules: Schedules, before_ms: int) -> None:
    for schedule in filter(None, map(schedules.get, store.tournaments.idle_experiments(before_ms))):
        experiment = schedule.tournament
        if experiment.state is EventState.RUNNING:
            continue
        if not experiment.state.is_over:
            store.tournaments.change(experiment.id, lambda t: lifecycle.cancel(store, t, ""))
            store.matches.drop_unfinished(experiment.id)
        store.tournaments.delete(experiment)
