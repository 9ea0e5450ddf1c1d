"""What `turnhall run` does once it has a hall."""

import time
from pathlib import Path

from turnhall.cli.common.output import notice
from turnhall.cli.common.tournaments import steps
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.out_folder import OutFolder
from turnhall.cli.common.tournaments.packing import Bundles
from turnhall.cli.common.views.standings import print_report
from turnhall.client import HallClient
from turnhall.errors import CheckFailed, InputError, Unreachable
from turnhall.tournaments.file import TournamentFile
from turnhall.v1 import tournaments_pb2 as pb

_HEARTBEAT_S = 1.0
_MAX_HEARTBEATS = 5


def run_to_end(
    client: HallClient,
    file: TournamentFile,
    bundles: Bundles,
    data: Path | None,
    out: OutFolder | None,
    as_json: bool,
) -> None:
    tournament = steps.create(client, file, bundles, start=not file.settings.due_ms, resume=True)
    follower = Follower(client, tournament.id, data)
    try:
        if file.settings.plan.is_ladder:
            notice(
                f"A ladder runs until `turnhall tournament finish {tournament.id}`. "
                "Ctrl-C stops it for now, and shows the standings."
            )
        report = follower.follow()
    except KeyboardInterrupt:
        _leave(client, tournament, is_ladder=file.settings.plan.is_ladder)
        if not file.settings.plan.is_ladder:
            raise
        report = _settled_report(follower)
    # Standings come first in case the disk is full; files are written even if the pipe closes.
    try:
        print_report(report, as_json=as_json)
    finally:
        if out:
            _export(client, report, out)
    if (
        report.tournament.state == pb.TOURNAMENT_STATE_CANCELLED
        and not file.settings.plan.is_ladder
    ):
        raise CheckFailed(f"{steps.titled(tournament)} was cancelled before its end.")


def _leave(client: HallClient, tournament: pb.Tournament, *, is_ladder: bool) -> None:
    if not (is_ladder or steps.is_local(client)):
        notice(
            f"{steps.titled(tournament)} goes on at the server. The same command follows it "
            f"again, and `turnhall tournament cancel {tournament.id}` ends it."
        )
        return
    try:
        if steps.stop(client, tournament.id, pb.CHANGE_PAUSE):
            notice(f"Paused {steps.titled(tournament)}. Run the same command to resume it.")
    except Unreachable as error:
        if is_ladder:
            raise
        notice(f"{steps.titled(tournament)} is not paused: {error} The same command resumes it.")


def _settled_report(follower: Follower) -> pb.GetTournamentResponse:
    """Workers learn of a pause at their next heartbeat, and until then games are still counted."""
    report = follower.report()
    for _ in range(_MAX_HEARTBEATS):
        time.sleep(_HEARTBEAT_S)
        earlier, report = report, follower.report()
        if earlier.tournament.games == report.tournament.games == report.standings.games:
            break
    return report


def _export(client: HallClient, report: pb.GetTournamentResponse, out: OutFolder) -> None:
    from turnhall.cli.common.tournaments.exports import export

    again = f"`turnhall tournament export {report.tournament.id}` writes the files again."
    try:
        export(client, report, out)
    except InputError as error:
        raise InputError(f"{error} {again}") from None
    except OSError as error:
        raise InputError(f"--out {out.path}: {error.strerror}. {again}") from None
