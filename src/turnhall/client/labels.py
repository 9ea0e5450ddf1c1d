"""The protos' values as people read them, on the site and in a terminal."""

from turnhall.v1.accounts_pb2 import Role, User
from turnhall.v1.bots_pb2 import VERSION_STATE_DELETED, BotVersion, VersionState
from turnhall.v1.contests_pb2 import Contest, ContestState, Team
from turnhall.v1.tournaments_pb2 import Stage, Tournament, TournamentSettings, TournamentState
from turnhall.v1.work_pb2 import WaitingWork, Work, WorkClass


def tournament_state(tournament: Tournament) -> str:
    return TournamentState.Name(tournament.state).removeprefix("TOURNAMENT_STATE_").lower()


def tournament_status(tournament: Tournament) -> str:
    """A comparison's verdict says more than that it has finished."""
    return tournament.verdict.replace("_", " ") or tournament_state(tournament)


def tournament_format(tournament: Tournament) -> str:
    return ", then ".join(stage.format for stage in tournament.settings.stages)


def stage_pace_ms(settings: TournamentSettings, stage: Stage) -> int:
    return stage.pace_ms if stage.HasField("pace_ms") else settings.pace_ms


def version_state(version: BotVersion) -> str:
    if version.unchecked and version.state != VERSION_STATE_DELETED:
        return "unchecked"
    return VersionState.Name(version.state).removeprefix("VERSION_STATE_").lower()


def work_class(work: Work | WaitingWork) -> str:
    return WorkClass.Name(work.work_class).removeprefix("WORK_CLASS_").lower()


def contest_state(contest: Contest) -> str:
    return ContestState.Name(contest.state).removeprefix("CONTEST_STATE_").lower()


def team_state(team: Team) -> str:
    """That of its newest version, for those who may see that."""
    if team.HasField("newest"):
        return version_state(team.newest)
    return "passed" if team.bot else "nothing yet"


def role_name(user: User) -> str:
    return Role.Name(user.role).removeprefix("ROLE_").lower()
