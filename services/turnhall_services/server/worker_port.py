"""A second server over the same services, for invited workers. It follows a settings file."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

import grpc

from turnhall.errors import InputError
from turnhall.local.worker_port import read_worker_port
from turnhall.runtime.addresses import free_address

log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.5


async def keep_worker_port(path: Path, new_server: Callable[[], grpc.aio.Server]) -> None:
    """Until cancelled. A port that can't be opened is tried again, and stops nothing else."""
    server: grpc.aio.Server | None = None
    opened, last_problem = None, ""
    try:
        while True:
            try:
                port = await asyncio.to_thread(read_worker_port, path)
                wanted = port and (port.listen, port.key, port.certificate)
                if server and wanted != opened:
                    await server.stop(0)
                    server = None
                    log.info("the port for invited workers is closed")
                if wanted and server is None:
                    server, opened = await _open(new_server, *wanted), wanted
                last_problem = ""
            except (InputError, OSError) as error:
                if str(error) != last_problem:
                    log.error("invited workers: %s", last_problem := str(error))
            await asyncio.sleep(_LOOK_EVERY_S)
    finally:
        if server:
            await server.stop(0)


async def _open(
    new_server: Callable[[], grpc.aio.Server], listen: str, key: str, certificate: str
) -> grpc.aio.Server:
    # gRPC wouldn't say why it can't.
    free_address(listen)
    server = new_server()
    credentials = grpc.ssl_server_credentials([(key.encode(), certificate.encode())])
    try:
        server.add_secure_port(listen, credentials)
    except RuntimeError:
        raise InputError(f"can't listen on {listen}. Is something else there?") from None
    await server.start()
    log.info("listening for invited workers on %s", listen)
    return server
