"""What a user's rename or deletion does to their contests."""

from collections.abc import Iterator
from functools import partial

from turnhall.contests.names import owner_name
from turnhall.files.user_names import as_read
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest, NameChange, Team, Version


def rewrite_contests(store: Store, change: NameChange) -> Iterator[NameChange]:
    """Yield the changes that it begins for teams, which the caller then finishes."""
    for contest in filter(None, map(store.contests.get, store.contests.names())):
        _rewrite_uploaders(store, contest, change)
        team = contest.team_of(change.old)
        for_team = _change_of_team(contest, team, change) if team and change.is_deletion else None
        if for_team:
            for_team = store.name_changes.begin_for_team(for_team)
        if team or change.old in (contest.organizer, *contest.assistants):
            store.contests.change(contest.name, partial(_rewrite, change, for_team))
        if for_team:
            yield for_team


def _change_of_team(contest: Contest, team: Team, change: NameChange) -> NameChange | None:
    """A team of one goes with its member. Another keeps its bot, but not that member's name."""
    is_alone = len(team.members) == 1
    if not (is_alone or as_read(team.name) == as_read(change.old)):
        return None
    handle = change.new if is_alone else change.new.replace("deleted", "team")
    old, new = contest.owner_of(team), owner_name(contest.name, handle)
    return NameChange(f"{change.id} {contest.name}", old, new, change.by, is_deletion=is_alone)


def _rewrite(change: NameChange, for_team: NameChange | None, contest: Contest) -> None:
    def renamed(names: list[str]) -> list[str]:
        others = [name for name in names if name != change.old]
        return [*others, change.new] if others != names and not change.is_deletion else others

    if team := contest.team_of(change.old):
        team.members = renamed(team.members)
        if for_team:
            team.name = team.handle = for_team.new.rpartition(":")[2]
    contest.assistants = sorted(renamed(contest.assistants))
    if contest.organizer == change.old:
        contest.organizer, contest.request_key = change.new, change.id


def _rewrite_uploaders(store: Store, contest: Contest, change: NameChange) -> None:
    """In every team's bot, since the user may have been moved from one team to another."""

    def rewritten(number: int, versions: list[Version]) -> Version:
        return change.version(versions[number - 1])

    for versions in store.bots.versions_of([contest.bot_of(team) for team in contest.teams]):
        for version in versions:
            if version.uploader == change.old:
                store.bots.put(version.owner, version.bot, partial(rewritten, version.number))
