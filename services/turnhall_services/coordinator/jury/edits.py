"""Corrections to a tournament's settings and its list of bots."""

from collections.abc import Sequence

from msgspec.structs import replace

from turnhall.bots.params import with_settings
from turnhall.client.protos import settings_from_message
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.tournaments.corrections import Kind
from turnhall.tournaments.editing import Edit, Progress, Until
from turnhall.tournaments.settings import check_settings
from turnhall.v1 import jury_pb2 as pb
from turnhall.v1 import tournaments_pb2
from turnhall_services.coordinator.results.repeats import pair_keys, tables_in
from turnhall_services.coordinator.times import check_is_ahead
from turnhall_services.coordinator.tournaments.drafts import Draft
from turnhall_services.coordinator.tournaments.entries import check_entry_count, new_entry
from turnhall_services.lookup.rulesets import Rulesets
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import WrongState, about
from turnhall_services.store.documents import Entry, EventState, Tournament


def edit(
    draft: Draft, rulesets: Rulesets, wanted: pb.EditCorrection, caller: Caller, *, dry_run: bool
) -> pb.CorrectTournamentResponse:
    old, tournament = draft.before.tournament, draft.tournament
    if old.experiment:
        raise WrongState(f"{old.name} is a comparison, and can't be edited. Run another.")
    changes = Edit(_progress(draft))
    if wanted.settings.HasField("ruleset"):
        with about("game"):
            frozen = rulesets.freeze(wanted.settings.ruleset, caller)
        is_same_game = frozen.game == old.ruleset.game
        names = () if is_same_game else (old.ruleset.name, frozen.name)
        key = "rules" if is_same_game else "game"
        if frozen.id != old.ruleset.id and changes.allows(key, Until.START, *names):
            tournament.ruleset = frozen
    ruleset = rulesets.thaw(tournament.ruleset)
    settings = settings_from_message(wanted.settings, wanted.seed or old.seed, ruleset)
    if wanted.settings.book_size and not settings.book:
        settings.book = old.book
    for name in _kept_by_contest(old):
        setattr(settings, name, getattr(old, name))
    with about("name"):
        settings.name = clean_name(settings.name, "a tournament's name")
    for name, key in (("deadline_ms", "deadline"), ("starts_ms", "starts")):
        if getattr(settings, name) not in (0, getattr(old, name)):
            is_made = changes.progress.may_change(name)
            check_is_ahead(key, getattr(settings, name), draft.store.now_ms() if is_made else 0)
    for name, value in changes.settings(old, settings).items():
        setattr(tournament, name, value)
    tournament.plan = replace(tournament.plan, max_replays=ruleset.max_replays)
    _edit_entries(draft, changes, wanted.entries, caller, dry_run=dry_run)

    if made := [change.key for change in changes.changes if not change.fixed_since]:
        check_settings(tournament, ruleset, _field_to_check(old, tournament))
        _follow_up(draft, caller)
        draft.note(Kind.EDIT, ", ".join(made), settings=tuple(made))
    return pb.CorrectTournamentResponse(
        settings=[pb.SettingChange(**each._asdict()) for each in changes.changes]
    )


def _kept_by_contest(tournament: Tournament) -> tuple[str, ...]:
    """The contest's own settings decide these. It would replace a ladder that differs from them."""
    if not tournament.contest:
        return ()
    of_ladder = ("entrants_only", "games_per_hour") if tournament.plan.is_ladder else ()
    return ("open_entry", "entries_per_author", "allow_remote", *of_ladder)


def _progress(draft: Draft) -> Progress:
    tournament = draft.tournament
    is_started = tournament.state is not EventState.CREATED or tournament.closed_ms > 0
    opened = max((block.stage + 1 for block in draft.blocks), default=0)
    is_ladder = tournament.plan.is_ladder
    is_over = tournament.state.is_over or tournament.was_finished
    return Progress(is_started, is_over, is_ladder, int(is_started) if is_ladder else opened)


def _field_to_check(old: Tournament, new: Tournament) -> int | None:
    if new.entrants:
        return len(new.entrants)
    is_same = (new.plan, new.entries) == (old.plan, old.entries)
    return None if new.open_entry or new.contest or is_same else len(new.entries)


def _follow_up(draft: Draft, caller: Caller) -> None:
    old, tournament = draft.before.tournament, draft.tournament
    draft.consequences.takes_name = caller.is_staff
    if tournament.is_public_and_rated != old.is_public_and_rated:
        draft.consequences.doubted |= pair_keys(tournament.entrants, tables_in(draft.before.tally))
    held = tournament.held_stage
    if held > len(tournament.plan.stages) or (held and not tournament.must_hold(held - 1)):
        tournament.held_stage = 0
    if tournament.state is EventState.CREATED and tournament.due_ms != old.due_ms:
        # If it could not start at its time, it has a new one now.
        tournament.error = ""


def _edit_entries(
    draft: Draft,
    changes: Edit,
    listed: Sequence[tournaments_pb2.Entry],
    caller: Caller,
    *,
    dry_run: bool,
) -> None:
    tournament, old = draft.tournament, draft.before.tournament.entries
    check_entry_count(len(listed))
    if not listed:
        return
    if changes.progress.fixed_since(Until.START):
        if _differ(tournament, listed):
            changes.allows("bots", Until.START)
        return
    # Where authors enter too, the list only adds.
    is_whole = not (tournament.open_entry or tournament.contest)
    tournament.entries = [] if is_whole else list(old)
    for index, wanted in enumerate(listed):
        with about(f"bots.{index}"):
            if is_whole or not any(_is_entry(wanted, entry) for entry in old):
                tournament.entries.append(_entry(draft, wanted, caller, dry_run=dry_run))
    if tournament.entries != old:
        check_entry_count(len(tournament.entries))
        names = (", ".join(entry.name for entry in each) for each in (old, tournament.entries))
        changes.allows("bots", Until.START, *names)


def _entry(draft: Draft, wanted: tournaments_pb2.Entry, caller: Caller, *, dry_run: bool) -> Entry:
    if wanted.bot:
        return new_entry(draft.store, draft.tournament, wanted, caller)[0]
    for entry in draft.before.tournament.entries:
        if entry.name == wanted.name:
            return entry
    if not dry_run:
        raise InputError("a new entry needs a bot.")
    # A file, which a preview doesn't upload.
    return Entry(wanted.name, "", "")


def _is_entry(wanted: tournaments_pb2.Entry, entry: Entry) -> bool:
    if wanted.name:
        return entry.name == wanted.name
    return wanted.bot in (with_settings(entry.bot, entry.settings), entry.player)


def _differ(tournament: Tournament, listed: Sequence[tournaments_pb2.Entry]) -> bool:
    """From all that were ever entered: one that has been withdrawn is still in its file."""
    entered = {entry.name: entry for entry in tournament.entries}
    entered |= {each.name: Entry(each.name, "", each.bot) for each in tournament.left_out}
    for entrant in tournament.entrants:
        if version := entrant.version:
            entry = Entry(
                entrant.entry_name,
                version.owner,
                version.bot,
                version.number,
                version.settings,
            )
            entered.setdefault(entry.name, entry)
    is_whole = not (tournament.open_entry or tournament.contest or tournament.plan.is_ladder)
    are_in = all(any(_is_entry(each, entry) for entry in entered.values()) for each in listed)
    return not are_in or (is_whole and len(listed) != len(entered))
