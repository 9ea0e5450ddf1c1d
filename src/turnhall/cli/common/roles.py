"""Settings of `referee`, `coordinator`, `web` and `worker`. Secrets come from the environment."""

import logging
import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from turnhall.cli.common.listening import check_fit_for_grpc, warn_if_exposed
from turnhall.cli.common.logs import set_up_logs
from turnhall.errors import InputError
from turnhall.runtime.addresses import address_of, bind, free_address
from turnhall.runtime.limits import check_limits

if TYPE_CHECKING:
    from turnhall_services.server.assembly import ServerSettings

_MIN_TOKEN_LENGTH = 24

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


def start_role(role: str, *reaches: str) -> None:
    """A bad setting stops the role now, and not at the first call that needs it."""
    set_up_logs(role)
    check_limits()
    for address in reaches:
        from turnhall.client.channel import check_address

        check_address(address)


def monitor_port(address: str) -> socket.socket | None:
    if not address:
        return None
    bound = bind(address)
    logging.getLogger(__name__).info("/metrics and /healthz are on %s", address_of(bound))
    return bound


def required_variable(variable: str, what: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    raise InputError(f"set {variable} to {what}.")


def redis_url() -> str:
    return required_variable(
        "TURNHALL_REDIS_URL", "the hall's Redis, such as redis://:PASSWORD@HOST:6379"
    )


def service_token(account: str) -> str:
    variable = f"TURNHALL_{account.upper()}_TOKEN"
    token = os.environ.get(variable, "").strip()
    if token and (len(token) < _MIN_TOKEN_LENGTH or not (token.isascii() and token.isprintable())):
        raise InputError(
            f"{variable} must have {_MIN_TOKEN_LENGTH} or more random ASCII characters. "
            "`openssl rand -hex 32` makes one."
        )
    return token


def server_settings(
    addresses: list[str], metrics: str, tls: tuple[Path, Path] | None
) -> "ServerSettings":
    """Those that the referee and the coordinator have in common."""
    from turnhall_services.server.assembly import ServerSettings

    check_fit_for_grpc(tls)
    redis = redis_url()
    files = required_variable(
        "TURNHALL_FILES", "a folder or s3://BUCKET/PATH that all servers share"
    )
    listen = [each if each.startswith("unix:") else free_address(each) for each in addresses]
    for address in listen:
        if not address.startswith("unix:"):
            warn_if_exposed(address, tls)
    return ServerSettings(
        redis_url=redis, files_url=files, listen=listen, tls=tls, metrics=monitor_port(metrics)
    )
