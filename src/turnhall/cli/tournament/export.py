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


def export(
    tournament: TournamentArgument,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: a folder named by the tournament's id.")
    ] = None,
    formats: Annotated[
        list[Format] | None,
        Option("--format", case_sensitive=False, help="Repeatable. Default: csv and sheets."),
    ] = None,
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
        games = exports.export(client, report, folder, replays)
    if as_json:
        print_json(
            {"id": report.tournament.id, "games": games}
            | {"out": str(folder.path), "formats": folder.formats}
        )
