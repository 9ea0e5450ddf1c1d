"""`turnhall demo`: the house bots play both games through the whole chain."""

from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import local_hall, open_hall, slots_for
from turnhall.cli.common.listening import HttpOption, warn_if_exposed
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    ServerOption,
    WorkersOption,
)
from turnhall.cli.common.preloading import preload
from turnhall.errors import InputError
from turnhall.local.control import HallRequest
from turnhall.runtime.addresses import DEFAULT_HTTP, address_of, bind


def demo(
    serve: Annotated[
        bool, Option("--serve", help="Then keep the web site open, with a ladder to watch.")
    ] = False,
    http: HttpOption = DEFAULT_HTTP,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a round-robin of the house bots in each game, and show both leaderboards."""
    if serve and server:
        raise InputError("--serve opens a local hall's site. Leave out --server.")
    preload("turnhall.cli.demo.exhibition")
    if not serve:
        with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
            from turnhall.cli.demo.exhibition import play_round_robins

            play_round_robins(client, data, as_json)
        return
    request = HallRequest(workers=slots_for(workers), no_sandbox=no_sandbox)
    with bind(http) as bound, local_hall(data, request) as (client, welcome):
        from turnhall.cli.common.listening import serve_site
        from turnhall.cli.demo.exhibition import ladder_running, play_round_robins

        play_round_robins(client, data, as_json)
        warn_if_exposed(address_of(bound), None)
        with ladder_running(client):
            serve_site(bound, welcome, None)
