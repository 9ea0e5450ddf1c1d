"""Keeps Celery's queue topped up while games are unclaimed: a task for each idle slot."""

from functools import cached_property
from typing import Any

from turnhall.errors import Unreachable
from turnhall.runtime.broker import TASK, celery_settings
from turnhall_services.store import Store
from turnhall_services.store.periodic import PeriodicJob


class Waker:
    def __init__(self, store: Store, redis_url: str) -> None:
        self._store = store
        self._redis_url = redis_url
        self.job = PeriodicJob(store, "waker", self._step, period_s=1.0, topic="work")

    @cached_property
    def _celery(self) -> Any:
        from celery import Celery

        celery = Celery(set_as_current=False)
        celery.conf.update(celery_settings(self._redis_url))
        return celery

    def _step(self) -> None:
        from kombu.exceptions import OperationalError

        leases = self._store.leases
        if not leases.has_unclaimed_work():
            return
        slots = sum(worker.slots for worker in leases.workers())
        idle = max(1, slots - len(leases.held()))
        try:
            for _ in range(idle - leases.waiting_tasks()):
                self._celery.send_task(TASK)
        except OperationalError as error:
            raise Unreachable(f"Celery's broker takes no tasks: {error}") from None
