"""gRPC's standard health service. Serving means that Redis answers and every chore gets done."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from turnhall_services.hall.chores import Chore
from turnhall_services.store import Store

# Longer than the slowest step of a chore, such as pairing a large Swiss round.
_STUCK_S = 20.0
_WATCH_EVERY_S = 1.0


class HealthService(health_pb2_grpc.HealthServicer):
    def __init__(self, store: Store, chores: Sequence[Chore], services: Sequence[str]) -> None:
        self._store = store
        self._chores = chores
        self._known = {"", *services}

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in self._known:
            return HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
        try:
            self._store.connection.ping()
            is_well = all(time.monotonic() - c.succeeded_at < _STUCK_S for c in self._chores)
        except Exception:
            is_well = False
        return HealthCheckResponse(status="SERVING" if is_well else "NOT_SERVING")

    async def Check(self, request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        if request.service not in self._known:
            await context.abort(grpc.StatusCode.NOT_FOUND, "this server has no such service.")
        return await asyncio.to_thread(self._status, request.service)

    async def Watch(
        self, request: HealthCheckRequest, context: Any
    ) -> AsyncIterator[HealthCheckResponse]:
        sent = None
        while True:
            if (latest := await asyncio.to_thread(self._status, request.service)) != sent:
                yield (sent := latest)
            await asyncio.sleep(_WATCH_EVERY_S)
