"""The Celery worker.

    run_worker                one process, which only takes tasks and never opens a gRPC channel
      Slot, in a child for each core
        claim a lease         slot.py; lease.py renews it, on a thread
          play its games      runs.py, with the bots of play/
          report the moves    reporter.py, to the referee
        release the lease, and claim again until nothing is left

A task names no games, so one that is lost or delivered twice changes nothing.
"""

import ctypes
import multiprocessing
import os
import signal
import time
import warnings
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer

from turnhall.broker import RECONNECT, TASK, celery_settings
from turnhall.errors import InputError, Unreachable
from turnhall_workers.settings import WorkerSettings
from turnhall_workers.slot import Slot

_MOST_REFUSAL_BYTES = 2000


class _Consumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        # Celery passes kombu no intervals, and kombu's own grow to 30 s.
        ensure = conn.ensure_connection
        conn.ensure_connection = lambda *args, **kwargs: ensure(*args, **kwargs | RECONNECT)
        return super().ensure_connected(conn)  # type: ignore[no-untyped-call,unused-ignore]


class _Family:
    """What the parent and its children share. It is made before they fork."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._parent = os.getpid()
        self._draining_since = multiprocessing.RawValue(ctypes.c_double, 0.0)
        self.refusal = multiprocessing.RawArray(ctypes.c_char, _MOST_REFUSAL_BYTES + 1)

    def start_child(self, **_: object) -> None:
        self._slot = Slot(self._settings, lambda: self._draining_since.value, self._give_up)

    def end_child(self, **_: object) -> None:
        self._slot.close()

    def drain(self, **_: object) -> None:
        self._draining_since.value = time.monotonic()

    def work(self) -> None:
        self._slot.work()

    def _give_up(self, refusal: str) -> None:
        if not self.refusal.value:
            self.refusal.value = refusal.encode()[:_MOST_REFUSAL_BYTES]
            os.kill(self._parent, signal.SIGTERM)


def run_worker(settings: WorkerSettings) -> None:
    """Work until SIGTERM or SIGINT, or until the hall refuses this worker."""
    family = _Family(settings)
    app = Celery("turnhall", fixups=[])
    app.conf.update(
        celery_settings(settings.redis_url),
        worker_consumer=_Consumer,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_redirect_stdouts=False,
        worker_proc_alive_timeout=60,
    )

    @app.task(name=TASK)
    def work() -> None:
        family.work()

    # With a receiver of this signal, Celery leaves our logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(family.start_child, weak=False)
    signals.worker_process_shutdown.connect(family.end_child, weak=False)
    signals.worker_shutting_down.connect(family.drain, weak=False)
    # Its warning is about pickle, which is off, and bots never run as root.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        hostname=settings.name,
        concurrency=settings.slots,
        pool="prefork",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    if family.refusal.value:
        raise InputError(family.refusal.value.decode(errors="replace"))
    if worker.exitcode:
        raise Unreachable("the worker stopped, since Celery's broker failed it. Start it again.")
