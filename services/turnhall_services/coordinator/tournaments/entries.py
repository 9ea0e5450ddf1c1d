"""Who is in a tournament. Each function edits its document, and returns what to audit."""

from itertools import count

from turnhall.errors import InputError, suggestion
from turnhall.files.names import clean_name
from turnhall.runtime.limits import limit
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.lookup.versions import find_bot
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, OverLimit, Taken, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    AuditEntry,
    Entrant,
    Entry,
    EventState,
    Tournament,
    Version,
)

Audit = list[AuditEntry]


def audited(user: str, action: str, detail: str = "") -> Audit:
    """The store fills in the time."""
    return [AuditEntry(0, user, action, detail)]


def reference_of(entry: Entry) -> str:
    return f"{entry.bot}@{entry.pinned}" if entry.pinned else entry.bot


def version_of(store: Store, tournament: Tournament, entry: Entry) -> Version:
    return find_bot(store, reference_of(entry)).to_play(tournament.ruleset.game)


def new_entry(store: Store, tournament: Tournament, wanted: pb.Entry) -> tuple[Entry, Version]:
    """An entry under a name that no other has, and the version that it would play now."""
    bot = find_bot(store, wanted.bot)
    version = bot.to_play(tournament.ruleset.game)
    taken = {entry.name for entry in tournament.entries}
    taken.update(entrant.name for entrant in tournament.entrants)
    if wanted.name:
        name = clean_name(wanted.name, "a bot's name")
        if name in taken:
            raise Taken(f'two bots are called "{name}". Give one another name.')
    else:
        is_own_twin = any(entry.bot == version.bot for entry in tournament.entries)
        longer = f"{version.name}@{version.number}" if is_own_twin and bot.pinned else version.bot
        numbered = (f"{version.name} ({number})" for number in count(2))
        name = next((n for n in (version.name, longer) if n not in taken), "")
        name = name or next(n for n in numbered if n not in taken)
    return Entry(name, version.owner, version.bot, version.number if bot.pinned else 0), version


def enter(store: Store, tournament: Tournament, wanted: pb.Entry, caller: Caller) -> Audit:
    bot = find_bot(store, wanted.bot)
    newest, pinned = bot.versions[-1], bot.pinned.number if bot.pinned else 0
    if not caller.is_staff:
        if not tournament.open_entry:
            raise NotAllowed(f"entry to {tournament.name} is by its organizer's list.")
        if newest.owner != caller.name or (bot.pinned and bot.pinned.unchecked):
            raise NotAllowed("an author enters only their own bots, once they pass their check.")
    for entry in tournament.entries:
        if (entry.bot, entry.pinned) == (newest.bot, pinned) and wanted.name in ("", entry.name):
            return []
    is_started = tournament.state is not EventState.CREATED
    if tournament.state.is_over or (is_started and not tournament.plan.is_ladder):
        raise WrongState(f"{tournament.name} has started, so entry is closed.")
    if not caller.is_staff:
        _check_authors_limits(tournament, caller, store.now_ms())
    if len(tournament.entries) >= limit("tournament_bots"):
        raise OverLimit(f"a tournament takes at most {limit('tournament_bots'):,} bots.")
    entry, version = new_entry(store, tournament, wanted)
    tournament.entries.append(entry)
    if is_started:
        tournament.entrants.append(Entrant(entry.name, version))
    return audited(caller.name, "enter", reference_of(entry))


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
    if tournament.state.is_over:
        raise WrongState(f"{tournament.name} is over.")
    playing = {e.name: e for e in tournament.entrants if not e.superseded}
    found = [entry for entry in tournament.entries if entry.name == bot] or [
        entry
        for entry in tournament.entries
        if bot in (entry.bot, reference_of(entry), _playing_reference(playing.get(entry.name)))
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
    if not caller.is_staff and entry.owner != caller.name:
        raise NotAllowed("an author withdraws only their own bots.")
    tournament.entries.remove(entry)
    if entry.name in playing:
        playing[entry.name].withdrawn = True
    return audited(caller.name, "withdraw", entry.name)


def _playing_reference(entrant: Entrant | None) -> str | None:
    return entrant.version.reference if entrant and entrant.version else None


def take_new_versions(store: Store, ladder: Tournament) -> Audit:
    """Each entry without a fixed version moves on to its bot's last that passed."""
    playing = {entrant.name: entrant for entrant in ladder.entrants if not entrant.superseded}
    audit = []
    for entry in ladder.entries:
        old = playing[entry.name]
        try:
            version = version_of(store, ladder, entry)
        except InputError:
            continue
        if old.version and version.number > old.version.number:
            old.superseded, old.name = True, f"{entry.name}@{old.version.number}"
            ladder.entrants.append(Entrant(entry.name, version))
            audit += audited("", "new version", version.reference)
    return audit
