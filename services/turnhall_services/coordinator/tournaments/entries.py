"""Who is in a tournament. Each function edits its document, and returns what to audit."""

from itertools import chain, count

from turnhall.bots.params import with_settings
from turnhall.errors import InputError, suggestion
from turnhall.files.names import clean_name, printable
from turnhall.runtime.limits import limit
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.lookup.posing import poses_as_house, poses_as_other_user
from turnhall_services.lookup.versions import find_player, find_version
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, Taken, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    HOUSE,
    Entrant,
    Entry,
    EventState,
    Tournament,
    Version,
)


def check_entry_count(entries: int) -> None:
    if entries > limit("tournament_bots"):
        raise OverLimit(f"a tournament takes at most {limit('tournament_bots'):,} bots.")


def new_entry(
    store: Store, tournament: Tournament, wanted: pb.Entry, caller: Caller
) -> tuple[Entry, Version]:
    """An entry under a name that no other has, and the version that it would play now."""
    if wanted.HasField("clock") and not tournament.experiment:
        raise InputError("a bot has a clock of its own only in an experiment.")
    bot = find_player(store, wanted.bot, caller)
    version = bot.to_play_in(tournament, store.now_ms())
    taken = {entry.name for entry in tournament.entries}
    taken.update(entrant.name for entrant in tournament.entrants)
    if wanted.name:
        name = clean_name(wanted.name, "a bot's name")
        if name in taken:
            raise Taken(f'two bots are called "{name}". Give one another name.')
        if not (caller.manages(tournament.contest) or tournament.experiment):
            _refuse_posing(store, name, version)
    else:
        is_own_twin = any(entry.bot == version.bot for entry in tournament.entries)
        longer = f"{version.name}@{version.number}" if is_own_twin and bot.pinned else version.bot
        is_posing = version.owner != HOUSE and _poses(store, version.name, version.owner)
        choices: tuple[str, ...] = (version.bot,) if is_posing else (version.name, longer)
        if bot.settings:
            most = limit("name_characters")
            choices = tuple(printable(with_settings(each, bot.settings))[:most] for each in choices)
        numbered = (f"{choices[0]} ({number})" for number in count(2))
        name = next(each for each in chain(choices, numbered) if each not in taken)
    pinned = version.number if bot.pinned else 0
    return Entry(name, version.owner, version.bot, pinned, bot.settings), version


def _poses(store: Store, name: str, owner: str) -> bool:
    return poses_as_house(name) or poses_as_other_user(store, name, owner)


def _refuse_posing(store: Store, name: str, version: Version) -> None:
    owners = store.bots.owners_of(name)
    if _poses(store, name, version.owner) or (owners and version.owner not in owners):
        raise Taken(f'"{name}" is the name of another user or of their bot. Choose another.')


def publish_entries(store: Store, tournament: Tournament, user: str) -> None:
    """A file that plays in a public tournament is no longer private."""
    for entry in tournament.entries if not tournament.entrants_only else ():
        if entry.pinned and (version := find_version(store, entry.reference)).private:
            store.bots.change(version, private=False)
            store.audit.add(user, "publish version", version.reference)


def enter(store: Store, tournament: Tournament, wanted: pb.Entry, caller: Caller) -> Audit:
    _refuse_authors_of_contest(tournament, caller)
    bot = find_player(store, wanted.bot, caller)
    newest, pinned = bot.versions[-1], bot.pinned.number if bot.pinned else 0
    is_manager = caller.manages(tournament.contest)
    if not is_manager:
        if not tournament.open_entry:
            raise NotAllowed(f"entry to {tournament.name} is by its organizer's list.")
        if newest.owner != caller.name or (bot.pinned and bot.pinned.unchecked):
            raise NotAllowed("an author enters only their own bots, once they pass their check.")
    for entry in tournament.entries:
        is_same = (entry.bot, entry.pinned, entry.settings) == (newest.bot, pinned, bot.settings)
        if is_same and wanted.name in ("", entry.name):
            return []
    is_started = tournament.state is not EventState.CREATED
    is_over = tournament.state.is_over or tournament.was_finished
    if is_over or (is_started and not tournament.plan.is_ladder):
        raise WrongState(f"{tournament.name} has started, so entry is closed.")
    if tournament.closed_ms and not is_started:
        raise WrongState(f"entry to {tournament.name} is closed, and it is about to start.")
    if any(
        e.disqualified and e.version and e.version.bot == newest.bot
        for e in tournament.entrants
        if not e.superseded
    ):
        raise NotAllowed(f"{newest.bot} is disqualified from {tournament.name}.")
    if not is_manager:
        _check_authors_limits(tournament, caller, store.now_ms())
    check_entry_count(len(tournament.entries) + 1)
    entry, version = new_entry(store, tournament, wanted, caller)
    tournament.entries.append(entry)
    if is_started:
        tournament.entrants.append(Entrant(entry.name, version))
    return audited(caller.name, "enter", entry.reference)


def _refuse_authors_of_contest(tournament: Tournament, caller: Caller) -> None:
    if tournament.contest and not caller.manages(tournament.contest):
        raise NotAllowed(
            f"{tournament.name} is part of the contest {tournament.contest}, which enters each "
            "team's bot. Only its organizers enter or withdraw one."
        )


def _check_authors_limits(tournament: Tournament, caller: Caller, now_ms: int) -> None:
    if 0 < tournament.deadline_ms <= now_ms:
        raise WrongState(f"the deadline of {tournament.name} has passed.")
    own = sum(entry.owner == caller.name for entry in tournament.entries)
    if 0 < tournament.entries_per_author <= own:
        raise OverLimit(
            f"{tournament.name} takes {tournament.entries_per_author} from each author. "
            "Withdraw a bot first."
        )


def withdraw(tournament: Tournament, bot: str, caller: Caller) -> Audit:
    _refuse_authors_of_contest(tournament, caller)
    if tournament.state.is_over:
        raise WrongState(f"{tournament.name} is over.")
    playing = {e.name: e for e in tournament.entrants if not e.superseded}
    found = [entry for entry in tournament.entries if entry.name == bot] or [
        entry
        for entry in tournament.entries
        if bot in (entry.bot, entry.reference, entry.player)
        or bot == _playing_reference(playing.get(entry.name))
    ]
    if len(found) > 1:
        names = " or ".join(f'"{entry.name}"' for entry in found)
        raise InputError(f"{bot} is entered more than once. Say which: {names}.")
    if not found:
        if any(e.withdrawn and bot in (e.name, _playing_reference(e)) for e in playing.values()):
            return []
        names_there = [entry.name for entry in tournament.entries]
        raise NotFound(f"bot in {tournament.name} called", bot, suggestion(bot[:64], names_there))
    [entry] = found
    if not caller.manages(tournament.contest) and entry.owner != caller.name:
        raise NotAllowed("an author withdraws only their own bots.")
    tournament.entries.remove(entry)
    if entry.name in playing:
        playing[entry.name].withdrawn = True
    return audited(caller.name, "withdraw", entry.name)


def _playing_reference(entrant: Entrant | None) -> str | None:
    return entrant.version.reference if entrant and entrant.version else None


def take_new_versions(store: Store, ladder: Tournament) -> Audit:
    """Each entry without a fixed version moves on to its last that came in time and passed."""
    playing = {entrant.name: entrant for entrant in ladder.entrants if not entrant.superseded}
    audit = []
    for entry in ladder.entries:
        old = playing[entry.name]
        try:
            version = find_player(store, entry.player).to_play_in(ladder, store.now_ms())
        except InputError:
            continue
        if old.version and version.number > old.version.number and not old.disqualified:
            old.superseded, old.name = True, f"{entry.name}@{old.version.number}"
            ladder.entrants.append(Entrant(entry.name, version))
            audit += audited("", "new version", version.reference)
    return audit
