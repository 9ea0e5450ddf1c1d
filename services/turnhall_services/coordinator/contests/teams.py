"""Who is in which team: by the roster, or by joining."""

import secrets
from collections.abc import Callable, Sequence
from itertools import count

from turnhall.contests.names import BASELINES, handle_of
from turnhall.contests.settings import CODE, ROSTER
from turnhall.errors import InputError, OptionError, suggestion
from turnhall.files.names import clean_name
from turnhall.files.user_names import as_read
from turnhall.runtime.limits import limit
from turnhall_services.lookup.contests import is_code, team_with_code
from turnhall_services.lookup.posing import refuse_house_name
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, Taken, WrongState, about
from turnhall_services.store.documents import Contest, Team

# Without the letters and digits that are taken for each other.
_CODE_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"

HasUploaded = Callable[[Team], bool]


def new_code() -> str:
    return "-".join("".join(secrets.choice(_CODE_ALPHABET) for _ in range(5)) for _ in range(2))


def _find(contest: Contest, name: str) -> Team | None:
    wanted = as_read(name)
    return next((team for team in contest.teams if as_read(team.name) == wanted), None)


def team_named(contest: Contest, name: str) -> Team:
    """By its own name, or else by a member's."""
    if team := _find(contest, name[:200]) or contest.team_of(name.strip()):
        return team
    names = [team.name for team in contest.teams]
    raise NotFound(f"team in {contest.name} called", name, suggestion(name[:64], names))


def _team_name(contest: Contest, name: str) -> str:
    name = clean_name(" ".join(name.split()), "a team's name")
    refuse_house_name(name)
    if not as_read(name):
        raise InputError("a team's name can't be empty.")
    if any(as_read(baseline.name) == as_read(name) for baseline in contest.baselines):
        raise Taken(f'"{name}" is the name of a baseline. Give the team another.')
    return name


def _new_team(contest: Contest, name: str) -> Team:
    name = _team_name(contest, name)
    # The ladder holds the baselines too.
    if len(contest.teams) >= (most := limit("tournament_bots") - len(contest.baselines)):
        raise OverLimit(f"{contest.name} takes at most {most:,} teams.")
    # Folders may ignore letter case.
    taken = {BASELINES, *(team.handle.casefold() for team in contest.teams)}
    handles = (handle_of(name) + f"-{number}" * (number > 1) for number in count(1))
    handle = next(each for each in handles if each.casefold() not in taken)
    contest.teams.append(team := Team(name=name, handle=handle, code=new_code()))
    return team


def _is_abandoned(team: Team, has_uploaded: HasUploaded) -> bool:
    """One with an extension stays, since everyone's marks go by when the last one ends."""
    return not (team.members or team.until_ms or has_uploaded(team))


def _move(contest: Contest, user: str, team: Team, has_uploaded: HasUploaded) -> None:
    old = contest.team_of(user)
    if old is not team:
        team.members.append(user)
        if old:
            old.members.remove(user)
            if _is_abandoned(old, has_uploaded):
                contest.teams.remove(old)


def check_teams(contest: Contest) -> None:
    """For settings that have changed."""
    baselines = {as_read(baseline.name) for baseline in contest.baselines}
    for team in contest.teams:
        if len(team.members) > contest.team_size:
            raise OptionError("team_size", f"the team {team.name} has {len(team.members)} members.")
        if as_read(team.name) in baselines:
            raise OptionError("baselines", f'a team is called "{team.name}". Rename the baseline.')


def _wanted_teams(contest: Contest, rows: Sequence[tuple[str, str]]) -> dict[str, str]:
    """By user. With no team named, one stays where they are, or else plays under their own name."""
    present = {member: team.name for team in contest.teams for member in team.members}
    taken, wanted = {as_read(team.name) for team in contest.teams}, {}
    for index, (user, name) in enumerate(rows):
        wanted[user] = name.strip() or present.get(user, user)
        if not (name.strip() or user in present) and as_read(user) in taken:
            with about(f"users.{index}"):
                raise Taken(f"there already is a team {user}. Say which team this person is in.")
    return wanted


def _rename_teams(contest: Contest, wanted: dict[str, str], has_uploaded: HasUploaded) -> None:
    """A team whose members all go to one new name keeps its bot, as when a typo is mended."""
    for team in contest.teams:
        names = {as_read(wanted.get(member, team.name)[:200]) for member in team.members}
        is_new_name = len(names) == 1 and not _find(contest, *names)
        if is_new_name and (team.until_ms or has_uploaded(team)):
            with about(f"users.{list(wanted).index(team.members[0])}"):
                team.name = _team_name(contest, wanted[team.members[0]])


def seat_roster(
    contest: Contest, rows: Sequence[tuple[str, str]], has_uploaded: HasUploaded
) -> list[str]:
    """Each row is a user and a team. Return each one's team, as that is spelled."""
    wanted = _wanted_teams(contest, rows)
    _rename_teams(contest, wanted, has_uploaded)
    teams = {as_read(team.name): team for team in contest.teams}
    seated = []
    for index, (user, name) in enumerate(wanted.items()):
        with about(f"users.{index}"):
            team = teams.get(as_read(name[:200]))
            # It is gone if an earlier row moved its last member.
            if team is None or _is_abandoned(team, has_uploaded):
                team = teams[as_read(name)] = _new_team(contest, name)
        _move(contest, user, team, has_uploaded)
        seated.append(team)
    # Only now, so that two people can change places.
    for index, team in reversed(list(enumerate(seated))):
        if len(team.members) > contest.team_size:
            with about(f"users.{index}"):
                raise InputError(
                    f"the team {team.name} would have {len(team.members)} members, and a team of "
                    f"{contest.name} has at most {contest.team_size}."
                )
    return [team.name for team in seated]


def join(
    contest: Contest, user: str, code: str, name: str, now_ms: int, has_uploaded: HasUploaded
) -> None:
    own, team = contest.team_of(user), team_with_code(contest, code)
    if own and (own is team or (not team and as_read(name) in ("", as_read(own.name)))):
        if code and not (team or is_code(code, contest.code)):
            raise _wrong_code(contest)
        return
    if contest.join == ROSTER:
        raise NotAllowed(f"the teams of {contest.name} come from its roster. Ask an organizer.")
    if now_ms > contest.deadline_of(team):
        raise WrongState(f"the deadline of {contest.name} has passed.")
    if own and has_uploaded(own):
        raise WrongState(f"your team, {own.name}, has uploaded. Only an organizer can move you.")
    if team and len(team.members) >= contest.team_size:
        raise OverLimit(f"the team {team.name} is full.")
    if team is None:
        if (code or contest.join == CODE) and not is_code(code, contest.code):
            raise _wrong_code(contest)
        if taken := _find(contest, (name.strip() or user)[:200]):
            raise Taken(
                f"there already is a team {taken.name}. To join it, ask a member for its code. "
                "To start another, give another name."
            )
        team = _new_team(contest, name.strip() or user)
    _move(contest, user, team, has_uploaded)


def _wrong_code(contest: Contest) -> NotAllowed:
    if contest.join == CODE:
        return NotAllowed(f"joining {contest.name} takes its code, or that of one of its teams.")
    return NotAllowed(f"no team of {contest.name} has that code. To start a team, give none.")
