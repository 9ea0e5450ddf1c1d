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

import contextlib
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
from celery.worker.consumer import Consumer

from turnhall.errors import InputError, Unreachable
from turnhall.runtime.broker import RECONNECT, START_TIMEOUT_S, TASK, celery_settings
from turnhall.runtime.redis_address import RedisAddress, parse_redis_url
from turnhall_workers.pulse import Pulse
from turnhall_workers.redis_rights import check_rights, missing_right
from turnhall_workers.settings import WorkerSettings
from turnhall_workers.state import WorkerState

log = logging.getLogger(__name__)

_RECONNECT_AFTER_S = 0.5
_PING_EVERY_S = 2.0


class _Consumer(Consumer):
    pulse: Pulse
    _attempt: Any = None

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        super().on_connection_error_after_connected(exc)
        # Redis may take connections and refuse each command, and Celery would spin.
        time.sleep(_RECONNECT_AFTER_S)

    def on_connection_error_before_connected(self, exc: Exception) -> None:
        """Celery would leave the half-made connection open, at each try, until Redis had none."""
        super().on_connection_error_before_connected(exc)
        if self._attempt is not None:
            with contextlib.suppress(Exception):
                self._attempt.collect(socket_timeout=1)
            with contextlib.suppress(Exception):
                self._attempt.close()
        time.sleep(_RECONNECT_AFTER_S)

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery would wait for ever on a Redis that has frozen, and never find its successor."""
        super().register_with_event_loop(hub)  # type: ignore[no-untyped-call,unused-ignore]
        connection: Any = self.connection
        # It has no right to put unfinished tasks back as it stops, and no need.
        connection.default_channel.do_restore = False
        channel = connection.channel()

        def ping() -> None:
            with channel.conn_or_acquire() as client:
                client.ping()
            self.pulse.broker_answered()

        ping()
        hub.call_repeatedly(_PING_EVERY_S, ping)

    def ensure_connected(self, conn: Any) -> Any:
        self.pulse.broker_lost()
        self._attempt = conn
        # Celery passes kombu no intervals, and kombu's own grow to 30 s.
        ensure = conn.ensure_connection
        conn.ensure_connection = lambda *args, **kwargs: ensure(*args, **kwargs | RECONNECT)
        return super().ensure_connected(conn)  # type: ignore[no-untyped-call,unused-ignore]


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
    _Consumer.pulse = state.pulse
    app = Celery("turnhall", fixups=[])
    app.conf.update(
        celery_settings(settings.redis_url),
        worker_consumer=_Consumer,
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
