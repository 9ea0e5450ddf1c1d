"""What a comparison, a tuning or a private gauntlet may be, and how one is set up."""

from collections.abc import Sequence

from msgspec.structs import replace

from turnhall.client.protos import clock_from_message
from turnhall.errors import InputError
from turnhall.runtime.limits import limit
from turnhall.tournaments.plan import GAUNTLET, ROUND_ROBIN, check_plan, plan_size
from turnhall.tournaments.settings import check_clock, shared_clock
from turnhall.tournaments.tuning import tunable
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.lookup.versions import find_player
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, OverLimit
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Tournament

_MAX_GAUNTLET_BOTS = 65


def entries_of(request: pb.CreateTournamentRequest) -> list[pb.Entry]:
    """Those that it lists, but a tuning's one bot is entered twice."""
    listed = list(request.entries)
    if request.settings.HasField("tuning"):
        if len(listed) != 1:
            raise InputError("a tuning has one entry, which plays itself.")
        listed.append(pb.Entry(bot=listed[0].bot))
    return listed


def make_experiment(tournament: Tournament, entries: int, caller: Caller) -> None:
    stages, has_test = tournament.plan.stages, tournament.is_test
    formats = [stage.format for stage in stages]
    is_duel = formats == [ROUND_ROBIN] and entries == tournament.plan.seats == 2
    is_gauntlet = formats == [GAUNTLET] and not has_test
    is_private = tournament.entrants_only and not tournament.open_entry
    has_right_format = is_gauntlet or (is_duel and not tournament.rated)
    # A set time would start it without the check of how many its author has running.
    if not (is_private and has_right_format) or tournament.due_ms:
        if caller.is_staff:
            raise InputError(
                "an experiment is an unrated round-robin of two or a gauntlet, "
                "for its entrants only."
            )
        raise NotAllowed(
            "only an organizer holds tournaments. An author can `turnhall compare`, or run a "
            'gauntlet with visibility = "entrants".'
        )
    if tournament.comparison and tournament.tuning:
        raise InputError("an experiment is a comparison or a tuning, not both.")
    if has_test and stages[0].hold:
        raise InputError("a comparison or a tuning doesn't wait for an organizer.")
    if entries > _MAX_GAUNTLET_BOTS and not caller.is_staff:
        raise OverLimit(f"an author's gauntlet has at most {_MAX_GAUNTLET_BOTS - 1} rivals.")
    _check_size(tournament, entries, caller)
    tournament.experiment, tournament.rated = True, False


def _check_size(experiment: Tournament, entries: int, caller: Caller) -> None:
    if not caller.is_staff and plan_size(experiment.plan, entries)[1] > limit("experiment_games"):
        raise OverLimit(f"an author's experiment has at most {limit('experiment_games'):,} games.")


def set_up(
    store: Store, experiment: Tournament, wanted: Sequence[pb.Entry], caller: Caller
) -> None:
    """Once it has its entries: their own clocks, what it tunes, and its name."""
    for entry, asked in zip(experiment.entries, wanted, strict=True):
        if asked.HasField("clock"):
            clock = clock_from_message(asked.clock)
            check_clock(clock, is_staff=caller.is_staff)
            entry.clock = clock if caller.is_staff else shared_clock(clock)
    first, second = experiment.entries[0], experiment.entries[-1]
    title = f"{first.name} vs {second.name}"
    if experiment.tuning:
        version = find_player(store, first.player).to_play_in(experiment, store.now_ms())
        names = version.params if caller.may_see_source_of(version.owner) else {}
        if version.params and not names:
            raise NotAllowed("only its owner and the organizers set a bot's parameters.")
        params = tunable(names, experiment.tuning.params, version.reference)
        experiment.tuning = replace(experiment.tuning, params=params)
        title = f"tune {first.name}"  # untranslated
        first.pinned = second.pinned = version.number
        first.name, second.name = f"{first.name}+", f"{first.name}-"
    experiment.name = experiment.name or title[: limit("name_characters")].strip()


def is_resumed_by(earlier: Tournament, request: pb.CreateTournamentRequest) -> bool:
    """Whether a request with its resume key means this one, and not a new one."""
    if not (earlier.comparison and request.settings.stages):
        return True
    wanted, planned = request.settings.stages[0].games, earlier.plan.stages[0].games
    if earlier.state.is_over:
        return earlier.may_go_on and wanted > planned
    return wanted >= planned


def lengthen(comparison: Tournament, games: int, caller: Caller) -> Audit:
    [stage] = comparison.plan.stages
    if games <= stage.games or (comparison.state.is_over and not comparison.may_go_on):
        return []
    comparison.plan = replace(comparison.plan, stages=(replace(stage, games=games),))
    check_plan(comparison.plan, 2)
    _check_size(comparison, 2, caller)
    if comparison.state.is_over:
        comparison.state, comparison.ended_ms, comparison.verdict = EventState.RUNNING, 0, ""
    return audited(caller.name, "edit", "games")
