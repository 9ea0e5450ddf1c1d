"""Runs the referee, the coordinator or both as one gRPC server."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, cast

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from msgspec import Struct

from turnhall.errors import InputError
from turnhall.games.faults import watch_for_hangs
from turnhall.runtime.broker import START_TIMEOUT_S
from turnhall.runtime.limits import MB
from turnhall.v1.referee_pb2_grpc import add_RefereeServiceServicer_to_server
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.service import RefereeService
from turnhall_services.rpc.access import admit_worker
from turnhall_services.rpc.interceptor import CallTimer, Interceptor
from turnhall_services.server.health import HealthService
from turnhall_services.server.worker_port import keep_worker_port
from turnhall_services.store import Store
from turnhall_services.store.migrations import upgrade
from turnhall_services.store.periodic import PeriodicJob

log = logging.getLogger(__name__)

_FINISH_CALLS_S = 0.5
_THREADS = 32

_OPTIONS = (
    # With it, a second server on the same port would silently take half the calls.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", 8 * MB),
    # Our clients ping every 5 s, and the default drops a client that pings within 5 minutes.
    ("grpc.http2.min_ping_interval_without_data_ms", 2000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class ServerSettings(Struct, frozen=True, kw_only=True):
    redis_url: str
    files_url: str
    listen: list[str]
    """HOST:PORT, or unix:PATH. TLS is for the former alone."""
    tls: tuple[Path, Path] | None = None
    referee: bool = False
    coordinator: bool = False
    referee_address: str = ""
    """Where clients find the referee, if this server isn't one."""
    tokens: dict[str, str] = {}
    """By service account."""
    no_workers_left: bool = False
    """Whatever is leased can be handed out again at once."""
    metrics: socket.socket | None = None
    worker_port: Path | None = None
    """The file in which `turnhall invite` says where to listen for workers."""


class _Services:
    """Stands for a server while the roles add themselves, so that two servers can share them."""

    def __init__(self) -> None:
        self._generic: list[Any] = []
        self._registered: dict[str, Any] = {}

    def add_generic_rpc_handlers(self, handlers: Any) -> None:
        self._generic += handlers

    def add_registered_method_handlers(self, service: str, handlers: Any) -> None:
        self._registered[service] = handlers

    @property
    def names(self) -> list[str]:
        return list(self._registered)

    def new_server(self, interceptor: Interceptor, connection_age_s: float) -> grpc.aio.Server:
        # Calls under way stay on an old connection for as long as they last: the default grace.
        options = (*_OPTIONS, ("grpc.max_connection_age_ms", round(1000 * connection_age_s)))
        server: Any = grpc.aio.server(None, self._generic, [interceptor], options)
        for service, handlers in self._registered.items():
            server.add_registered_method_handlers(service, handlers)
        return cast(grpc.aio.Server, server)


def serve_grpc(settings: ServerSettings) -> None:
    """Serve until SIGTERM or SIGINT."""
    store = Store(settings.redis_url, settings.files_url)
    store.connection.await_ready(START_TIMEOUT_S)
    store.files.check()
    upgrade(store)
    for risk in store.connection.await_answer(store.connection.risks, START_TIMEOUT_S):
        log.warning("%s", risk)

    watch_for_hangs()

    async def serve() -> None:
        stopping = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with serving(store, settings):
            log.info("listening on %s", ", ".join(settings.listen))
            await stopping.wait()
            log.info("stopping")

    asyncio.run(serve())


@contextlib.asynccontextmanager
async def serving(store: Store, settings: ServerSettings) -> AsyncIterator[None]:
    """Assemble the roles over a store, and serve while the block lasts. Tests call this too."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    timer = _start_metrics(settings, store)
    services, age_s = _Services(), store.timings.connection_age_s
    jobs = _add_roles(cast(grpc.aio.Server, services), store, settings)
    server = services.new_server(Interceptor(store, timer), age_s)
    own_health = HealthService(store, jobs, services.names)
    health_pb2_grpc.add_HealthServicer_to_server(own_health, server)
    reflection.enable_server_reflection(
        [*services.names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    if settings.metrics:
        from turnhall.runtime.monitor import start_monitor

        loop = asyncio.get_running_loop()
        start_monitor(settings.metrics, lambda: own_health.problem_seen_from_outside(loop))
    for address in settings.listen:
        _listen(server, address, None if address.startswith("unix:") else settings.tls)
    with contextlib.ExitStack() as stack:
        stack.callback(store.signals.close)
        for job in jobs:
            stack.enter_context(job.running())
        await server.start()
        if settings.worker_port:
            for_workers = partial(
                services.new_server, Interceptor(store, timer, admit_worker), age_s
            )
            keeping = asyncio.create_task(keep_worker_port(settings.worker_port, for_workers))
            stack.callback(keeping.cancel)
        try:
            yield
        finally:
            await server.stop(_FINISH_CALLS_S)


def _add_roles(
    server: grpc.aio.Server, store: Store, settings: ServerSettings
) -> list[PeriodicJob]:
    schedules = Schedules(store)
    jobs = [PeriodicJob(store, "master", store.connection.confirm_master, 1.0, is_vital=False)]
    if settings.referee:
        referee = RefereeService(store, schedules)
        add_RefereeServiceServicer_to_server(referee, server)
        jobs.append(referee.timekeeper.job)
    if settings.coordinator:
        # A referee alone has no need of NumPy and Celery.
        from turnhall_services.coordinator.assembly import assemble_coordinator

        if settings.no_workers_left:
            store.leases.release_all()
        jobs += assemble_coordinator(
            server, store, schedules, settings.redis_url, settings.referee_address, settings.tokens
        )
    return jobs


def _start_metrics(settings: ServerSettings, store: Store) -> CallTimer | None:
    if settings.metrics is None:
        return None
    from prometheus_client import REGISTRY

    from turnhall_services.server.metrics import HallCollector, call_timer

    if settings.coordinator:
        REGISTRY.register(HallCollector(store))
    return call_timer()


def _listen(server: Any, address: str, tls: tuple[Path, Path] | None) -> None:
    try:
        if tls:
            pair = (tls[1].read_bytes(), tls[0].read_bytes())
            server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        else:
            server.add_insecure_port(address)
    except RuntimeError:
        raise InputError(f"can't listen on {address}. Is something else there?") from None
