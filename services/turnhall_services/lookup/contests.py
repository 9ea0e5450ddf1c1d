"""Finds a contest, and says who may see it and whose code admits to it."""

import hmac

from turnhall.contests.names import contest_of
from turnhall.contests.settings import CODE, ROSTER
from turnhall.files.names import composed
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest, Team


def takes_part(caller: Caller, contest: str) -> bool:
    return caller.manages(contest) or any(contest_of(team) == contest for team in caller.teams)


def is_contest_visible(contest: Contest, caller: Caller) -> bool:
    if not contest.is_ready:
        return caller.manages(contest.name)
    return not contest.entrants_only or takes_part(caller, contest.name)


def is_joinable(contest: Contest) -> bool:
    return contest.is_ready and contest.join != ROSTER


def find_contest(store: Store, name: str, caller: Caller, *, to_join: bool = False) -> Contest:
    """Someone who may not see a contest for entrants may still find it `to_join`."""
    contest = store.contests.get(composed(name.strip()))
    if contest and (is_contest_visible(contest, caller) or (to_join and is_joinable(contest))):
        return contest
    raise NotFound("contest", name, " `turnhall contest list` shows them.")


def managed_contest(store: Store, name: str, caller: Caller) -> Contest:
    contest = find_contest(store, name, caller)
    if not caller.manages(contest.name):
        raise NotAllowed(f"only the organizers and its assistants manage {contest.name}.")
    return contest


def is_code(given: str, code: str) -> bool:
    def plain(text: str) -> bytes:
        return "".join(filter(str.isalnum, composed(text).casefold())).encode() or text.encode()

    return bool(code) and hmac.compare_digest(plain(given), plain(code))


def admits(contest: Contest, code: str, now_ms: int) -> bool:
    """Whether someone with this code, or none, could join now."""
    if not is_joinable(contest):
        return False
    if team := team_with_code(contest, code):
        return now_ms <= contest.deadline_of(team) and len(team.members) < contest.team_size
    return now_ms <= contest.deadline_ms and (contest.join != CODE or is_code(code, contest.code))


def team_with_code(contest: Contest, code: str) -> Team | None:
    return next((team for team in contest.teams if code and is_code(code, team.code)), None)
