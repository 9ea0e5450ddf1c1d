"""`turnhall referee|coordinator|web|worker`: one role each. Secrets come from the environment."""

import logging
import os
import socket
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.operating.listening import (
    HttpOption,
    MetricsOption,
    TlsCertOption,
    TlsKeyOption,
    tls_pair,
    warn_if_exposed,
)
from turnhall.cli.options import NoSandboxFlag
from turnhall.errors import InputError
from turnhall.runtime.addresses import (
    DEFAULT_GRPC,
    DEFAULT_HTTP,
    DEFAULT_REFEREE,
    address_of,
    bind,
    free_address,
)
from turnhall.runtime.folders import data_folder
from turnhall.runtime.limits import check_limits
from turnhall.runtime.logs import set_up_logs

_SHORTEST_TOKEN = 24

GrpcOptions = Annotated[
    list[str] | None,
    Option(envvar="TURNHALL_GRPC", metavar="HOST:PORT", help="Where to listen. Repeatable."),
]
CoordinatorOption = Annotated[
    str, Option(envvar="TURNHALL_SERVER", metavar="ADDRESS", help="The coordinator.")
]
RefereeOption = Annotated[
    str,
    Option(
        envvar="TURNHALL_REFEREE",
        metavar="ADDRESS",
        help="The referee. Default: where the coordinator says.",
    ),
]


def referee(
    grpc: GrpcOptions = None,
    metrics: MetricsOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
) -> None:
    """Check, score and store moves. Needs TURNHALL_REDIS_URL and TURNHALL_FILES."""
    from turnhall_services.server.serving import ServerSettings, serve_grpc

    _begin("referee")
    tls = tls_pair(tls_cert, tls_key)
    serve_grpc(
        ServerSettings(
            redis_url=_redis_url(),
            files_url=_files_url(),
            listen=_listen(grpc or [DEFAULT_REFEREE], tls),
            tls=tls,
            referee=True,
            metrics=_monitor_port(metrics),
        )
    )


def coordinator(
    grpc: GrpcOptions = None,
    referee: Annotated[
        str,
        Option(
            envvar="TURNHALL_REFEREE", metavar="ADDRESS", help="Where clients find the referee."
        ),
    ] = DEFAULT_REFEREE,
    with_referee: Annotated[
        bool, Option("--with-referee", help="Be the referee too, at the same address.")
    ] = False,
    metrics: MetricsOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
    no_workers_left: Annotated[bool, Option("--no-workers-left", hidden=True)] = False,
) -> None:
    """Keep accounts, bots, tournaments and leaderboards, and hand out games.

    Needs TURNHALL_REDIS_URL and TURNHALL_FILES. TURNHALL_ADMIN_TOKEN, TURNHALL_WORKER_TOKEN and
    TURNHALL_WEB_TOKEN set the tokens of the accounts admin, worker and web.
    """
    from turnhall_services.coordinator.accounts.service import SERVICE_ACCOUNTS
    from turnhall_services.server.serving import ServerSettings, serve_grpc

    _begin("coordinator")
    tls = tls_pair(tls_cert, tls_key)
    tokens = {account: token for account in SERVICE_ACCOUNTS if (token := _token(account))}
    if len(set(tokens.values())) < len(tokens):
        raise InputError("each of the TURNHALL_*_TOKEN settings needs a token of its own.")
    serve_grpc(
        ServerSettings(
            redis_url=_redis_url(),
            files_url=_files_url(),
            listen=_listen(grpc or [DEFAULT_GRPC], tls),
            tls=tls,
            referee=with_referee,
            coordinator=True,
            referee_address="" if with_referee else referee,
            tokens=tokens,
            no_workers_left=no_workers_left,
            metrics=_monitor_port(metrics),
        )
    )


def web(
    http: HttpOption = DEFAULT_HTTP,
    server: CoordinatorOption = DEFAULT_GRPC,
    referee: RefereeOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
) -> None:
    """Serve the web site. With TURNHALL_WEB_TOKEN, visitors can play without signing in."""
    from turnhall_services.web.server import serve_web

    _begin("web", server, referee)
    tls, bound = tls_pair(tls_cert, tls_key), bind(http)
    warn_if_exposed(address_of(bound), tls)
    serve_web(bound, server, referee, _token("web"), tls)


def worker(
    server: CoordinatorOption = DEFAULT_GRPC,
    referee: RefereeOption = "",
    workers: Annotated[
        int | None,
        Option(
            envvar="TURNHALL_WORKERS",
            min=1,
            metavar="N",
            help="Games at once. Default: one for each core.",
        ),
    ] = None,
    drain_seconds: Annotated[
        int,
        Option(
            envvar="TURNHALL_DRAIN_SECONDS",
            min=0,
            metavar="S",
            help="After SIGTERM, how long a game may go on before another worker takes it over.",
        ),
    ] = 10,
    no_pin: Annotated[
        bool,
        Option("--no-pin", envvar="TURNHALL_NO_PIN", help="Don't keep each game on one core."),
    ] = False,
    no_sandbox: NoSandboxFlag = False,
    metrics: MetricsOption = "",
) -> None:
    """Play games and check submitted bots. Needs TURNHALL_REDIS_URL and TURNHALL_WORKER_TOKEN."""
    from turnhall.cli.halls import slots_for
    from turnhall_workers.app import run_worker
    from turnhall_workers.settings import WorkerSettings

    _begin("worker", server, referee)
    _required("TURNHALL_WORKER_TOKEN", "the token that the coordinator has under that name")
    run_worker(
        WorkerSettings(
            name=f"{socket.gethostname()}:{os.getpid()}",
            redis_url=_redis_url(),
            server=server,
            token=_token("worker"),
            referee=referee,
            slots=slots_for(workers),
            pin=not no_pin,
            no_sandbox=no_sandbox,
            hidden=(data_folder(),),
            drain_s=drain_seconds,
        ),
        _monitor_port(metrics),
    )


def _begin(role: str, *reaches: str) -> None:
    """A bad setting stops the role now, and not at the first call that needs it."""
    set_up_logs(role)
    check_limits()
    for address in reaches:
        from turnhall.client.channel import check_address

        check_address(address)


def _monitor_port(address: str) -> socket.socket | None:
    if not address:
        return None
    bound = bind(address)
    logging.getLogger(__name__).info("/metrics and /healthz are on %s", address_of(bound))
    return bound


def _required(variable: str, what: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    raise InputError(f"set {variable} to {what}.")


def _redis_url() -> str:
    return _required("TURNHALL_REDIS_URL", "the hall's Redis, such as redis://:PASSWORD@HOST:6379")


def _files_url() -> str:
    return _required("TURNHALL_FILES", "a folder or s3://BUCKET/PATH that all servers share")


def _token(account: str) -> str:
    variable = f"TURNHALL_{account.upper()}_TOKEN"
    token = os.environ.get(variable, "").strip()
    if token and (len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable())):
        raise InputError(
            f"{variable} must have {_SHORTEST_TOKEN} or more random ASCII characters. "
            "`openssl rand -hex 32` makes one."
        )
    return token


def _listen(addresses: list[str], tls: tuple[Path, Path] | None) -> list[str]:
    checked = [each if each.startswith("unix:") else free_address(each) for each in addresses]
    for address in checked:
        if not address.startswith("unix:"):
            warn_if_exposed(address, tls)
    return checked
