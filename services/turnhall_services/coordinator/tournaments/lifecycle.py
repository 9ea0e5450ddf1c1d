"""A tournament's life: created, running or paused, then finished or cancelled."""

from turnhall.client.protos import stage_from_message
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.games.registry import game_named
from turnhall.runtime.limits import limit
from turnhall.tournaments.file import check_open_seed
from turnhall.tournaments.plan import ROUND_ROBIN, Plan, check_plan, plan_size
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments.entries import Audit, audited, new_entry, version_of
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.settings import (
    check_seats,
    checked_clock,
    checked_pace_ms,
    checked_seed,
    scoped,
    within,
)
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, State, Tournament
from turnhall_services.store.ids import new_tournament_id

_MAX_OPENINGS = 10_000
_MAX_START_MS = 3_600_000
_MAX_MEMORY_MB = 1024 * 1024
_LAST_DEADLINE_MS = 253_402_300_799_000
_MAX_GAMES_OF_AUTHOR = 200_000
_MAX_RUNNING_OF_AUTHOR = 2


def create(
    store: Store, schedules: Schedules, request: pb.CreateTournamentRequest, caller: Caller
) -> tuple[Tournament, bool]:
    """Return the tournament, and whether it was there already."""
    request_key = scoped(request.request_id, "request_id", caller)
    resume_key = scoped(request.resume_key, "resume_key", caller)
    # Before the checks: its deadline may have passed by now, and it counts against its author.
    if earlier := store.tournaments.made_earlier(request_key, resume_key):
        return earlier, True
    if len(request.entries) > limit("tournament_bots"):
        raise OverLimit(f"a tournament takes at most {limit('tournament_bots'):,} bots.")
    tournament = _described(store, schedules, request, caller)
    assert tournament.plan is not None
    for wanted in request.entries:
        tournament.entries.append(new_entry(store, tournament, wanted)[0])
    waits_for_entries = tournament.open_entry and not request.start
    check_plan(tournament.plan, None if waits_for_entries else len(tournament.entries))
    if not caller.is_staff:
        _check_is_comparison(store, schedules, tournament)
    audit = audited(caller.name, "create")
    if request.start:
        audit += start(store, tournament, caller.name)
    # Commands find a tournament by its name, so an author's must not displace another user's.
    namesake = store.tournaments.get(store.tournaments.id_named(tournament.name) or "")
    takes_name = caller.is_staff or namesake is None or namesake.organizer == caller.name
    stored = store.tournaments.create(tournament, request_key, audit, takes_name=takes_name)
    return stored, stored.id != tournament.id


def _described(
    store: Store, schedules: Schedules, request: pb.CreateTournamentRequest, caller: Caller
) -> Tournament:
    settings = request.settings
    name = clean_name(settings.name, "a tournament's name")
    frozen = schedules.rulesets.freeze(settings.ruleset, caller)
    ruleset, seats = schedules.rulesets.thaw(frozen), settings.seats or 2
    check_seats(ruleset, seats)
    if settings.openings and game_named(ruleset.game).has_chance:
        raise InputError(f"{ruleset.name} has no openings, since its deals already vary.")
    seed = checked_seed(request.seed)
    if request.seed and settings.open_entry:
        check_open_seed(request.seed)
    deadline_ms = settings.deadline.seconds * 1000 + settings.deadline.nanos // 10**6
    if settings.HasField("deadline") and not store.now_ms() < deadline_ms <= _LAST_DEADLINE_MS:
        raise InputError("the deadline has passed, or is no date.")
    stages = tuple(stage_from_message(stage, seats) for stage in settings.stages)
    most_memory_mb = _MAX_MEMORY_MB if caller.is_staff else limit("bot_memory_mb")
    most_start_ms = _MAX_START_MS if caller.is_staff else limit("bot_start_ms")
    return Tournament(
        id=new_tournament_id(),
        name=name,
        organizer=caller.name,
        ruleset=frozen,
        plan=Plan(stages, seats, ruleset.max_replays),
        seed=seed,
        clock=checked_clock(settings.clock, caller),
        start_time_ms=within("start_time_ms", settings.start_time_ms, most_start_ms),
        memory_mb=within("memory_mb", settings.memory_mb, most_memory_mb),
        openings=within("openings", settings.openings, _MAX_OPENINGS),
        pace_ms=checked_pace_ms(settings.pace_ms, caller),
        open_entry=settings.open_entry,
        deadline_ms=deadline_ms,
        entries_per_author=within(
            "entries_per_author", settings.entries_per_author, limit("tournament_bots")
        ),
        rated=not settings.unrated,
        entrants_only=settings.entrants_only,
        resume_key=scoped(request.resume_key, "resume_key", caller),
        created_ms=store.now_ms(),
    )


def _check_is_comparison(store: Store, schedules: Schedules, tournament: Tournament) -> None:
    """An author may hold only what `turnhall compare` needs."""
    assert tournament.plan is not None
    formats = [stage.format for stage in tournament.plan.stages]
    is_private = tournament.entrants_only and not (tournament.rated or tournament.open_entry)
    is_duel = formats == [ROUND_ROBIN] and len(tournament.entries) == 2
    # A deadline would start it without the check of how many its author has running.
    if not (is_private and is_duel) or tournament.deadline_ms:
        raise NotAllowed("only an organizer holds tournaments. An author can `turnhall compare`.")
    if plan_size(tournament.plan, 2)[1] > _MAX_GAMES_OF_AUTHOR:
        raise OverLimit(f"an author's comparison has at most {_MAX_GAMES_OF_AUTHOR:,} games.")
    check_running_of_author(store, schedules, tournament.organizer)


def check_running_of_author(store: Store, schedules: Schedules, author: str) -> None:
    """Tournaments share the workers equally, so many small ones would crowd out the rest."""
    running = filter(None, map(schedules.get, store.tournaments.running()))
    if sum(other.tournament.organizer == author for other in running) >= _MAX_RUNNING_OF_AUTHOR:
        raise OverLimit(
            f"an author runs at most {_MAX_RUNNING_OF_AUTHOR} comparisons at once. "
            "`turnhall tournament cancel` ends one."
        )


def start(store: Store, tournament: Tournament, user: str) -> Audit:
    """Fix each entry's version. One that has none fit to play is left out."""
    assert tournament.plan is not None
    if tournament.state is State.CANCELLED:
        raise WrongState(f"{tournament.name} was cancelled.")
    if tournament.state is not State.CREATED:
        return []
    audit, entries, entrants = [], [], []
    for entry in tournament.entries:
        try:
            entrants.append(Entrant(entry.name, version_of(store, tournament, entry)))
            entries.append(entry)
        except InputError as error:
            audit += audited("", "leave out", str(error))
    check_plan(tournament.plan, len(entrants))
    tournament.entries, tournament.entrants = entries, entrants
    tournament.state, tournament.started_ms, tournament.error = State.RUNNING, store.now_ms(), ""
    return audit + audited(user, "start")


def start_at_deadline(store: Store, tournament: Tournament) -> Audit:
    try:
        return start(store, tournament, "")
    except InputError as error:
        tournament.error = f"it could not start at its deadline: {error}"
        return audited("", "fail to start", str(error))


def pause(tournament: Tournament, user: str, error: str = "") -> Audit:
    if tournament.state is State.PAUSED or (error and tournament.state is not State.RUNNING):
        return []
    _require(tournament, State.RUNNING, "paused")
    tournament.state, tournament.error = State.PAUSED, error
    return audited(user, "pause", error)


def resume(tournament: Tournament, user: str) -> Audit:
    if tournament.state is State.RUNNING:
        return []
    _require(tournament, State.PAUSED, "resumed")
    tournament.state, tournament.error = State.RUNNING, ""
    return audited(user, "resume")


def cancel(store: Store, tournament: Tournament, user: str) -> Audit:
    if tournament.state is State.CANCELLED:
        return []
    if tournament.state is State.FINISHED:
        raise WrongState(f"{tournament.name} is finished, so it can't be cancelled.")
    tournament.state, tournament.ended_ms = State.CANCELLED, store.now_ms()
    return audited(user, "cancel")


def finish(store: Store, tournament: Tournament) -> Audit:
    if tournament.state is not State.RUNNING:
        return []
    tournament.state, tournament.ended_ms = State.FINISHED, store.now_ms()
    return audited("", "finish")


def archive(store: Store, tournament: Tournament, user: str) -> Tournament:
    """The copy is whole before the document points to it, and only then does Redis let go."""
    if not tournament.is_over:
        raise WrongState(f"{tournament.name} is {tournament.state}. Archive it once it is over.")
    if not tournament.archived:
        store.matches.copy_to_archive(tournament.id)
    [entry] = audited(user, "archive")
    return store.tournaments.mark_archived(tournament.id, entry)


def _require(tournament: Tournament, state: State, done: str) -> None:
    if tournament.state is not state:
        now = "not started" if tournament.state is State.CREATED else tournament.state
        raise WrongState(f"{tournament.name} is {now}, so it can't be {done}.")
