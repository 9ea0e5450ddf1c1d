"""gRPC's standard health service. Serving means that Redis answers and every job gets done."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from turnhall_services.store import Store
from turnhall_services.store.periodic import PeriodicJob

# Longer than the slowest step of a job, such as pairing a large Swiss round.
_STUCK_S = 20.0
_WATCH_EVERY_S = 1.0
_ANSWER_S = 6.0


class HealthService(health_pb2_grpc.HealthServicer):
    def __init__(self, store: Store, jobs: Sequence[PeriodicJob], services: Sequence[str]) -> None:
        self._store = store
        self._jobs = jobs
        self._known = {"", *services}

    def problem(self) -> str:
        """Empty while all is well."""
        try:
            self._store.connection.ping()
        except Exception as error:
            return self._store.connection.explain(error) or f"Redis says: {error}"
        for job in self._jobs:
            if job.is_vital and (idle_s := time.monotonic() - job.succeeded_at) > _STUCK_S:
                return f"its {job.name} has not succeeded for {idle_s:.0f} s. Its log says why."
        return ""

    def problem_seen_from_outside(self, loop: asyncio.AbstractEventLoop) -> str:
        """For another thread. It takes the way of a call, so it notices when calls get no turn."""
        asked = asyncio.run_coroutine_threadsafe(asyncio.to_thread(self.problem), loop)
        try:
            return asked.result(_ANSWER_S)
        except TimeoutError:
            asked.cancel()
            return f"it answers no call within {_ANSWER_S:.0f} s."

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in self._known:
            return HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
        return HealthCheckResponse(status="NOT_SERVING" if self.problem() else "SERVING")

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
