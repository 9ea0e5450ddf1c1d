"""A role's port for its operator: /metrics for Prometheus, and /healthz."""

import os
import socket
import threading
from collections.abc import Callable
from http.server import ThreadingHTTPServer
from typing import Any

from prometheus_client import Gauge, MetricsHandler, disable_created_metrics


def start_monitor(bound: socket.socket, problem: Callable[[], str]) -> None:
    """Answer on a thread. `problem` says why the role makes no progress, or gives ""."""
    disable_created_metrics()  # type: ignore[no-untyped-call,unused-ignore]
    healthy = Gauge("turnhall_healthy", "1 while this process makes progress, as /healthz says.")
    healthy.set_function(lambda: not problem())

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path == "/healthz":
                found = problem()
                self._answer(503 if found else 200, found or "ok")
            else:
                self._answer(404, "this port has /metrics and /healthz.")

        def _answer(self, status: int, text: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

    server = _Server(bound.getsockname(), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = bound
    # A worker's child that outlived it would keep the port from the next one.
    os.register_at_fork(after_in_child=bound.close)
    threading.Thread(target=server.serve_forever, name="monitor", daemon=True).start()


class _Server(ThreadingHTTPServer):
    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        except (ConnectionError, TimeoutError):
            # A probe that has timed out hangs up.
            return
