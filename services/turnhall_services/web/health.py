"""Whether the hall behind the site is ready."""

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from turnhall.client.channel import open_channel
from turnhall.errors import TurnhallError

_DEADLINE_S = 2


def _is_serving(address: str) -> bool:
    with open_channel(address) as channel:
        check = health_pb2_grpc.HealthStub(channel).Check  # type: ignore[attr-defined]
        reply = check(health_pb2.HealthCheckRequest(), timeout=_DEADLINE_S)
    return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)


def healthz(request: Request) -> Response:
    hall = request.app.state.site.hall
    try:
        is_ready = all(map(_is_serving, {hall.address, hall.referee_address}))
    except (grpc.RpcError, TurnhallError):
        is_ready = False
    return PlainTextResponse("ok\n") if is_ready else PlainTextResponse("not ready\n", 503)
