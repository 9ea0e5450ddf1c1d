"""gRPC's standard health check."""

from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from turnhall.client.channel import open_channel
from turnhall.client.errors import translate


def is_serving(address: str, timeout_s: float) -> bool:
    with open_channel(address) as channel:
        stub: Any = health_pb2_grpc.HealthStub(channel)
        try:
            reply = stub.Check(health_pb2.HealthCheckRequest(), timeout=timeout_s)
        except grpc.RpcError as error:
            raise translate(error, address) from None
    return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)
