"""Runs the referee, the coordinator or both as one gRPC server."""

import asyncio
import logging
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from msgspec import Struct

from turnhall.errors import InputError
from turnhall.runtime.broker import START_TIMEOUT_S
from turnhall.runtime.limits import MB
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.assembly import assemble_referee
from turnhall_services.rpc.assembled import descriptor_of
from turnhall_services.rpc.handlers import CallTimer, service_handler
from turnhall_services.rpc.periodic import PeriodicJob
from turnhall_services.server.health import HealthService
from turnhall_services.store import Store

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

Services = dict[ServiceDescriptor, object]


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


def serve_grpc(settings: ServerSettings) -> None:
    """Serve until SIGTERM or SIGINT."""
    store = Store(settings.redis_url, settings.files_url)
    store.connection.await_ready(START_TIMEOUT_S)
    store.files.check()
    for risk in store.connection.await_answer(store.connection.risks, START_TIMEOUT_S):
        log.warning("%s", risk)
    schedules = Schedules(store)
    roles = [assemble_referee(store, schedules)] if settings.referee else []
    if settings.coordinator:
        # A referee alone has no need of NumPy and Celery.
        from turnhall_services.coordinator.assembly import assemble_coordinator

        if settings.no_workers_left:
            store.leases.release_all()
        roles.append(
            assemble_coordinator(
                store, schedules, settings.redis_url, settings.referee_address, settings.tokens
            )
        )
    services = {descriptor_of(service): service for role in roles for service in role.services}
    chores = [chore for role in roles for chore in role.chores]
    asyncio.run(_serve(settings, store, services, chores))


async def _serve(
    settings: ServerSettings, store: Store, services: Services, chores: list[PeriodicJob]
) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    names = [service.full_name for service in services]
    own_health = HealthService(store, chores, names)
    timer = _start_metrics(settings, store, own_health)
    handlers = [service_handler(store, *service, timer) for service in services.items()]
    server = grpc.aio.server(handlers=handlers, options=_OPTIONS)
    health_pb2_grpc.add_HealthServicer_to_server(own_health, server)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    for address in settings.listen:
        _listen(server, address, None if address.startswith("unix:") else settings.tls)
    for chore in chores:
        chore.start()
    await server.start()
    log.info("listening on %s", ", ".join(settings.listen))
    await stopping.wait()
    log.info("stopping")
    await server.stop(_FINISH_CALLS_S)


def _start_metrics(
    settings: ServerSettings, store: Store, own_health: HealthService
) -> CallTimer | None:
    if settings.metrics is None:
        return None
    from prometheus_client import REGISTRY

    from turnhall.runtime.monitor import start_monitor
    from turnhall_services.server.metrics import HallCollector, call_timer

    if settings.coordinator:
        REGISTRY.register(HallCollector(store))
    loop = asyncio.get_running_loop()
    start_monitor(settings.metrics, lambda: own_health.problem_seen_from_outside(loop))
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
