"""A match as one seat, or a viewer, may see it. All that is hidden is hidden here."""

import json

from google.protobuf.json_format import ParseDict

from turnhall.client.protos import clock_message, outcome_message, ruling_message
from turnhall.gamekit import Refusal
from turnhall.matches.deals import key_hash, key_text
from turnhall.v1 import records_pb2, referee_pb2
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.lookup.to_proto import player_to_proto, ruleset_to_proto, tournament_id_of
from turnhall_services.referee.drawing import add_drawing
from turnhall_services.referee.judge import Decision
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.referee.resigning import STAND_IN_REMARK, dropouts
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Friendly


def refusal_to_proto(refusal: Refusal | None) -> records_pb2.Refusal | None:
    if refusal is None:
        return None
    return records_pb2.Refusal(reason=refusal.reason, rule=refusal.rule, message=refusal.message)


def own_rulings(decision: Decision) -> list[records_pb2.Ruling]:
    """The rulings on moves just made, for whoever made them."""
    log = decision.position.log
    first = len(log.moves) - len(decision.rulings)
    rulings = []
    for index, ruling in enumerate(decision.rulings, first):
        rulings.append(ruling_message(ruling, index + 1, in_full=True))
        rulings[-1].time_ms = log.times_ms[index]
    for note in log.notes:
        if note.index >= first:
            rulings[note.index - first].forfeit = note.forfeit
    return rulings


def match_to_proto(
    store: Store, position: MatchPosition, seat: int | None, after: int
) -> referee_pb2.Match:
    fixture, state, outcome = position.fixture, position.state, position.state.outcome
    event, ruleset = fixture.event, fixture.ruleset
    is_open = fixture.is_deal_over(store, is_finished=outcome is not None)
    is_cancelled = position.log.is_cancelled or (outcome is None and fixture.is_called_off)
    match = referee_pb2.Match(
        id=str(fixture.id),
        tournament_id=tournament_id_of(event),
        tournament_name=event.name,
        ruleset=ruleset_to_proto(event.ruleset),
        players=[player_to_proto(event.entrants[index], index) for index in fixture.entrants],
        seat=-1 if seat is None else seat,
        to_move=-1 if outcome or is_cancelled else state.to_move,
        scores=outcome.scores if outcome else state.scores,
        move_count=position.move_count,
        rulings=_rulings(position, seat, after, is_open=is_open),
        outcome=outcome_message(outcome) if outcome and not is_cancelled else None,
        cancelled=is_cancelled,
        key_hash=key_hash(ruleset, fixture.key),
        deal_over=is_open,
        key=key_text(ruleset, fixture.key) if is_open else "",
        first_holdings=position.holdings[0] if is_open else (),
        clock=clock_message(event.clock),
        error="" if outcome else event.error,
    )
    if match.to_move >= 0:
        match.paused = event.state is EventState.PAUSED
        match.turn_since.FromMilliseconds(position.since_ms)
    if isinstance(event, Friendly):
        _add_people(match, position, event)
    if fixture.schedule.corrected.edition:
        _add_corrections(store, match, fixture)
    if match.HasField("outcome") and not is_open:
        # The end's adjustments spell out the racks that were left.
        match.outcome.ClearField("lines")
    is_timing_person = match.to_move >= 0 and not fixture.player(state.to_move).version
    if is_timing_person and fixture.is_on_clock(state.to_move):
        match.move_by.FromMilliseconds(position.since_ms + position.allowance_ms())
    setup, view = ruleset.setup(lambda _: ""), state.view(seat)
    if f"{ruleset.game}_setup" in match.DESCRIPTOR.fields_by_name:
        return ParseDict({f"{ruleset.game}_setup": setup, ruleset.game: view}, match)
    match.setup_json, match.view_json = json.dumps(setup), json.dumps(view)
    add_drawing(match, position, seat)
    return match


def _add_people(match: referee_pb2.Match, position: MatchPosition, friendly: Friendly) -> None:
    have_moved = position.log.seats[len(position.fixture.opening) :]
    taken = {*friendly.taken_seats, *friendly.resigned_seats, *have_moved}
    people = (seat for seat, player in enumerate(match.players) if not player.bot)
    match.open_seats.extend(seat for seat in people if seat not in taken)
    dropped_out = () if position.log.is_cancelled else dropouts(position.log)
    match.resigned_seats.extend(sorted({*friendly.resigned_seats, *dropped_out}))
    match.next_match_id = friendly.next_match
    for ruling in match.rulings if friendly.resigned_seats else ():
        # A record has only remarks, but these are the referee's words and not the player's.
        if ruling.remark == STAND_IN_REMARK:
            ruling.note, ruling.remark = ruling.remark, ""


def _add_corrections(store: Store, match: referee_pb2.Match, fixture: Fixture) -> None:
    corrected, number = fixture.schedule.corrected, fixture.id.number
    match.has_disqualified_bot = not corrected.disqualified.isdisjoint(fixture.entrants)
    if correction := corrected.replaced_by(number, fixture.id.take):
        match.replaced, match.replaced_reason = True, correction.reason
        if store.matches.are_counted(fixture.id.tournament, [number]):
            match.replaced_by = str(fixture.id._replace(rematch=0, take=corrected.take_of(number)))


def _rulings(
    position: MatchPosition, seat: int | None, after: int, *, is_open: bool
) -> list[records_pb2.Ruling]:
    log = position.log
    notes = {note.index: note for note in log.notes} if after < position.move_count else {}
    rulings = []
    for index in range(max(0, after), len(position.rulings)):
        ruling = position.rulings[index]
        message = ruling_message(ruling, index + 1, in_full=is_open or ruling.seat == seat)
        message.time_ms = log.times_ms[index]
        message.cpu_ms = log.cpu_ms[index] if log.cpu_ms else 0
        if note := notes.get(index):
            message.forfeit = note.forfeit
            # A bot may well remark on its rack.
            message.remark = note.remark if is_open else ""
        if is_open:
            message.holdings.extend(position.holdings[index + 1])
        rulings.append(message)
    return rulings
