"""Renames and deletes users. Besides contests, `PLACES` lists all that holds a user's name.

A deletion is a rename to a name that means nothing, which also takes the user's bots out of play
and removes their files. Results refer to entrants by number, so nobody's standing or rating moves.
"""

import logging
import secrets
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import msgspec

from turnhall.contests.names import contest_of
from turnhall.errors import Unreachable
from turnhall_services.coordinator.accounts.in_contests import rewrite_contests
from turnhall_services.coordinator.accounts.rewriting import Rewriter
from turnhall_services.coordinator.results.evidence import Totals
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.tournaments import entries, lifecycle
from turnhall_services.coordinator.tournaments.audit import Audit
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import Taken, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    AuditEntry,
    NameChange,
    Role,
    Tournament,
    User,
    encode,
)
from turnhall_services.store.name_changes import NameTaken, UserChanged
from turnhall_services.store.periodic import PeriodicJob

log = logging.getLogger(__name__)


class _Renaming(NamedTuple):
    store: Store
    director: Director
    boards: Leaderboards
    change: NameChange
    rewriter: Rewriter


def _checks(renaming: _Renaming) -> None:
    """A running check would report under the old name, so it is queued again under the new."""
    renaming.store.leases.end_checks_of(renaming.change.old)


def _events(renaming: _Renaming) -> None:
    """Tournaments and friendly matches, with their entries, entrants and audit logs."""
    change, changes, own = renaming.change, renaming.store.name_changes, set()
    for event in changes.events_naming(change):
        if change.is_deletion and isinstance(event, Tournament) and not event.state.is_over:
            edit = partial(_take_out, renaming)
            renaming.director.wind_up(renaming.store.tournaments.change(event.id, edit))
        changes.rewrite_event(change, event.id, renaming.rewriter.event)
        if event.organizer in (change.old, change.new):
            own.add(event.id)
    changes.forget_requests(own)


def _take_out(renaming: _Renaming, tournament: Tournament) -> Audit:
    change = renaming.change
    if tournament.state.is_over or not renaming.store.name_changes.is_pending(change):
        return []
    own = [entry.name for entry in tournament.entries if entry.owner == change.old]
    is_theirs = tournament.organizer == change.old and not tournament.contest
    if tournament.experiment and (own or is_theirs):
        return lifecycle.cancel(renaming.store, tournament, change.by, "a user in it was deleted.")
    admin = Caller(change.by, Role.ADMIN)
    return [line for name in own for line in entries.withdraw(tournament, name, admin)]


def _audit_log(renaming: _Renaming) -> None:
    renaming.store.name_changes.rewrite_log(renaming.change, renaming.rewriter.line_about_accounts)


def _leaderboards(renaming: _Renaming) -> None:
    """After the events, which they are made from. Totals keep their order, and so ratings do."""
    change, changes = renaming.change, renaming.store.name_changes

    def renamed(stored: bytes) -> bytes:
        totals = msgspec.msgpack.decode(stored, type=Totals)
        totals.versions = [change.version(version) for version in totals.versions]
        return encode(totals)

    rulesets = [ruleset.id for ruleset in renaming.store.leaderboards.rulesets()]
    for ruleset_id in rulesets:
        changes.rewrite_totals(change, ruleset_id, renamed)
    changes.new_edition()
    for ruleset_id in rulesets:
        if changes.is_in_view(change, f"leaderboard:{ruleset_id}"):
            renaming.boards.refresh(ruleset_id)


def _files(renaming: _Renaming) -> None:
    if renaming.change.is_deletion:
        renaming.store.files.remove_logs(set(renaming.change.log_folders))
        renaming.store.storage.collect_unused(renaming.change.files)


# In order. The account, its bots and its quota have moved already, in `NameChanges.begin`.
# A place may be visited twice, and by two coordinators at once.
PLACES: tuple[Callable[[_Renaming], None], ...] = (
    _checks,
    _events,
    _audit_log,
    _leaderboards,
    _files,
)


class Renamer:
    def __init__(self, store: Store, director: Director, boards: Leaderboards) -> None:
        self._store = store
        self._director = director
        self._boards = boards
        self.job = PeriodicJob(
            store, "renamer", self.finish_all, period_s=store.timings.archive_s, is_vital=False
        )

    def rename(self, user: User, new: str, by: str) -> None:
        for version in self._store.bots.owned_by(user.name):
            if version.remote and self._store.remote.is_wanted(version.reference):
                raise WrongState(
                    f"{version.reference} is connected, or a game waits for it. "
                    "Try again once it has stopped."
                )
        by = new if by == user.name else by
        change = NameChange(secrets.token_hex(8), user.name, new, by)
        self._carry_out(user, change, "rename user", f"{new} (was {user.name})")

    def delete(self, user: User, by: str) -> str:
        """Return the name that stands for the user from now on."""
        new = f"deleted-{secrets.token_hex(4)}"
        change = NameChange(secrets.token_hex(8), user.name, new, by, is_deletion=True)
        self._carry_out(user, change, "delete user", new)
        return new

    def _carry_out(self, user: User, change: NameChange, action: str, detail: str) -> None:
        line = AuditEntry(self._store.now_ms(), change.by, action, detail)
        try:
            change = self._store.name_changes.begin(user, change, line)
        except NameTaken:
            raise Taken(f"there already is a user {change.new}.") from None
        except UserChanged:
            raise WrongState(f"{user.name} is being renamed or deleted. Look again soon.") from None
        log.info("%s by %s: %s", action, change.by, detail)
        try:
            self.finish(change)
        except Unreachable as error:
            raise Unreachable(f"{error} The change has begun, and will finish by itself.") from None

    def finish(self, change: NameChange) -> None:
        names = {user.name for user in self._store.accounts.all()} | self._store.bots.owners()
        renaming = _Renaming(
            self._store, self._director, self._boards, change, Rewriter(change, names)
        )
        if self._store.name_changes.is_pending(change) and not contest_of(change.old):
            for for_team in rewrite_contests(self._store, change):
                self.finish(for_team)
        for place in PLACES:
            if self._store.name_changes.is_pending(change):
                place(renaming)
        self._store.name_changes.finish(change)

    def finish_all(self) -> None:
        """Those that a crash or an outage cut short."""
        for change in self._store.name_changes.pending():
            self.finish(change)
