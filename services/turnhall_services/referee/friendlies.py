"""Starts a single, unrated match between any bots and people."""

import secrets

from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.v1.referee_pb2 import CreateMatchRequest, CreateMatchResponse
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.settings import (
    check_seats,
    checked_clock,
    checked_pace_ms,
    checked_seed,
    scoped,
)
from turnhall_services.lookup.versions import find_bot
from turnhall_services.referee.judge import Judge, Proposal, Submission
from turnhall_services.rpc.access import Caller
from turnhall_services.store import Store
from turnhall_services.store.documents import Entrant, MoveLog, State, Tournament
from turnhall_services.store.ids import MatchId, new_tournament_id


def create_friendly(
    store: Store, schedules: Schedules, judge: Judge, request: CreateMatchRequest, caller: Caller
) -> CreateMatchResponse:
    frozen = schedules.rulesets.freeze(request.ruleset, caller)
    check_seats(schedules.rulesets.thaw(frozen), len(request.seats))
    entrants = []
    for number, seat in enumerate(request.seats, 1):
        version = find_bot(store, seat.bot).to_play(frozen.game) if seat.bot else None
        name = seat.name.strip() or (version.name if version else f"Player {number}")
        entrants.append(Entrant(clean_name(name, "a player's name"), version))
    if request.seed and sum(entrant.is_external for entrant in entrants) > 1:
        raise InputError(
            "a seed would let its chooser know the other people's tiles. Leave it out."
        )
    friendly = Tournament(
        id=new_tournament_id(),
        name="",
        organizer=caller.name,
        ruleset=frozen,
        plan=None,
        seed=checked_seed(request.seed),
        clock=checked_clock(request.clock, caller),
        state=State.RUNNING,
        entrants=entrants,
        pace_ms=checked_pace_ms(request.pace_ms, caller),
        people_on_clock=request.people_on_clock,
        seat_secret=secrets.token_hex(32),
        created_ms=store.now_ms(),
    )
    stored = store.tournaments.create(friendly, scoped(request.request_id, "match", caller), ())
    fixture = schedules.fixture(str(MatchId(stored.id, 0)))
    if store.matches.load(fixture.id) is None:
        # Storing no moves parks the match for a person, or queues it for a worker.
        judge.submit([Submission(fixture, 0, lambda _: Proposal(MoveLog()))])
    seats = [fixture.entrants.index(listed) for listed in range(len(fixture.entrants))]
    return CreateMatchResponse(
        match_id=str(fixture.id), seat_tokens=[fixture.seat_token(seat) for seat in seats]
    )
