"""Claimed work, as a worker is given it: a run of games, or a check."""

from msgspec.structs import asdict

from turnhall.bots.params import values_json
from turnhall.client.protos import clock_message, to_proto
from turnhall.contests.names import contest_of
from turnhall.v1 import work_pb2 as pb
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import ruleset_to_proto
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, Version
from turnhall_services.store.ids import MatchId
from turnhall_services.store.leases import (
    RunLease,
)


def run_to_proto(store: Store, schedules: Schedules, lease: RunLease) -> pb.Run:
    schedule = schedules.of_event(lease.tournament_id)
    assert schedule is not None
    event, corrected = schedule.event, schedule.corrected
    run = to_proto(
        pb.Run,
        event,
        tournament_id=event.id,
        ruleset=ruleset_to_proto(event.ruleset),
        clock=clock_message(event.clock),
        edition=corrected.edition,
    )
    rematches = store.matches.rematches_begun(event.id, lease.numbers)
    seated: set[int] = set()
    for number in lease.numbers:
        take = corrected.take_of(number)
        fixture = Fixture(schedule, MatchId(event.id, number, rematches.get(number, 0), take))
        # The games of a run share a stage.
        run.pace_ms = fixture.pace_ms
        seated.update(fixture.entrants)
        game = run.games.add(
            match_id=str(fixture.id),
            number=number,
            name=fixture.name,
            entrants=fixture.entrants,
            key=fixture.key,
            seeds=fixture.turn_seeds(),
            opening=asdict(fixture.start_position) if event.book else None,
            process_group=fixture.process_group,
        )
        values = [fixture.params(seat) for seat in range(len(fixture.entrants))]
        if any(values):
            game.params_json.extend(map(values_json, values))
        if number in rematches and (stored := store.matches.load(fixture.id)):
            moves = zip(stored.log.seats, stored.log.moves, stored.log.times_ms, strict=True)
            for seat, move, time_ms in moves:
                game.history.add(seat=seat, move=move, time_ms=time_ms)
    versions = [version for index in seated if (version := event.entrants[index].version)]
    deleted = store.bots.deleted_among(versions)
    for index in seated:
        run.bots[index].CopyFrom(_entrant_to_run(event.entrants[index], deleted))
        if clock := event.entrants[index].clock:
            run.bots[index].clock.CopyFrom(clock_message(clock))
    return run


def add_check(store: Store, version: Version, response: pb.ClaimWorkResponse) -> None:
    """A contest's bot is checked under the contest's rules and clock."""
    response.check.CopyFrom(_bot_to_run(version))
    if contest := store.contests.get(contest_of(version.owner)):
        ruleset, clock = ruleset_to_proto(contest.ruleset), clock_message(contest.final.clock)
        terms = to_proto(pb.Run, contest.final, ruleset=ruleset, clock=clock)
        response.check_terms.CopyFrom(terms)


def _bot_to_run(version: Version) -> pb.BotToRun:
    return pb.BotToRun(
        reference=version.reference, bundle_hash=version.content_hash, trusted=version.trusted
    )


def _entrant_to_run(entrant: Entrant, deleted: set[str]) -> pb.BotToRun:
    if entrant.withdrawn or (entrant.version and entrant.version.reference in deleted):
        return pb.BotToRun(withdrawn=True)
    if entrant.version is None or entrant.is_external:
        return pb.BotToRun()
    return _bot_to_run(entrant.version)
