"""Follows a comparison or a tuning to its end. Leaving pauses it, so that it can go on later."""

from collections.abc import Callable
from pathlib import Path

from turnhall.cli.common.output import notice
from turnhall.cli.common.tournaments import steps
from turnhall.cli.common.tournaments.following import Follower
from turnhall.cli.common.tournaments.packing import Bundles
from turnhall.client import HallClient
from turnhall.tournaments.file import TournamentFile
from turnhall.v1 import tournaments_pb2 as pb

Report = pb.GetTournamentResponse


def run_experiment(
    client: HallClient,
    file: TournamentFile,
    bundles: Bundles,
    data: Path | None,
    progress: Callable[[Report], str],
    show: Callable[[Report], None],
) -> Report:
    """`show` is given the last report, after Ctrl-C too."""
    tournament = steps.create(client, file, bundles, start=True, resume=True)
    follower = Follower(client, tournament.id, data)
    try:
        with steps.stopped_on_leaving(client, pb.CHANGE_PAUSE) as tournament_ids:
            tournament_ids.append(tournament.id)
            report = follower.follow(lambda _: progress(steps.fetch_report(client, tournament.id)))
    except KeyboardInterrupt:
        show(follower.report())
        notice(f"Paused {steps.titled(tournament)}. The same command goes on with it.")
        raise
    show(report)
    if report.tournament.error:
        notice(f"The hall stopped it: {report.tournament.error}")
    return report
