"""The end of a contest: `final`, `marks`, `sources` and `publish`."""

import os
import tempfile
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import (
    DataOption,
    JsonFlag,
    NoSandboxFlag,
    ReplaysOption,
    ServerOption,
    WorkersOption,
    clean_argument,
)
from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.tournaments.following import WORKER_TIMEOUT_S, Follower
from turnhall.cli.common.tournaments.out_folder import Format, OutFolder
from turnhall.cli.common.tournaments.progress import progress
from turnhall.cli.common.views.standings import print_report
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.contest.views import ContestArgument, fetch_contest
from turnhall.client import HallClient
from turnhall.client.calls import list_workers
from turnhall.client.rosters import marks_table
from turnhall.client.sources import fetch_sources
from turnhall.errors import CheckFailed, InputError, Unreachable
from turnhall.v1 import contests_pb2 as pb
from turnhall.v1 import tournaments_pb2

_POLL_S = 0.5


def final(
    contest: ContestArgument,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Close entry for all, start the final, and follow it to its end.

    Ctrl-C leaves it playing, and the same command follows it again.
    """
    request = pb.ChangeContestRequest(contest=clean_argument(contest), start_final=True)
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        called = client.contests.ChangeContest(request).contest
        while called.final_due:
            time.sleep(_POLL_S)
            called = fetch_contest(client, contest)
        if absent := [team.name for team in called.teams if not team.submissions]:
            notice(f"With no bot, so not in the final: {', '.join(absent)}.")
        report = Follower(client, called.final, data).follow()
    print_report(report, as_json=as_json)
    if report.tournament.state == tournaments_pb2.TOURNAMENT_STATE_CANCELLED:
        raise CheckFailed(f"{report.tournament.settings.name} was cancelled before its end.")


def marks(
    contest: ContestArgument,
    out: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write them as a table that Excel opens.")
    ] = None,
    workers: WorkersOption = None,
    no_sandbox: NoSandboxFlag = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Wait for the games against the baselines, and give each person's share of the points.

    A student gets only their own. `rank` is the team's place once the final is finished.
    """
    if out and (out.is_dir() or not os.access(out.absolute().parent, os.W_OK)):
        raise InputError(f"--out {out} can't be written. Name a file in a folder that is there.")
    with open_hall(server, data, plays=True, workers=workers, no_sandbox=no_sandbox) as client:
        found = _awaited_marks(client, clean_argument(contest))
    if out:
        out.write_bytes(marks_table(found))
        notice(f"Wrote the marks of {len(found.marks):,} to {out}.")
    if as_json:
        rows = [
            {"name": row.name, "team": row.team, "bot": row.bot or None}
            | {"baselines": {name: row.baselines[name] for name in found.baselines}}
            | {"rank": row.rank or None, "tournament": row.tournament_id or None}
            for row in found.marks
        ]
        print_json({"marks": rows})
    elif not out:
        table = [["Name", "Team", *found.baselines, "Rank", ""]]
        for row in found.marks:
            shares = (f"{row.baselines[name]:.1%}" for name in found.baselines)
            table.append(
                [row.name, row.team, *shares, str(row.rank or ""), "no bot" * (not row.bot)]
            )
        print_table(table, (0, 1, len(table[0]) - 1))


def _awaited_marks(client: HallClient, contest: str) -> pb.GetMarksResponse:
    worker_seen_at = time.monotonic()
    with progress() as show:
        while (
            found := client.contests.GetMarks(pb.GetMarksRequest(contest=contest))
        ).pending_teams:
            done = found.team_count - found.pending_teams
            show(f"Marks: {done:,} of {counted(found.team_count, 'team')}", done, found.team_count)
            if list_workers(client):
                worker_seen_at = time.monotonic()
            elif time.monotonic() - worker_seen_at > WORKER_TIMEOUT_S:
                raise Unreachable("the hall has no worker to play the games for the marks.")
            time.sleep(_POLL_S)
    return found


def sources(
    contest: ContestArgument,
    out: Annotated[Path, Option("--out", metavar="DIR", help="A new or empty folder.")],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fetch each team's bot into a folder of the team's name, for a similarity checker."""
    if os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"--out {out} is not an empty folder, and is left alone. Name another.")
    with open_hall(server, data) as client:
        found = fetch_contest(client, contest)
        out.mkdir(parents=True, exist_ok=True)
        # So that a failure leaves the folder empty, and the same command can be given again.
        with tempfile.TemporaryDirectory(dir=out) as scratch:
            fetched = fetch_sources(client, found, Path(scratch))
            folders = {team: path.rename(out / path.name) for team, path in fetched.items()}
    if absent := [team.name for team in found.teams if team.name not in folders]:
        notice(f"With no sources that can play: {', '.join(absent)}.")
    if as_json:
        bots = {team.name: team.bot for team in found.teams}
        listed = [{"team": t, "bot": bots[t], "path": str(path)} for t, path in folders.items()]
        print_json({"out": str(out), "sources": listed})
    else:
        say(f"Saved {counted(len(folders), 'bot')} in {out}.")


def publish(
    contest: ContestArgument,
    out: Annotated[
        Path, Option("--out", metavar="DIR", help="Where to write index.html and html/.")
    ],
    replays: ReplaysOption = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a static site: the contest's page, and its final's standings, brackets and replays.

    Before the final, it shows the practice ladder instead.
    """
    # The site's libraries are heavy, and no other command here needs them.
    from turnhall_services.web.pages.contests.publishing import published_parts
    from turnhall_services.web.pages.publishing.writer import write_site

    with open_hall(server, data) as client:
        found = fetch_contest(client, contest)
        tournaments, front = published_parts(client, found)
        with OutFolder(out, [Format.HTML]).replacing(found.settings.name) as folder:
            written = write_site(client, tournaments, folder, front, replays)
    for text in (text for each in written for text in each.notices()):
        notice(text)
    if as_json:
        games = sum(each.games for each in written)
        print_json({"name": found.settings.name, "out": str(out), "games": games})
    else:
        say(f"Wrote {out / 'index.html'}. It opens with no server.")
