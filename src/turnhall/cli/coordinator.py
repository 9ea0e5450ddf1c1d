"""`turnhall coordinator`: a coordinator of a cluster."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Option

from turnhall.cli.common.listening import MetricsOption, TlsCertOption, TlsKeyOption, tls_pair
from turnhall.cli.common.roles import GrpcOptions, server_settings, service_token, start_role
from turnhall.errors import InputError
from turnhall.runtime.account_settings import check_account_settings
from turnhall.runtime.addresses import DEFAULT_GRPC, DEFAULT_REFEREE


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
    worker_port: Annotated[Path | None, Option(hidden=True)] = None,
) -> None:
    """Keep accounts, bots, tournaments and leaderboards, and hand out games.

    Needs TURNHALL_REDIS_URL and TURNHALL_FILES. TURNHALL_ADMIN_TOKEN, TURNHALL_WORKER_TOKEN and
    TURNHALL_WEB_TOKEN set the tokens of the accounts admin, worker and web.
    """
    from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
    from turnhall_services.server.assembly import serve_grpc

    start_role("coordinator")
    check_account_settings()
    tls = tls_pair(tls_cert, tls_key)
    tokens = {account: token for account in SERVICE_ACCOUNTS if (token := service_token(account))}
    if len(set(tokens.values())) < len(tokens):
        raise InputError("each of the TURNHALL_*_TOKEN settings needs a token of its own.")
    serve_grpc(
        replace(
            server_settings(grpc or [DEFAULT_GRPC], metrics, tls),
            referee=with_referee,
            coordinator=True,
            referee_address="" if with_referee else referee,
            tokens=tokens,
            no_workers_left=no_workers_left,
            worker_port=worker_port,
        )
    )
