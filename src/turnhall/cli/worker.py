"""`turnhall worker`: a worker of a cluster, or one that `turnhall invite` has invited."""

import os
import socket
import sys
from functools import partial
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
    join: Annotated[
        str,
        Option(
            envvar="TURNHALL_JOIN",
            metavar="INVITATION",
            help="From `turnhall invite`. It says where the hall is, and lets this worker in.",
        ),
    ] = "",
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
    """Play games and check submitted bots.

    Needs --join, or else TURNHALL_REDIS_URL and TURNHALL_WORKER_TOKEN.
    """
    from turnhall_workers.settings import WorkerSettings

    if join:
        _take_off_command_line(join)
    start_role("worker", *(() if join else (server, referee)))
    settings = partial(
        WorkerSettings,
        name=f"{socket.gethostname()}:{os.getpid()}",
        slots=slots_for(workers),
        pin=not no_pin,
        no_sandbox=no_sandbox,
        hidden=(data_folder(),),
        drain_s=drain_seconds,
    )
    if join:
        from turnhall.client.invitations import Invitation
        from turnhall_workers.invited import run_invited

        invitation = Invitation.parse(join)
        hall, pinned = invitation.address, invitation.fetch_certificate()
        invited = settings(server=hall, referee=hall, token=invitation.token, pinned=pinned)
        run_invited(invited, monitor_port(metrics))
        return
    from turnhall_workers.app import run_worker

    required_variable(
        "TURNHALL_WORKER_TOKEN",
        "the token that the coordinator has under that name, or give an invitation with --join",
    )
    token = service_token("worker")
    run_worker(
        settings(redis_url=redis_url(), server=server, token=token, referee=referee),
        monitor_port(metrics),
    )


def _take_off_command_line(invitation: str) -> None:
    """Start again with it in the environment, since every user can read a command line."""
    arguments = sys.argv[1:]
    kept = [
        word for word in arguments if word not in ("--join", invitation, f"--join={invitation}")
    ]
    if kept != arguments:
        command = [sys.executable, "-P", "-m", "turnhall", *kept]
        os.execve(sys.executable, command, os.environ | {"TURNHALL_JOIN": invitation})
