"""Any call of the API, by its descriptor and with any bytes."""

import pkgutil
from importlib import import_module

import turnhall.v1


def every_call():
    """From the generated modules, so that a new call is found without anyone listing it."""
    names = [found.name for found in pkgutil.iter_modules(turnhall.v1.__path__)]
    files = [import_module(f"turnhall.v1.{n}").DESCRIPTOR for n in names if n.endswith("_pb2")]
    return [m for file in files for s in file.services_by_name.values() for m in s.methods]


def call(hall, method, request, token):
    """Return the bytes of the first reply, if there is one."""
    service = method.containing_service
    address = hall.referee_address if service.name == "RefereeService" else hall.address
    channel = hall.client(token)._channel(address)
    sides = (method.client_streaming, method.server_streaming)
    kind = "_".join("stream" if streams else "unary" for streams in sides)
    send = getattr(channel, kind)(f"/{service.full_name}/{method.name}")
    reply = send(iter([request]) if method.client_streaming else request, timeout=60)
    if not method.server_streaming:
        return reply
    try:
        return next(reply, None)
    finally:
        reply.cancel()
