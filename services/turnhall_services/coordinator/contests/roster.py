"""Makes a roster's accounts and teams."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from turnhall.errors import InputError
from turnhall.files.user_names import as_read
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.coordinator.accounts.making import add_authors, new_name
from turnhall_services.coordinator.contests.team_bots import has_uploaded
from turnhall_services.coordinator.contests.teams import seat_roster
from turnhall_services.rpc.access import PEOPLE, Caller
from turnhall_services.rpc.errors import about
from turnhall_services.store import Store
from turnhall_services.store.documents import Contest

_MAX_ROWS = 10_000


def add_roster(
    store: Store, contest: Contest, rows: Sequence[pb.RosterRow], caller: Caller
) -> list[pb.RosterRow]:
    """Someone who has an account keeps it, and gets no token: an assistant could take it over."""
    if not 1 <= len(rows) <= _MAX_ROWS:
        raise InputError(f"a roster has 1 to {_MAX_ROWS:,} people.")
    seats, missing, seen = [], [], set()
    for index, row in enumerate(rows):
        with about(f"users.{index}"):
            user = store.accounts.get(row.name.strip())
            name = user.name if user and user.role in PEOPLE else new_name(row.name)
            if as_read(name) in seen:
                raise InputError(f'"{name}" is listed twice. Tell the two people apart.')
        seen.add(as_read(name))
        seats.append((name, row.team))
        if not user or user.role not in PEOPLE:
            missing.append(name)
    uploaded = partial(has_uploaded, store, contest)
    # Tried first, so that a bad row leaves no accounts behind.
    team_names = seat_roster(deepcopy(contest), seats, uploaded)
    made = {each.name: each for each in add_authors(store, missing, caller.name, contest.name)}

    def seat(stored: Contest) -> None:
        team_names[:] = seat_roster(stored, seats, uploaded)

    store.contests.change(contest.name, seat)
    store.audit.add(caller.name, "add roster", f"{contest.name}: {len(rows)} people")
    replies = []
    for (name, _), team in zip(seats, team_names, strict=True):
        token, link = (made[name].token, made[name].link) if name in made else ("", "")
        # An assistant gets no tokens: they would outlast this contest, and work in others.
        token = token if caller.is_staff else ""
        replies.append(pb.RosterRow(name=name, team=team, token=token, link=link))
    return replies
