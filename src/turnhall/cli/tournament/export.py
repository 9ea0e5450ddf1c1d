"""`turnhall tournament export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    ReplaysOption,
    ServerOption,
    TournamentArgument,
)
from turnhall.cli.common.output import print_json
from turnhall.cli.common.tournaments import exports
from turnhall.cli.common.tournaments.out_folder import DEFAULT_FORMATS, Format, OutFolder
from turnhall.cli.common.tournaments.steps import fetch_report
from turnhall.errors import InputError, suggestion
from turnhall.files.names import composed
from turnhall.v1 import tournaments_pb2 as pb


def export(
    tournament: TournamentArgument,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: a folder named by the tournament's id.")
    ] = None,
    formats: Annotated[
        list[Format] | None,
        Option("--format", case_sensitive=False, help="Repeatable. Default: csv and sheets."),
    ] = None,
    bot: Annotated[
        str,
        Option(
            "--bot", metavar="BOT", help="Only this bot's games: its name there, or OWNER/NAME."
        ),
    ] = "",
    rival: Annotated[str, Option(metavar="BOT", help="Only the games against this one.")] = "",
    replays: ReplaysOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a tournament's results and games as files.

    \b
    csv      standings.csv and games.csv
    excel    the same as standings-excel.csv and games-excel.csv, marked as UTF-8 for Excel
    jsonl    games.jsonl, with a record on each line
    sheets   sheets/NUMBER.toml
    records  records/NUMBER.json
    gcg      gcg/NUMBER.gcg, for two-player classic games
    html     index.html and html/, a site with replays that needs no server
    """
    with open_hall(server, data) as client:
        report = fetch_report(client, tournament)
        folder = OutFolder(out or Path(report.tournament.id), formats or DEFAULT_FORMATS)
        entrants = [_entrant(report, name) for name in (bot, rival) if name]
        if entrants and Format.HTML in folder.formats:
            raise InputError("a site has all the games. Leave out --bot and --rival, or html.")
        games = exports.export(client, report, folder, replays, entrants)
    if as_json:
        print_json(
            {"id": report.tournament.id, "games": games}
            | {"out": str(folder.path), "formats": folder.formats}
        )


def _entrant(report: pb.GetTournamentResponse, bot: str) -> int:
    bot, players = composed(bot.strip()), report.entrants
    found = [each for each in players if each.name == bot]
    found = found or [each for each in players if bot in (each.bot, each.bot.partition("@")[0])]
    if len(found) > 1:
        names = " or ".join(f'"{each.name}"' for each in found)
        raise InputError(f"{bot} is entered more than once. Say which: {names}.")
    if not found:
        hint = suggestion(bot[:60], [each.name for each in players])
        raise InputError(f"{report.tournament.settings.name} has no bot called {bot}.{hint}")
    return found[0].entrant
