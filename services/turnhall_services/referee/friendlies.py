"""Starts a single, unrated match between any bots and people, and seats the people."""

from msgspec.structs import asdict

from turnhall.bots.params import with_settings
from turnhall.client.protos import clock_from_message, clock_message, opening_from_message
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.matches.replay import Replay
from turnhall.runtime.limits import limit
from turnhall.tournaments.settings import MatchSettings, check_match_settings, shared_clock
from turnhall.v1.referee_pb2 import CreateMatchRequest, CreateMatchResponse, SeatRequest
from turnhall_services.lookup.fixtures import Fixture, find_fixture
from turnhall_services.lookup.posing import poses_as_other_user, refuse_house_name
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import ruleset_to_proto
from turnhall_services.lookup.versions import find_player
from turnhall_services.referee.judge import Judge, Proposal, Submission
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, Entrant, Friendly, MoveLog, Role, Version
from turnhall_services.store.ids import MatchId, new_secret, new_tournament_id
from turnhall_services.store.keys import digest


def create_friendly(
    store: Store,
    schedules: Schedules,
    judge: Judge,
    request: CreateMatchRequest,
    caller: Caller,
    shared_key: str = "",
) -> CreateMatchResponse:
    """All who give the same `shared_key`, as for a rematch, get one match."""
    frozen = schedules.rulesets.freeze(request.ruleset, caller)
    settings = MatchSettings(
        seed=request.seed or new_secret(),
        clock=clock_from_message(request.clock),
        pace_ms=request.pace_ms,
        book=(opening_from_message(request.opening),) if request.HasField("opening") else (),
    )
    ruleset = schedules.rulesets.thaw(frozen)
    check_match_settings(settings, ruleset, len(request.seats), is_staff=caller.is_staff)
    entrants = []
    for number, seat in enumerate(request.seats, 1):
        bot = seat.bot and find_player(store, seat.bot, caller, has_played=bool(shared_key))
        version = bot.to_play(frozen.game) if bot else None
        name = seat.name.strip() or (_usual_name(version) if version else f"Player {number}")
        is_house = version and version.owner == HOUSE and name.startswith(version.name)
        if not (is_house or caller.is_staff):
            refuse_house_name(name)
        name = clean_name(name, "a player's name")
        if version and not caller.is_staff and poses_as_other_user(store, name, version.owner):
            name = version.bot
        entrants.append(Entrant(name, version))
    if request.seed and sum(entrant.is_external for entrant in entrants) > 1:
        raise InputError(
            "a seed would let its chooser know the deal, and the others' secrets. Leave it out."
        )
    if request.opening.draws and sum(entrant.is_external for entrant in entrants) > 1:
        raise InputError("whoever chose this position knows the others' secrets. Leave it out.")
    if not (caller.is_staff or all(entrant.is_external for entrant in entrants)):
        settings.clock = shared_clock(settings.clock)
    friendly = Friendly(
        **asdict(settings),
        id=new_tournament_id(),
        organizer=caller.name,
        ruleset=frozen,
        entrants=entrants,
        people_on_clock=request.people_on_clock,
        visitor=digest(request.visitor) if caller.role is Role.GUEST else "",
        seat_secret=new_secret(),
        created_ms=store.now_ms(),
    )
    store.storage.hold(friendly)
    request_key = shared_key or caller.scoped("match", request.request_id)
    friendly_id = store.friendlies.create(friendly, request_key)
    fixture = find_fixture(schedules, str(MatchId(friendly_id, 0)))
    if store.matches.load(fixture.id) is None:
        # Even with no moves, this parks the match for a person, or queues it for a worker.
        rulings = Replay(fixture.start()).play((None, move) for move in fixture.opening).rulings
        opening = MoveLog([each.seat for each in rulings], fixture.opening, [0] * len(rulings))
        judge.submit([Submission(fixture, 0, lambda _: Proposal(opening))])
    seats = [fixture.entrants.index(listed) for listed in range(len(fixture.entrants))]
    return CreateMatchResponse(
        match_id=str(fixture.id), seat_tokens=[fixture.seat_token(seat) for seat in seats]
    )


def _usual_name(version: Version) -> str:
    return with_settings(version.name, version.settings)[: limit("name_characters")]


def take_seat(store: Store, fixture: Fixture, seat: int, name: str) -> None:
    if name:
        name = clean_name(name, "a player's name")
        refuse_house_name(name)

    def take(friendly: Friendly) -> None:
        friendly.taken_seats = sorted({*friendly.taken_seats, seat})
        if name:
            friendly.entrants[fixture.entrants[seat]].name = name

    if not store.friendlies.change(fixture.event.id, take) and name:
        raise WrongState("the game is over, so the names in it can't change.")


def play_again(
    store: Store, schedules: Schedules, judge: Judge, last: Fixture, visitor: str, caller: Caller
) -> str:
    """Return the id of the match that follows `last`, starting it if nobody has."""
    event = last.schedule.latest()
    assert isinstance(event, Friendly)
    if event.next_match:
        return event.next_match
    if judge.positions.read(last).state.outcome is None:
        raise WrongState("this game is not over yet.")
    first, *others = map(last.player, range(len(last.entrants)))
    request = CreateMatchRequest(
        ruleset=ruleset_to_proto(event.ruleset),
        seats=[
            SeatRequest(name=player.name, bot=player.version.player if player.version else "")
            for player in (*others, first)
        ],
        clock=clock_message(event.clock),
        people_on_clock=event.people_on_clock,
        pace_ms=event.pace_ms,
        visitor=visitor,
    )
    created = create_friendly(store, schedules, judge, request, caller, f"after/{event.id}")

    def link(friendly: Friendly) -> None:
        friendly.next_match = created.match_id

    store.friendlies.change(event.id, link, in_play=False)
    return created.match_id


def next_seat_token(following: Fixture, last_seat: int) -> str:
    """In a match that `play_again` made, for whoever had this seat in the one before."""
    listed = (last_seat - 1) % len(following.entrants)
    return following.seat_token(following.entrants.index(listed))
