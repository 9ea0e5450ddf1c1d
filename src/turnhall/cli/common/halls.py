"""Finds the hall that a command is to use: a server, or the local one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from turnhall.cli.common.logins import read_logins, token_for
from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall.local.control import HallRequest, Welcome
from turnhall.local.folder import HallFolder
from turnhall.local.joining import joined
from turnhall.runtime.folders import data_folder

if TYPE_CHECKING:
    from turnhall.client import HallClient

# The supervisor starts a process again within a few seconds, and a call can wait for that.
_LOCAL_TIMEOUT_S = 30.0


def chosen_server(server: str | None, data: Path | None) -> str:
    """Empty for the local hall. A flag counts before the environment, and that before a login."""
    if server and data:
        raise InputError("--server and --data name two halls. Give one.")
    if server or data:
        return server or ""
    return os.environ.get("TURNHALL_SERVER") or read_logins().server


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def slots_for(workers: int | None) -> int:
    if workers and workers > cores():
        notice(f"Playing {cores()} games at once: with more than there are cores, clocks lie.")
    return min(workers or cores(), cores())


@contextlib.contextmanager
def open_hall(
    server: str | None,
    data: Path | None,
    *,
    plays: bool = False,
    workers: int | None = None,
    no_sandbox: bool = False,
) -> Iterator["HallClient"]:
    """A local hall gets a worker only for a command that `plays`: it waits for games or a check."""
    if address := chosen_server(server, data):
        from turnhall.client import HallClient

        with HallClient(address, token_for(address)) as client:
            yield client
    else:
        request = HallRequest(workers=slots_for(workers) if plays else 0, no_sandbox=no_sandbox)
        with local_hall(data, request) as (client, welcome):
            if plays and workers and welcome.granted.workers != request.workers:
                notice(f"The hall is running already, with {welcome.granted.workers} workers.")
            yield client


@contextlib.contextmanager
def local_hall(data: Path | None, request: HallRequest) -> Iterator[tuple["HallClient", Welcome]]:
    folder = HallFolder(data or data_folder())
    with joined(folder, request) as welcome:
        from turnhall.client import HallClient

        if request.workers and request.no_sandbox != welcome.granted.no_sandbox:
            how = "without" if welcome.granted.no_sandbox else "with"
            notice(f"The hall is running already, {how} the sandbox.")
        with HallClient(
            welcome.address,
            folder.token(),
            patience_s=_LOCAL_TIMEOUT_S,
            has_ended=welcome.has_ended,
        ) as client:
            yield client, welcome
