"""`turnhall serve`: a whole hall on one machine."""

import contextlib
import os
import re
import sys
import threading
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import local_hall, slots_for
from turnhall.cli.common.listening import (
    HttpOption,
    MetricsOption,
    TlsCertOption,
    TlsKeyOption,
    check_fit_for_grpc,
    serve_site,
    tls_pair,
    warn_if_exposed,
)
from turnhall.cli.common.options import DataOption, NoSandboxFlag, WorkersOption
from turnhall.cli.common.output import notice
from turnhall.local.control import HallRequest
from turnhall.local.folder import HallFolder
from turnhall.runtime.account_settings import ACCOUNT_VARIABLES, site_url
from turnhall.runtime.addresses import DEFAULT_GRPC, DEFAULT_HTTP, address_of, bind, free_address
from turnhall.runtime.folders import data_folder

# If Redis started, all that it logged meanwhile is its banner, which is not shown.
_REDIS_LINE = re.compile(r"^\d+:[CM] .*\n", re.MULTILINE)


def serve(
    http: HttpOption = DEFAULT_HTTP,
    grpc: Annotated[
        str, Option(envvar="TURNHALL_GRPC", metavar="HOST:PORT", help="Where the API listens.")
    ] = DEFAULT_GRPC,
    metrics: MetricsOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
    data: DataOption = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
) -> None:
    """Run Redis, the referee, the coordinator, a worker and the web site, until stopped."""
    tls, bound = tls_pair(tls_cert, tls_key), bind(http)
    check_fit_for_grpc(tls)
    account_settings = {name: os.environ.get(name, "") for name in ACCOUNT_VARIABLES}
    if not site_url():
        account_settings["TURNHALL_SITE_URL"] = f"http{'s' if tls else ''}://{address_of(bound)}"
    request = HallRequest(
        workers=slots_for(workers),
        no_sandbox=no_sandbox,
        grpc=free_address(grpc),
        tls=(str(tls[0]), str(tls[1])) if tls else None,
        metrics=metrics and free_address(metrics),
        account_settings=account_settings,
    )
    folder = HallFolder(data or data_folder())
    log_start = folder.log.stat().st_size if folder.log.is_file() else 0
    with local_hall(folder.path, request) as (_, welcome):
        for address in (address_of(bound), request.grpc):
            warn_if_exposed(address, tls)
        notice(f"gRPC:  {'grpcs://' if tls else ''}{request.grpc}")
        notice(f"Data:  {folder.path} (the admin's token is in its file `token`)")
        threading.Thread(target=_echo, args=(folder.log, log_start), daemon=True).start()
        serve_site(bound, welcome, tls)


def _echo(log: Path, start: int) -> None:
    """Show what the hall's processes log, their warnings at the start included."""
    with (
        contextlib.suppress(FileNotFoundError),
        log.open(encoding="utf-8", errors="replace") as file,
    ):
        file.seek(start)
        sys.stderr.write(_REDIS_LINE.sub("", file.read()))
        while True:
            if os.fstat(file.fileno()).st_size < file.tell():
                file.seek(0)
            sys.stderr.write(file.read())
            time.sleep(0.5)
