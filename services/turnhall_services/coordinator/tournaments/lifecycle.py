"""A tournament's life: created, running or paused, then finished or cancelled."""

from functools import partial

from msgspec.structs import asdict

from turnhall.client.protos import settings_from_message
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.tournaments.plan import check_plan
from turnhall.tournaments.settings import check_settings, shared_clock
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.times import check_is_ahead
from turnhall_services.coordinator.tournaments import experiments
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.coordinator.tournaments.entries import (
    check_entry_count,
    new_entry,
    publish_entries,
)
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.versions import find_player
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import WrongState, about
from turnhall_services.rpc.quota import admit_experiment
from turnhall_services.store import Store
from turnhall_services.store.documents import (
    Entrant,
    Entry,
    EventState,
    LeftOut,
    Tournament,
    Version,
    VersionState,
)
from turnhall_services.store.ids import new_secret, new_tournament_id


def create(
    store: Store, schedules: Schedules, request: pb.CreateTournamentRequest, caller: Caller
) -> tuple[Tournament, bool]:
    """Return the tournament, and whether it was there already."""
    request_key = caller.scoped("request_id", request.request_id)
    resume_key = caller.scoped("resume_key", request.resume_key)
    # Before the checks: its deadline may have passed by now, and it counts against its author.
    if earlier := store.tournaments.made_earlier(request_key, ""):
        return earlier, True
    former_key = caller.scoped("resume_key", request.former_resume_key)
    earlier = store.tournaments.made_earlier("", resume_key)
    earlier = earlier or store.tournaments.made_earlier("", former_key)
    if earlier and experiments.is_resumed_by(earlier, request):
        if earlier.comparison and request.settings.stages:
            games = request.settings.stages[0].games
            lengthen = partial(experiments.lengthen, games=games, caller=caller)
            earlier = store.tournaments.change(earlier.id, lengthen, admit_experiment(caller))
        return earlier, True
    check_entry_count(len(request.entries))
    if not caller.is_staff:
        # Before its settings, whose check can be costly.
        admit_experiment(caller)(0)
    listed = experiments.entries_of(request)
    tournament = _checked(store, schedules, request, len(listed), caller)
    tournament.resume_key = resume_key
    if tournament.experiment or tournament.is_test or not caller.is_staff:
        experiments.make_experiment(tournament, len(listed), caller)
    for index, wanted in enumerate(listed):
        with about(f"bots.{index}"):
            tournament.entries.append(new_entry(store, tournament, wanted, caller)[0])
    if tournament.experiment:
        experiments.set_up(store, tournament, listed, caller)
    audit = audited(caller.name, "create")
    if request.start:
        audit += start(store, tournament, caller.name)
    # Commands find a tournament by its name, so an author's must not displace another user's.
    namesake = store.tournaments.event(store.tournaments.id_named(tournament.name) or "")
    takes_name = caller.is_staff or namesake is None or namesake.organizer == caller.name
    store.storage.hold(tournament)
    stored = store.tournaments.create(
        tournament,
        request_key,
        audit,
        takes_name=takes_name,
        admit=admit_experiment(caller),
        replaces=earlier.id if earlier else "",
    )
    publish_entries(store, stored, caller.name)
    return stored, stored.id != tournament.id


def _checked(
    store: Store,
    schedules: Schedules,
    request: pb.CreateTournamentRequest,
    entries: int,
    caller: Caller,
) -> Tournament:
    name = request.settings.name
    if name or not (request.settings.HasField("comparison") or request.settings.HasField("tuning")):
        with about("name"):
            name = clean_name(name, "a tournament's name")
    with about("game"):
        frozen = schedules.rulesets.freeze(request.settings.ruleset, caller)
    ruleset = schedules.rulesets.thaw(frozen)
    settings = settings_from_message(request.settings, request.seed, ruleset)
    entrants = None if settings.open_entry and not request.start else entries
    check_settings(settings, ruleset, entrants, is_staff=caller.is_staff)
    if not caller.is_staff:
        settings.clock = shared_clock(settings.clock)
    for key, time_ms in (("deadline", settings.deadline_ms), ("starts", settings.starts_ms)):
        if time_ms:
            check_is_ahead(key, time_ms, store.now_ms())
    settings.name, settings.seed = name, settings.seed or new_secret()
    return Tournament(
        **asdict(settings),
        id=new_tournament_id(),
        organizer=caller.name,
        ruleset=frozen,
        created_ms=store.now_ms(),
    )


def lacking_for(store: Store, tournament: Tournament) -> list[str]:
    """What keeps every worker from its games, or from a check that its start waits for."""
    if tournament.state is not EventState.CREATED or not tournament.closed_ms:
        return store.lines.lacking(tournament.id)
    playing, _ = _versions_to_play(store, tournament, tournament.closed_ms)
    awaited = (version for _, version in playing if version.state is VersionState.CHECKING)
    return sorted({need for version in awaited for need in store.lines.lacking(version.reference)})


def start(store: Store, tournament: Tournament, user: str) -> Audit:
    """Fix each entry's version. With no `user`, it is the hall that starts it at its time.

    The time of submission decides which version plays, so it stays CREATED while any that came
    in time awaits its check. An entry with no version fit to play is left out.
    """
    if tournament.state is EventState.CANCELLED:
        raise WrongState(f"{tournament.name} was cancelled.")
    if tournament.state is not EventState.CREATED:
        return []
    closed_ms = tournament.cutoff_ms(store.now_ms())
    # Read before the versions, so that an upload is found in one or the other.
    uploaders = set() if tournament.experiment else store.bots.uploaders(closed_ms)
    playing, left_out = _versions_to_play(store, tournament, closed_ms)
    awaited = [version for _, version in playing if version.state is VersionState.CHECKING]
    is_receiving = any(not e.pinned and e.owner in uploaders for e in tournament.entries)
    if awaited or is_receiving:
        store.bots.check_first(awaited)
        if tournament.closed_ms:
            return []
        check_plan(tournament.plan, len(tournament.entries))
        tournament.closed_ms, tournament.error = closed_ms, ""
        return audited(user, "close entry", "it starts once the versions in time are checked.")
    check_plan(tournament.plan, len(playing))
    tournament.entries = [entry for entry, _ in playing]
    tournament.entrants = [
        Entrant(entry.name, version, clock=entry.clock) for entry, version in playing
    ]
    tournament.state, tournament.started_ms = EventState.RUNNING, store.now_ms()
    tournament.left_out, tournament.error = left_out, ""
    audit = [line for each in left_out for line in audited("", "leave out", each.reason)]
    return audit + audited(user, "start")


def start_next(store: Store, tournament: Tournament, user: str) -> Audit:
    """An organizer's start: of the stage that waits for it, or else of the tournament."""
    if tournament.held_stage and not tournament.state.is_over:
        tournament.released_stage, tournament.held_stage = tournament.held_stage, 0
        resumed = resume(tournament, user)
        return resumed + audited(user, "start stage", str(tournament.released_stage))
    is_first_held = tournament.state is EventState.CREATED and tournament.must_hold(0)
    audit = start(store, tournament, user)
    if is_first_held:
        tournament.released_stage = 1
        audit += audited(user, "start stage", "1")
    return audit


def hold(tournament: Tournament, stage: int) -> Audit:
    """Note that it has come to a stage, counted from 0, that waits for an organizer."""
    is_noted = tournament.held_stage == stage + 1
    if is_noted or tournament.state.is_over or not tournament.must_hold(stage):
        return []
    tournament.held_stage = stage + 1
    return audited("", "hold stage", str(stage + 1))


def _versions_to_play(
    store: Store, tournament: Tournament, closed_ms: int
) -> tuple[list[tuple[Entry, Version]], list[LeftOut]]:
    playing, left_out = [], []
    for entry in tournament.entries:
        try:
            bot = find_player(store, entry.player)
            playing.append((entry, bot.to_play_in(tournament, closed_ms)))
        except InputError as error:
            left_out.append(LeftOut(entry.name, entry.bot, str(error)))
    return playing, left_out


def fail(tournament: Tournament, error: str) -> Audit:
    """Stop trying to start it or to play it, until its organizer has seen why."""
    if tournament.state is EventState.CREATED:
        is_at_deadline = not tournament.starts_ms and tournament.closed_ms in (0, tournament.due_ms)
        when = " at its deadline" if is_at_deadline else ""
        tournament.error, tournament.closed_ms = f"it could not start{when}: {error}", 0
        return audited("", "fail to start", error)
    return tournament.pause_for(error)


def pause(tournament: Tournament, user: str) -> Audit:
    if tournament.state is EventState.PAUSED:
        return []
    _require(tournament, EventState.RUNNING, "paused")
    tournament.state = EventState.PAUSED
    return audited(user, "pause")


def resume(tournament: Tournament, user: str) -> Audit:
    if tournament.state is EventState.RUNNING:
        return []
    _require(tournament, EventState.PAUSED, "resumed")
    tournament.state, tournament.error = EventState.RUNNING, ""
    return audited(user, "resume")


def cancel(store: Store, tournament: Tournament, user: str, why: str = "") -> Audit:
    if tournament.state is EventState.CANCELLED:
        return []
    if tournament.state is EventState.FINISHED:
        raise WrongState(f"{tournament.name} is finished, so it can't be cancelled.")
    tournament.state, tournament.ended_ms = EventState.CANCELLED, store.now_ms()
    tournament.error = why or tournament.error
    return audited(user, "cancel", why)


def finish(store: Store, tournament: Tournament, verdict: str = "") -> Audit:
    if tournament.state is not EventState.RUNNING:
        return []
    tournament.verdict = verdict
    tournament.state, tournament.ended_ms = EventState.FINISHED, store.now_ms()
    return audited("", "finish")


def finish_ladder(store: Store, ladder: Tournament, user: str) -> Audit:
    if not ladder.plan.is_ladder:
        raise WrongState(
            f"{ladder.name} is no ladder, and finishes by itself. It can be cancelled."
        )
    if ladder.state is EventState.FINISHED:
        return []
    if ladder.state is not EventState.PAUSED:
        _require(ladder, EventState.RUNNING, "finished")
    ladder.state, ladder.ended_ms, ladder.error = EventState.FINISHED, store.now_ms(), ""
    ladder.replaying = []
    return audited(user, "finish")


def _require(tournament: Tournament, state: EventState, done: str) -> None:
    if tournament.state is not state:
        now = "not started" if tournament.state is EventState.CREATED else tournament.state
        raise WrongState(f"{tournament.name} is {now}, so it can't be {done}.")
