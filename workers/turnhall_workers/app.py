"""The Celery worker.

    run_worker                one process, which only takes tasks and never opens a gRPC channel
      Slot, in a child for each core
        claim a lease         slot.py; lease.py renews it, on a thread
          play its games      runs.py, with the bots of play/
          report the moves    reporter.py, to the referee
        release the lease, and claim again until nothing is left

A task names no games, so one that is lost or delivered twice changes nothing. A worker that
was invited has the same slots, and no Redis: see invited.py.
"""

import logging
import os
import signal
import socket
import sys
import time
import warnings
from typing import Any

from billiard.process import current_process
from celery import Celery, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.broker import START_TIMEOUT_S, TASK, celery_settings
from turnhall.runtime.redis_address import RedisAddress, parse_redis_url
from turnhall_workers.consumer import ReconnectingConsumer
from turnhall_workers.redis_rights import check_rights, missing_right
from turnhall_workers.settings import WorkerSettings
from turnhall_workers.state import WorkerState

log = logging.getLogger(__name__)


def _await_broker(app: Any, address: RedisAddress) -> None:
    """Time out only at the start, when the address is probably wrong. Later, wait for ever."""
    deadline = time.monotonic() + START_TIMEOUT_S
    while True:
        with app.connection_for_read() as connection:
            try:
                connection.ensure_connection(max_retries=0)
                check_rights(connection.default_channel.client, address)
                return
            except InputError:
                raise
            except Exception as error:
                if address.is_denial(error) and "No master found" not in str(error):
                    raise missing_right(address, error) from None
                if address.is_loading(error):
                    deadline = time.monotonic() + START_TIMEOUT_S
                elif time.monotonic() > deadline:
                    raise Unreachable(address.why_unreachable(error)) from None
        time.sleep(0.1)


def _stop_at_hang_up(worker: Any) -> None:
    """As at SIGTERM. Celery would start the worker again at its exit, whatever had asked for it."""
    install_handlers = worker.install_platform_tweaks
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN

    def install(*arguments: Any) -> None:
        install_handlers(*arguments)
        handler = signal.SIG_IGN if is_under_nohup else signal.getsignal(signal.SIGTERM)
        signal.signal(signal.SIGHUP, handler)

    worker.install_platform_tweaks = install


def run_worker(settings: WorkerSettings, metrics: socket.socket | None = None) -> None:
    """Work until SIGTERM, SIGINT or SIGHUP, or until the hall refuses this worker."""
    state = WorkerState(settings)
    ReconnectingConsumer.pulse = state.pulse
    app = Celery("turnhall", fixups=[])
    app.conf.update(
        celery_settings(settings.redis_url),
        worker_consumer=ReconnectingConsumer,
        # Without it, a command that Redis refuses ends the worker.
        broker_channel_error_retry=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_redirect_stdouts=False,
        worker_proc_alive_timeout=60,
    )

    _await_broker(app, parse_redis_url(settings.redis_url))
    if metrics:
        from turnhall.runtime.monitor import start_monitor

        start_monitor(metrics, state.pulse.problem)

    @app.task(name=TASK)
    def work() -> None:
        state.work()

    def start_child(**_: object) -> None:
        child: Any = current_process()
        state.start_child(child.index)

    # With a receiver of this signal, Celery leaves our logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(start_child, weak=False)
    signals.worker_process_shutdown.connect(state.end_child, weak=False)
    signals.worker_shutting_down.connect(state.drain, weak=False)
    # Celery prints a line of its own at a signal, which would break a log of JSON.
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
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
    _stop_at_hang_up(worker)
    # At each lost connection it would advertise a setting that we have turned off on purpose.
    # Making the worker resets this filter, so it comes afterwards.
    warnings.simplefilter("ignore", CPendingDeprecationWarning)
    log.info("starting, with %d slots", settings.slots, extra={"worker": settings.name})
    worker.start()
    state.raise_refusal()
    if worker.exitcode:
        raise Unreachable("the worker stopped, since Celery's broker failed it. Start it again.")
    log.info("stopped", extra={"worker": settings.name})
