"""Keeps Celery's queue topped up while work is unclaimed: a task for each idle slot."""

from collections import Counter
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
        self._broker: Any = None
        self._run_id = b""
        self.job = PeriodicJob(store, "waker", self._step, period_s=1.0, topic="work")

    @cached_property
    def _celery(self) -> Any:
        from celery import Celery

        celery = Celery(set_as_current=False)
        celery.conf.update(celery_settings(self._redis_url))
        return celery

    def _step(self) -> None:
        leases, lines = self._store.leases, self._store.lines.all()
        if not lines:
            return
        workers, busy = leases.workers(), Counter(held.worker for held in leases.held())
        able = [worker for worker in workers if any(worker.meets(line.needs) for line in lines)]
        # Any worker may take a task, so those that can do nothing need one too. There is always
        # one, for a worker that has not yet reported.
        has_room = any(worker.slots > busy[worker.name] for worker in able)
        idle = max(1, sum(worker.slots for worker in workers) - busy.total()) if has_room else 1
        for _ in range(idle - leases.waiting_tasks()):
            self._send_task()

    def _send_task(self) -> None:
        from kombu.exceptions import OperationalError

        connection = self._store.connection
        # Celery's own pool would stay on a Redis that a failover has demoted.
        if self._run_id != connection.run_id:
            if self._broker:
                self._broker.collect()
            self._broker, self._run_id = self._celery.connection_for_write(), connection.run_id
        try:
            self._celery.send_task(TASK, connection=self._broker)
        except OperationalError as error:
            self._run_id = b""
            cause = connection.explain(error.__cause__ or error)
            raise Unreachable(cause or f"Celery's broker takes no tasks: {error}") from None
