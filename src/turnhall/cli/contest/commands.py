"""The `turnhall contest` commands that are one call to the hall."""

from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_text
from turnhall.cli.contest.views import ContestArgument, brief_json, fetch_contest, print_contest
from turnhall.client.hall import pages
from turnhall.client.labels import contest_state
from turnhall.client.protos import timestamp
from turnhall.contests.settings import ROSTER
from turnhall.files.document import Document
from turnhall.tournaments.file import read_time_ms
from turnhall.v1 import contests_pb2 as pb


def list_contests(
    server: ServerOption = None, data: DataOption = None, as_json: JsonFlag = False
) -> None:
    """List contests, newest first."""
    with open_hall(server, data) as client:
        replies = pages(client.contests.ListContests, pb.ListContestsRequest())
        contests = [contest for reply in replies for contest in reply.contests]
    if as_json:
        print_json({"contests": [brief_json(contest) for contest in contests]})
    elif not contests:
        say("There are no contests. An organizer makes one with `turnhall contest create`.")
    else:
        table = [["Name", "Game", "State", "Teams", "Deadline"]]
        for each in contests:
            facts = [contest_state(each), str(each.team_count), time_text(each.settings.deadline)]
            table.append([each.settings.name, each.settings.final.ruleset.name, *facts])
        print_table(table, (0, 1, 2, 4))


def show(
    contest: ContestArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a contest's dates and announcements, your own team, and the table of teams."""
    with open_hall(server, data) as client:
        print_contest(fetch_contest(client, contest), as_json=as_json)


def join(
    contest: ContestArgument,
    code: Annotated[
        str, Option("--code", metavar="CODE", help="The contest's code, or a team's.")
    ] = "",
    team: Annotated[
        str, Option("--team", metavar="NAME", help="The name of a new team. Default: your name.")
    ] = "",
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Start a team. With a team's code, join that team."""
    request = pb.JoinContestRequest(
        contest=clean_argument(contest), code=clean_argument(code), team=clean_argument(team)
    )
    with open_hall(server, data) as client:
        joined = client.contests.JoinContest(request).contest
    own = joined.own.team
    headline = f"You are in the team {own.name} of {joined.settings.name}."
    if joined.settings.join != ROSTER and len(own.members) < joined.settings.team_size:
        headline += f" A new member joins it with the code {own.code}."
    print_contest(joined, as_json=as_json, headline=headline)


def announce(
    contest: ContestArgument,
    text: Annotated[str, Argument(metavar="TEXT", help="Markdown.")],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Put a message on a contest's page."""
    request = pb.ChangeContestRequest(
        contest=clean_argument(contest), announce=clean_argument(text.replace("\r\n", "\n"))
    )
    with open_hall(server, data) as client:
        changed = client.contests.ChangeContest(request).contest
    print_contest(changed, as_json=as_json, headline=f"Announced in {changed.settings.name}.")


def extend(
    contest: ContestArgument,
    team: Annotated[str, Argument(metavar="TEAM", help="Its name, or a member's.")],
    until: Annotated[
        str,
        Option(
            "--until",
            metavar="TIME",
            help="Such as 2031-02-23T18:00+02:00. With no offset it is local time, and a date "
            "alone means the end of that day.",
        ),
    ],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Give one team a later deadline."""
    time = timestamp(read_time_ms(Document({"until": until}, "", "--until", None), "until"))
    assert time is not None
    request = pb.ChangeContestRequest(
        contest=clean_argument(contest), extend=pb.Extension(team=clean_argument(team), until=time)
    )
    with open_hall(server, data) as client:
        before = fetch_contest(client, request.contest)
        changed = client.contests.ChangeContest(request).contest
    if before.state == pb.CONTEST_STATE_CLOSED and before.settings.baselines:
        notice("Everyone's marks are played once this extension has ended, on new deals.")
    print_contest(changed, as_json=as_json, headline=f"{team} may upload until {time_text(time)}.")


def freeze(
    contest: ContestArgument,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Move the deadline to now. Teams keep their extensions."""
    request = pb.ChangeContestRequest(contest=clean_argument(contest), freeze=True)
    with open_hall(server, data) as client:
        frozen = client.contests.ChangeContest(request).contest
    headline = f"The deadline of {frozen.settings.name} was {time_text(frozen.settings.deadline)}."
    if frozen.closes != frozen.settings.deadline:
        headline += f" The last extension ends at {time_text(frozen.closes)}."
    print_contest(frozen, as_json=as_json, headline=headline)
