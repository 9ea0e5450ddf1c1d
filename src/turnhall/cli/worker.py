"""`turnhall worker`: a worker of a cluster."""

import os
import socket
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import slots_for
from turnhall.cli.common.listening import MetricsOption
from turnhall.cli.common.options import NoSandboxFlag
from turnhall.cli.common.roles import (
    CoordinatorOption,
    RefereeOption,
    monitor_port,
    redis_url,
    required_variable,
    service_token,
    start_role,
)
from turnhall.runtime.addresses import DEFAULT_GRPC
from turnhall.runtime.folders import data_folder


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
    from turnhall_workers.app import run_worker
    from turnhall_workers.settings import WorkerSettings

    start_role("worker", server, referee)
    required_variable("TURNHALL_WORKER_TOKEN", "the token that the coordinator has under that name")
    run_worker(
        WorkerSettings(
            name=f"{socket.gethostname()}:{os.getpid()}",
            redis_url=redis_url(),
            server=server,
            token=service_token("worker"),
            referee=referee,
            slots=slots_for(workers),
            pin=not no_pin,
            no_sandbox=no_sandbox,
            hidden=(data_folder(),),
            drain_s=drain_seconds,
        ),
        monitor_port(metrics),
    )
