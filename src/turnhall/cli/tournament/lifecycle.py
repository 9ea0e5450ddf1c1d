"""`turnhall tournament create|start|pause|resume|cancel|archive`."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    RuleOptions,
    ServerOption,
    TomlFileArgument,
    TournamentArgument,
)
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.tournaments import steps
from turnhall.cli.common.tournaments.packing import pack_bots
from turnhall.cli.common.views.standings import heading, left_out_lines
from turnhall.cli.common.views.tournament_json import left_out_json, tournament_json
from turnhall.cli.common.views.waiting import AWAITS_CHECKS, deadline_text, hold_text, start_text
from turnhall.client import HallClient
from turnhall.client.calls import list_workers
from turnhall.games.rulesets import parse_rule_options
from turnhall.tournaments.file import read_tournament_file
from turnhall.v1 import tournaments_pb2 as pb


def create(
    file: TomlFileArgument,
    start: Annotated[bool, Option("--start", help="Start it at once.")] = False,
    rule: RuleOptions = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a tournament from its file. It waits for `start`, or for its time."""
    described = read_tournament_file(file, parse_rule_options(rule))
    bundles = pack_bots(described)
    with open_hall(server, data) as client:
        _show(client, steps.create(client, described, bundles, start=start), as_json)


def _change_command(step: "pb.Change.ValueType", help_text: str) -> Callable[..., None]:
    def command(
        tournament: TournamentArgument,
        server: ServerOption = None,
        data: DataOption = None,
        as_json: JsonFlag = False,
    ) -> None:
        with open_hall(server, data) as client:
            _show(client, steps.change(client, tournament, step), as_json)

    command.__doc__ = help_text
    return command


start = _change_command(
    pb.CHANGE_START,
    "Close entry, and start the games once the versions submitted are checked. "
    "Later, start the stage that waits for an organizer.",
)
pause = _change_command(pb.CHANGE_PAUSE, "Stop the games. Those in play keep their moves.")
resume = _change_command(pb.CHANGE_RESUME, "Go on with a paused tournament.")
cancel = _change_command(pb.CHANGE_CANCEL, "Call a tournament off for good. Counted games stay.")
archive = _change_command(
    pb.CHANGE_ARCHIVE,
    "Move an ended tournament's games, or a ladder's so far, to files. All stays readable.",
)


def _show(client: HallClient, tournament: pb.Tournament, as_json: bool) -> None:
    left_out = steps.fetch_report(client, tournament.id).left_out
    if as_json:
        print_json(tournament_json(tournament) | {"left_out": left_out_json(left_out)})
    else:
        say(heading(tournament) + ("; archived" if tournament.archived else ""))
        for line in left_out_lines(left_out):
            say(line)
    if tournament.awaits_checks:
        notice(AWAITS_CHECKS)
        say_if_nothing_plays(client, tournament)
    elif tournament.state == pb.TOURNAMENT_STATE_CREATED:
        _say_how_it_starts(tournament)
    elif tournament.held_stage:
        notice(hold_text(tournament))
    elif tournament.state == pb.TOURNAMENT_STATE_RUNNING:
        say_if_nothing_plays(client, tournament)


def _say_how_it_starts(tournament: pb.Tournament) -> None:
    settings = tournament.settings
    if settings.open_entry:
        notice(f"Authors enter with `turnhall tournament enter {tournament.id} OWNER/NAME`.")
    if settings.HasField("deadline") and settings.HasField("starts"):
        notice(deadline_text(settings))
    notice(start_text(settings) or f"Start it with `turnhall tournament start {tournament.id}`.")


def say_if_nothing_plays(client: HallClient, tournament: pb.Tournament) -> None:
    if list_workers(client):
        return
    if steps.is_local(client):
        notice(
            "A local hall plays games only while `turnhall serve`, `turnhall run` or "
            f"`turnhall tournament watch {tournament.id}` is there."
        )
    else:
        notice("No worker is there to play the games. Start one with `turnhall worker`.")
