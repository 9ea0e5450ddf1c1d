"""Finds a contest, and says who may see it."""

from turnhall.contests.names import contest_of
from turnhall.contests.settings import ROSTER
from turnhall.files.names import composed
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest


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
