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
        begun = {
            team.handle: store.name_changes.begin_for_team(for_team)
            for team, for_team in _changes_of_teams(store, contest, change)
        }
        is_named = change.old in (contest.organizer, *contest.assistants)
        if begun or is_named or contest.team_of(change.old):
            store.contests.change(contest.name, partial(_rewrite, change, begun))
        yield from begun.values()


def _changes_of_teams(
    store: Store, contest: Contest, change: NameChange
) -> Iterator[tuple[Team, NameChange]]:
    """A team that was only the deleted user's goes too. Another keeps its bot, but not the name."""
    for place, team in enumerate(contest.teams if change.is_deletion else ()):
        is_member = change.old in team.members
        is_theirs = team.members == [change.old] or _was_left_by(store, contest, team, change)
        is_namesake = as_read(team.name) == as_read(change.old) and (is_member or not team.members)
        if is_theirs or is_namesake:
            suffix = "" if is_member else f"-{place}"
            handle = (change.new if is_theirs else change.new.replace("deleted", "team")) + suffix
            old, new = contest.owner_of(team), owner_name(contest.name, handle)
            id_ = f"{change.id} {contest.name}{suffix}"
            yield team, NameChange(id_, old, new, change.by, is_deletion=is_theirs)


def _was_left_by(store: Store, contest: Contest, team: Team, change: NameChange) -> bool:
    """Whether a roster moved them out, and only their uploads, rewritten by now, stayed behind."""
    if team.members or team.handle.startswith(change.new):
        return False
    return {each.uploader for each in store.bots.versions(contest.bot_of(team))} == {change.new}


def _rewrite(change: NameChange, begun: dict[str, NameChange], contest: Contest) -> None:
    def renamed(names: list[str]) -> list[str]:
        others = [name for name in names if name != change.old]
        return [*others, change.new] if others != names and not change.is_deletion else others

    for team in contest.teams:
        team.members = renamed(team.members)
        if team.handle in begun:
            team.name = team.handle = begun[team.handle].new.rpartition(":")[2]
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
