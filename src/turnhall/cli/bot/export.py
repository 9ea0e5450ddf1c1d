"""`turnhall bot export`: a bot's games, from all its tournaments."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import print_json
from turnhall.cli.common.tournaments import exports
from turnhall.cli.common.tournaments.out_folder import SUFFIXES, Format, OutFolder
from turnhall.cli.common.versions import full_reference
from turnhall.errors import InputError
from turnhall.v1 import tournaments_pb2 as pb


def bot_export(
    bot: Annotated[str, Argument(metavar="BOT", help="[OWNER/]NAME[@VERSION], or house:NAME.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")] = Path("games"),
    rival: Annotated[str, Option(metavar="BOT", help="Only its games against this one.")] = "",
    forfeits: Annotated[bool, Option("--forfeits", help="Only games with a forfeit.")] = False,
    formats: Annotated[
        list[str] | None,
        Option("--format", metavar="FORMAT", help="jsonl (the default), records, sheets or gcg."),
    ] = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a bot's games in all the tournaments that you may see. A file is named by its match."""
    allowed, wanted = (Format.JSONL, *SUFFIXES), [each.lower() for each in formats or ["jsonl"]]
    if not set(wanted) <= set(allowed):
        raise InputError(f"--format is one of {', '.join(allowed)}. Tables are of one tournament.")
    folder = OutFolder(out, [Format(each) for each in wanted])
    with open_hall(server, data) as client:
        request = pb.ExportMatchesRequest(
            bot=full_reference(client, bot),
            rival=rival and full_reference(client, rival),
            forfeits_only=forfeits,
        )
        games = exports.export_games(client, request, folder)
    if as_json:
        print_json({"bot": request.bot, "games": games, "out": str(out), "formats": folder.formats})
