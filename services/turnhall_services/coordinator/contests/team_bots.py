"""A team's one bot: which of its versions plays, and which may not be deleted."""

from typing import NamedTuple

from turnhall_services.rpc.errors import WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest, Team, Version, VersionState


class TeamBot(NamedTuple):
    team: Team
    versions: list[Version]
    """Oldest first. All came in time, since a late one is refused."""

    @property
    def playing(self) -> Version | None:
        passed = (each for each in reversed(self.versions) if each.state is VersionState.PASSED)
        return next(passed, None)

    @property
    def awaited(self) -> list[Version]:
        """Those that would play in its place, if they passed their checks."""
        later = self.versions[playing.number :] if (playing := self.playing) else self.versions
        return [version for version in later if version.state is VersionState.CHECKING]


def team_bots(store: Store, contest: Contest) -> list[TeamBot]:
    versions = store.bots.versions_of([contest.bot_of(team) for team in contest.teams])
    return list(map(TeamBot, contest.teams, versions))


def entered_bots(store: Store, contest: Contest) -> list[TeamBot]:
    """A team that a roster has emptied keeps its bot, which no longer plays."""
    return [bot for bot in team_bots(store, contest) if bot.team.members]


def has_uploaded(store: Store, contest: Contest, team: Team) -> bool:
    is_arriving = contest.owner_of(team) in store.bots.uploaders(store.now_ms())
    return is_arriving or bool(store.bots.versions(contest.bot_of(team)))


def has_any_upload(store: Store, contest: Contest) -> bool:
    """As `has_uploaded` for every team, in two round trips however many they are."""
    arriving = store.bots.uploaders(store.now_ms())
    bots = team_bots(store, contest)
    return any(bot.versions or contest.owner_of(bot.team) in arriving for bot in bots)


def refuse_deleting(store: Store, contest: Contest, wanted: list[Version]) -> None:
    """Deleting the version that counts would put an older one in its place, and change marks."""
    bot, numbers = wanted[0].bot, {version.number for version in wanted}
    versions = store.bots.versions(bot)
    used = versions[-1:] if any(each.bot == bot for each in contest.baselines) else []
    if team := next((each for each in contest.teams if contest.bot_of(each) == bot), None):
        own = TeamBot(team, versions)
        is_closed = store.now_ms() > contest.deadline_of(team)
        used = [each for each in (own.playing, *own.awaited * is_closed) if each]
    for version in used:
        if version.number in numbers:
            raise WrongState(
                f"version {version.number} counts in the contest {contest.name}, so it stays. "
                "Nothing was deleted."
            )
