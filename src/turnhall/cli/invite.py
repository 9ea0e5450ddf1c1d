"""`turnhall invite`: lets a worker on another machine join the hall that `serve` runs."""

import re
import shlex
import time
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import local_hall
from turnhall.cli.common.options import DataOption, JsonFlag
from turnhall.cli.common.output import notice, print_json, say
from turnhall.client import HallClient, Refused
from turnhall.client.invitations import HOST, Invitation, fingerprint_of
from turnhall.errors import InputError, Unreachable
from turnhall.local.control import HallRequest
from turnhall.local.folder import HallFolder
from turnhall.local.worker_port import (
    WorkerPort,
    new_key_and_certificate,
    read_worker_port,
    write_worker_port,
)
from turnhall.runtime.addresses import (
    DEFAULT_WORKER_PORT,
    EVERY_INTERFACE,
    free_address,
    outward_host,
)
from turnhall.runtime.folders import data_folder
from turnhall.v1 import accounts_pb2 as pb

_OPENS_WITHIN_S = 20


def invite(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A name for the worker's account.")
    ] = None,
    address: Annotated[
        str,
        Option(
            metavar="HOST[:PORT]",
            help="Where the worker finds this machine. Default: as last time, or its IP address.",
        ),
    ] = "",
    listen: Annotated[
        str,
        Option(
            metavar="HOST:PORT",
            help=f"Where to listen for workers. Default: as last time, or {DEFAULT_WORKER_PORT}.",
        ),
    ] = "",
    close: Annotated[
        bool, Option("--close", help="Close the port, and make every invitation useless.")
    ] = False,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the command that lets another machine join this hall as a worker.

    `serve` then listens for invited workers, with TLS. `turnhall user revoke NAME` shuts one out.
    """
    folder = HallFolder(data or data_folder())
    if (name is None) != close:
        raise InputError("give either a NAME for the worker, such as lab-2, or --close.")
    if not (folder.path / "format").is_file():
        raise InputError(
            f"there is no hall in {folder.path}. Give the same --data as to `turnhall serve`."
        )
    if name is None:
        _close(folder, as_json)
        return
    earlier = read_worker_port(folder.worker_port)
    port = _port(earlier, listen, address)
    with local_hall(folder.path, HallRequest()) as (client, welcome):
        token = _worker_token(client, name)
        write_worker_port(folder.worker_port, port)
        invitation = Invitation(token, port.address, fingerprint_of(port.certificate))
        if welcome.is_served:
            _await_open(invitation, port, folder)
    if earlier and earlier.listen != port.listen:
        notice(f"The port has moved. Workers that go to {earlier.address} need a new invitation.")
    if not welcome.is_served:
        notice(f"The worker can join once `turnhall serve` runs on {folder.path}.")
    if as_json:
        print_json({"name": name, "address": port.address, "invitation": invitation.text()})
        return
    notice("Run this on the other machine. Keep it secret: a worker sees bots' sources and deals.")
    say(f"turnhall worker --join {shlex.quote(invitation.text())}")
    revoke = ["turnhall", "user", "revoke", name, "--data", str(folder.path)]
    notice(f"To shut it out: {shlex.join(revoke)}")


def _close(folder: HallFolder, as_json: bool) -> None:
    was_open = folder.worker_port.exists()
    folder.worker_port.unlink(missing_ok=True)
    if as_json:
        print_json({"closed": was_open})
    else:
        say("The port for workers is closed." if was_open else "No port for workers was open.")


def _port(earlier: WorkerPort | None, listen: str, address: str) -> WorkerPort:
    if earlier and listen in ("", earlier.listen):
        listen, address = earlier.listen, address or earlier.address
    else:
        listen = _checked_listen(listen or DEFAULT_WORKER_PORT, earlier)
    host, _, number = listen.rpartition(":")
    address = address or (outward_host() if host in EVERY_INTERFACE else host)
    if not address:
        raise InputError("this machine has no network address. Give one with --address.")
    given = re.fullmatch(rf"({HOST})(?::([0-9]{{1,5}}))?", address)
    if not given or given[1] in EVERY_INTERFACE or not 0 < int(given[2] or number) < 2**16:
        raise InputError(f'"{address}" is no address of a machine. Write HOST or HOST:PORT.')
    pair = (earlier.key, earlier.certificate) if earlier else new_key_and_certificate()
    return WorkerPort(listen, f"{given[1]}:{given[2] or number}", *pair)


def _checked_listen(listen: str, earlier: WorkerPort | None) -> str:
    """Refuse a port that is taken, unless the hall itself holds it on another interface."""
    host, _, number = listen.rpartition(":")
    if earlier and earlier.listen.endswith(f":{number}"):
        return f"{free_address(f'{host}:0').rpartition(':')[0]}:{number}"
    try:
        return free_address(listen)
    except InputError as error:
        raise InputError(f"{error} Name another place with --listen.") from None


def _worker_token(client: HallClient, name: str) -> str:
    """Make the worker's account if there is none, and return a new token for it."""
    try:
        known = client.accounts.GetAccount(pb.GetAccountRequest(name=name)).user
    except Refused as refusal:
        if refusal.reason != "NOT_FOUND":
            raise
        user = pb.User(name=name, role=pb.ROLE_WORKER)
        return client.accounts.AddUsers(pb.AddUsersRequest(users=[user])).tokens[0]
    if known.role != pb.ROLE_WORKER:
        raise InputError(f"{known.name} is an account that is no worker's. Choose another name.")
    return client.accounts.IssueToken(pb.IssueTokenRequest(name=name, label="invitation")).token


def _await_open(invitation: Invitation, port: WorkerPort, folder: HallFolder) -> None:
    host, _, number = port.listen.rpartition(":")
    from_here = invitation._replace(address=f"{EVERY_INTERFACE.get(host, host)}:{number}")
    give_up = time.monotonic() + _OPENS_WITHIN_S
    while time.monotonic() < give_up:
        try:
            from_here.fetch_certificate()
        except (Unreachable, InputError):
            time.sleep(0.1)
        else:
            return
    raise Unreachable(f"the hall has not opened {port.listen} to workers. See {folder.log}.")
