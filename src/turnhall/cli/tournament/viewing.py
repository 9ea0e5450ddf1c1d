"""`turnhall tournament list|show|watch|audit`."""

from itertools import islice
from typing import Annotated

from typer import Option

from turnhall.bots.needs import waits_for_text
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    ServerOption,
    TournamentArgument,
    WorkersOption,
)
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.forfeits import Forfeits
from turnhall.cli.common.tournaments.steps import fetch_report
from turnhall.cli.common.views.audit import print_audit
from turnhall.cli.common.views.crosstable import crosstable_json, fetch_crosstable, print_crosstable
from turnhall.cli.common.views.standings import print_report
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_text
from turnhall.cli.common.views.tournament_json import report_json, tournament_json
from turnhall.client.hall import pages
from turnhall.client.labels import tournament_format, tournament_status
from turnhall.errors import InputError
from turnhall.v1 import tournaments_pb2 as pb


def list_tournaments(
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only the newest N.")] = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the tournaments that you may see, newest first."""
    with open_hall(server, data) as client:
        # A script may go on to read the games of each that is listed.
        request = pb.ListTournamentsRequest(with_restricted=not as_json)
        listed = pages(client.tournaments.ListTournaments, request)
        found = list(islice((each for page in listed for each in page.tournaments), limit))
    if as_json:
        print_json({"tournaments": [tournament_json(each) for each in found]})
    elif found:
        titles = ["Id", "Name", "Game", "Format", "State", "Bots", "Games", "Created"]
        print_table([titles, *map(_line, found)], left=(0, 1, 2, 3, 4, 7))
    else:
        say("There is no tournament yet.")


def _line(tournament: pb.Tournament) -> list[str]:
    return [
        tournament.id,
        tournament.settings.name,
        tournament.settings.ruleset.name,
        tournament_format(tournament),
        tournament_status(tournament) + (" (error)" if tournament.error else ""),
        "-" if tournament.restricted else str(tournament.entrant_count),
        "-" if tournament.restricted else f"{tournament.games:,}",
        time_text(tournament.create_time),
    ]


def show(
    tournament: TournamentArgument,
    crosstable: Annotated[
        bool, Option("--crosstable", help="Add each bot's score against each other.")
    ] = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the standings with their tie-breaks, and the rounds of a Swiss or a bracket."""
    with open_hall(server, data) as client:
        report = fetch_report(client, tournament)
        cells = fetch_crosstable(client, report) if crosstable else {}
        if as_json and crosstable:
            print_json(report_json(report) | {"crosstable": crosstable_json(report, cells)})
        else:
            print_report(report, as_json=as_json, rounds=True)
        if not as_json:
            if crosstable:
                print_crosstable(report, cells)
            Forfeits(client).explain(report)
        if report.lacking:
            notice(f"No worker can play this. {waits_for_text(report.lacking)}")


def watch(
    tournament: TournamentArgument,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Follow a tournament to its end, and print the standings. Ctrl-C prints them as they are.

    A local hall plays the games meanwhile.
    """
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        follower = Follower(client, fetch_report(client, tournament).tournament.id, data)
        try:
            report = follower.follow()
        except KeyboardInterrupt:
            print_report(follower.report(), as_json=as_json)
            raise
        print_report(report, as_json=as_json)


def audit(
    tournament: TournamentArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List who did what to a tournament, oldest first. For organizers."""
    if not tournament:
        raise InputError("name a tournament. `turnhall user audit` lists what was done elsewhere.")
    with open_hall(server, data) as client:
        print_audit(client, tournament, as_json=as_json)
