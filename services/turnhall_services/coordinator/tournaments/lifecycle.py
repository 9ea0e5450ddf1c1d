"""A tournament's life: created, running or paused, then finished or cancelled."""

from msgspec.structs import asdict

from turnhall.client.protos import settings_from_message
from turnhall.errors import InputError, OptionError
from turnhall.files.names import clean_name
from turnhall.runtime.limits import limit
from turnhall.tournaments.plan import ROUND_ROBIN, check_plan, plan_size
from turnhall.tournaments.settings import check_settings
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments.entries import Audit, audited, new_entry, version_of
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit, WrongState, about
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, EventState, Tournament
from turnhall_services.store.ids import new_secret, new_tournament_id

_LAST_DEADLINE_MS = 253_402_300_799_000
_MAX_GAMES_OF_AUTHOR = 200_000
_MAX_RUNNING_OF_AUTHOR = 2


def create(
    store: Store, schedules: Schedules, request: pb.CreateTournamentRequest, caller: Caller
) -> tuple[Tournament, bool]:
    """Return the tournament, and whether it was there already."""
    request_key = caller.scoped("request_id", request.request_id)
    resume_key = caller.scoped("resume_key", request.resume_key)
    # Before the checks: its deadline may have passed by now, and it counts against its author.
    if earlier := store.tournaments.made_earlier(request_key, resume_key):
        return earlier, True
    if len(request.entries) > limit("tournament_bots"):
        raise OverLimit(f"a tournament takes at most {limit('tournament_bots'):,} bots.")
    tournament = _checked(store, schedules, request, caller)
    tournament.resume_key = resume_key
    for index, wanted in enumerate(request.entries):
        with about(f"bots.{index}"):
            tournament.entries.append(new_entry(store, tournament, wanted)[0])
    if not caller.is_staff:
        _check_is_comparison(store, schedules, tournament)
    audit = audited(caller.name, "create")
    if request.start:
        audit += start(store, tournament, caller.name)
    # Commands find a tournament by its name, so an author's must not displace another user's.
    namesake = store.tournaments.event(store.tournaments.id_named(tournament.name) or "")
    takes_name = caller.is_staff or namesake is None or namesake.organizer == caller.name
    stored = store.tournaments.create(tournament, request_key, audit, takes_name=takes_name)
    return stored, stored.id != tournament.id


def _checked(
    store: Store, schedules: Schedules, request: pb.CreateTournamentRequest, caller: Caller
) -> Tournament:
    with about("name"):
        name = clean_name(request.settings.name, "a tournament's name")
    with about("game"):
        frozen = schedules.rulesets.freeze(request.settings.ruleset, caller)
    ruleset = schedules.rulesets.thaw(frozen)
    settings = settings_from_message(request.settings, request.seed, ruleset)
    entrants = None if settings.open_entry and not request.start else len(request.entries)
    check_settings(settings, ruleset, entrants, is_staff=caller.is_staff)
    if settings.deadline_ms and not store.now_ms() < settings.deadline_ms <= _LAST_DEADLINE_MS:
        raise OptionError("deadline", "the deadline has passed, or is no date.")
    settings.name, settings.seed = name, settings.seed or new_secret()
    return Tournament(
        **asdict(settings),
        id=new_tournament_id(),
        organizer=caller.name,
        ruleset=frozen,
        created_ms=store.now_ms(),
    )


def _check_is_comparison(store: Store, schedules: Schedules, tournament: Tournament) -> None:
    """An author may hold only what `turnhall compare` needs."""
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
    if tournament.state is EventState.CANCELLED:
        raise WrongState(f"{tournament.name} was cancelled.")
    if tournament.state is not EventState.CREATED:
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
    tournament.state, tournament.started_ms, tournament.error = (
        EventState.RUNNING,
        store.now_ms(),
        "",
    )
    return audit + audited(user, "start")


def fail(tournament: Tournament, error: str) -> Audit:
    """Stop trying to start it or to play it, until its organizer has seen why."""
    if tournament.state is EventState.CREATED:
        tournament.error = f"it could not start at its deadline: {error}"
        return audited("", "fail to start", error)
    if tournament.state is not EventState.RUNNING:
        return []
    tournament.state, tournament.error = EventState.PAUSED, error
    return audited("", "pause", error)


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


def cancel(store: Store, tournament: Tournament, user: str) -> Audit:
    if tournament.state is EventState.CANCELLED:
        return []
    if tournament.state is EventState.FINISHED:
        raise WrongState(f"{tournament.name} is finished, so it can't be cancelled.")
    tournament.state, tournament.ended_ms = EventState.CANCELLED, store.now_ms()
    return audited(user, "cancel")


def finish(store: Store, tournament: Tournament) -> Audit:
    if tournament.state is not EventState.RUNNING:
        return []
    tournament.state, tournament.ended_ms = EventState.FINISHED, store.now_ms()
    return audited("", "finish")


def archive(store: Store, tournament: Tournament, user: str) -> Tournament:
    """The copy is whole before the document points to it, and only then does Redis let go."""
    if not tournament.state.is_over:
        raise WrongState(f"{tournament.name} is {tournament.state}. Archive it once it is over.")
    if not tournament.archived:
        store.matches.copy_to_archive(tournament.id)
    [entry] = audited(user, "archive")
    return store.tournaments.mark_archived(tournament.id, entry)


def _require(tournament: Tournament, state: EventState, done: str) -> None:
    if tournament.state is not state:
        now = "not started" if tournament.state is EventState.CREATED else tournament.state
        raise WrongState(f"{tournament.name} is {now}, so it can't be {done}.")
