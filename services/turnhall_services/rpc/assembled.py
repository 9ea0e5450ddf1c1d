"""What a role gives the server to run."""

from typing import NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import ServiceDescriptor

from turnhall_services.rpc.periodic import PeriodicJob


class Assembled(NamedTuple):
    services: list[object]
    """Each one's class is named after the service that it implements."""
    chores: list[PeriodicJob]


def descriptor_of(service: object) -> ServiceDescriptor:
    name = f"turnhall.v1.{type(service).__name__}"
    found: ServiceDescriptor = descriptor_pool.Default().FindServiceByName(name)
    return found
