"""`turnhall run`: a tournament file, from start to standings."""

from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    RuleOptions,
    ServerOption,
    TomlFileArgument,
    WorkersOption,
)
from turnhall.cli.common.preloading import preload
from turnhall.cli.common.tournaments.out_folder import OutFolder
from turnhall.cli.common.tournaments.packing import pack_bots
from turnhall.games.rulesets import parse_rule_options
from turnhall.tournaments.file import read_tournament_file


def run(
    file: TomlFileArgument,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write standings.csv, games.csv and sheets/ here."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the file, and print the schedule and its size.")
    ] = False,
    rule: RuleOptions = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a tournament to its end, and print the standings.

    An unfinished run of the same file with the same bots is resumed. Ctrl-C pauses a local run.
    """
    tournament = read_tournament_file(file, parse_rule_options(rule))
    bundles = pack_bots(tournament)
    folder = OutFolder(out) if out else None
    if folder:
        folder.check()
    if dry_run:
        from turnhall.cli.run.dry_run import print_schedule

        print_schedule(tournament, as_json=as_json)
        return
    if len(tournament.bots) < tournament.settings.plan.seats and not (
        tournament.settings.due_ms or tournament.settings.plan.is_ladder
    ):
        raise tournament.document.error(
            "entry",
            "run would start before anyone could enter. "
            'Add a "deadline", or use `turnhall tournament create`.',
        )
    preload("turnhall.cli.run.running")
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        from turnhall.cli.run.running import run_to_end

        run_to_end(client, tournament, bundles, data, folder, as_json)
