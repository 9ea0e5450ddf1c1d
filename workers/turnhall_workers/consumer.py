"""Celery's consumer, changed so that a worker outlasts Redis's outages and failovers."""

import contextlib
import time
from typing import Any

from celery.worker.consumer import Consumer

from turnhall.runtime.broker import RECONNECT
from turnhall_workers.pulse import Pulse

_RECONNECT_AFTER_S = 0.5
_PING_EVERY_S = 2.0


class ReconnectingConsumer(Consumer):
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
        # A worker's Redis user may not put unfinished tasks back, and a lost task costs nothing.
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
