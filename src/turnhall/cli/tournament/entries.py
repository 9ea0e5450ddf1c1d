"""`turnhall tournament enter|withdraw`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.bundle import pack
from turnhall.bots.params import split_settings, with_settings
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    EntrantArgument,
    JsonFlag,
    ServerOption,
    TournamentArgument,
)
from turnhall.cli.common.output import counted, print_json, say
from turnhall.cli.common.tournaments.steps import titled, upload
from turnhall.cli.common.views.tournament_json import tournament_json
from turnhall.client import HallClient
from turnhall.client.calls import get_caller
from turnhall.errors import InputError
from turnhall.tournaments.bot_list import names_a_file
from turnhall.v1 import accounts_pb2
from turnhall.v1 import tournaments_pb2 as pb


def enter(
    tournament: TournamentArgument,
    bot: Annotated[
        str,
        Argument(
            metavar="BOT",
            help="OWNER/NAME[@VERSION], or NAME for your own. Organizers: also house:NAME, ./PATH.",
        ),
    ],
    name: Annotated[str, Option(help="What to call it here.", show_default=False)] = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Enter a bot. With no @VERSION it plays its last passing version at the start."""
    # A submitted bot's folder usually has its name, so a folder is meant only as ./NAME.
    bot, settings = split_settings(bot, os.path.exists)
    is_own_name = not set(bot) & set("/:.")
    bundle = pack(Path(bot)) if names_a_file(bot) and not is_own_name else None
    with open_hall(server, data) as client:
        if bundle:
            _check_may_enter_files(client, bot)
            bot = upload(client, bundle, name or bundle.manifest.name)
        elif is_own_name:
            bot = f"{get_caller(client).name}/{bot}"
        bot = with_settings(bot, settings)
        request = pb.EnterBotRequest(tournament_id=tournament, entry=pb.Entry(bot=bot, name=name))
        entered = client.tournaments.EnterBot(request).tournament
    if as_json:
        print_json(tournament_json(entered))
    else:
        say(f"{bot} is in {titled(entered)}, which has {counted(entered.entrant_count, 'bot')}.")


def _check_may_enter_files(client: HallClient, path: str) -> None:
    if (caller := get_caller(client)).role == accounts_pb2.ROLE_AUTHOR:
        raise InputError(
            f"{path} is on your machine. Send it with `turnhall bot submit`, "
            f"then enter it as {caller.name}/NAME."
        )


def withdraw(
    tournament: TournamentArgument,
    bot: EntrantArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Take a bot out. Its results stay. Its scheduled games are walkovers, except on a ladder."""
    with open_hall(server, data) as client:
        request = pb.WithdrawBotRequest(tournament_id=tournament, bot=bot)
        left = client.tournaments.WithdrawBot(request).tournament
    if as_json:
        print_json(tournament_json(left))
    else:
        say(f"{bot} is withdrawn from {titled(left)}.")
