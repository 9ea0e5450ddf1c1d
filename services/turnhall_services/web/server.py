"""Runs the site until it is told to stop."""

import contextlib
import resource
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from types import FrameType

import uvicorn

from turnhall.errors import InputError
from turnhall_services.web.app import build_app
from turnhall_services.web.pages.titles import hall_name
from turnhall_services.web.site import Site

_SHUTDOWN_TIMEOUT_S = 2
_MAX_FILES = 65_536


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, site: Site, is_over: Callable[[], bool]) -> None:
        super().__init__(config)
        self._site = site
        self._is_over = is_over

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._is_over()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn's own handler raises the signal again afterwards, which would read as a crash.
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # An event stream never ends by itself, and uvicorn waits for every open response.
        self._site.feeds.end_all()
        await super().shutdown(sockets)


def serve_web(
    bound: socket.socket,
    server: str,
    referee: str,
    token: str,
    tls: tuple[Path, Path] | None,
    is_over: Callable[[], bool] = lambda: False,
) -> None:
    """Serve on a bound socket until SIGTERM or SIGINT, or until `is_over`.

    `referee` may be empty, and then the coordinator at `server` says where it is. `token` is a
    guest's, or empty. `tls` is the certificate and its key.
    """
    # A bad name is refused now, and not on every page.
    hall_name()
    _raise_open_file_limit()
    site = Site(server, referee, token)
    config = uvicorn.Config(
        build_app(site),
        ssl_certfile=tls[0] if tls else None,
        ssl_keyfile=tls[1] if tls else None,
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_S,
    )
    try:
        config.load()
    except ssl.SSLError:
        raise InputError("the TLS certificate and key must be PEM files of one pair.") from None
    with bound:
        # asyncio sets this only on sockets that it made. Without it a small reply can wait 40 ms.
        if bound.family != socket.AF_UNIX:
            bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _Server(config, site, is_over).run([bound])


def _raise_open_file_limit() -> None:
    """Each viewer holds a connection, and the usual soft limit is only 1,024 files, or 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_FILES)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
