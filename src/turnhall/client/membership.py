"""The contests in which a user has a team."""

from contextlib import suppress

from turnhall.client import HallClient, Refused
from turnhall.contests.names import contest_of
from turnhall.v1 import accounts_pb2
from turnhall.v1 import contests_pb2 as pb


def contests_with_team(hall: HallClient, user: accounts_pb2.User) -> list[pb.Contest]:
    """`hall` calls as that user. A contest that is still being prepared is hidden from them."""
    found = []
    for team in user.teams:
        request = pb.GetContestRequest(contest=contest_of(team), without_teams=True)
        with suppress(Refused):
            found.append(hall.contests.GetContest(request).contest)
    return found


def contests_open_to(hall: HallClient, user: accounts_pb2.User) -> list[str]:
    """Where the user's team is expected to upload, by name."""
    return [
        contest.settings.name
        for contest in contests_with_team(hall, user)
        if contest.state == pb.CONTEST_STATE_OPEN or not contest.own.refusal
    ]
