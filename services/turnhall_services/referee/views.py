"""A match as one seat, or a viewer, may see it. All that is hidden is hidden here."""

import json

from google.protobuf.json_format import ParseDict

from turnhall.client.protos import clock_message, outcome_message, ruling_message
from turnhall.gamekit import Refusal
from turnhall.games.registry import game_named
from turnhall.v1 import records_pb2, referee_pb2
from turnhall_services.lookup.to_proto import shown_player, shown_ruleset
from turnhall_services.referee.judge import Verdict
from turnhall_services.referee.positions import Replay
from turnhall_services.store import Store
from turnhall_services.store.documents import State


def shown_refusal(refusal: Refusal | None) -> records_pb2.Refusal | None:
    if refusal is None:
        return None
    return records_pb2.Refusal(reason=refusal.reason, rule=refusal.rule, message=refusal.message)


def own_rulings(verdict: Verdict) -> list[records_pb2.Ruling]:
    """The rulings on moves just made, for whoever made them."""
    log = verdict.position.log
    first = len(log.moves) - len(verdict.rulings)
    rulings = []
    for index, ruling in enumerate(verdict.rulings, first):
        rulings.append(ruling_message(ruling, index + 1, in_full=True))
        rulings[-1].time_ms = log.times_ms[index]
    for note in log.notes:
        if note.index >= first:
            rulings[note.index - first].forfeit = note.forfeit
    return rulings


def shown_match(store: Store, played: Replay, seat: int | None, after: int) -> referee_pb2.Match:
    position = played.position
    fixture, state, outcome = position.fixture, position.state, position.state.outcome
    tournament, ruleset = fixture.tournament, fixture.ruleset
    is_open = fixture.is_deal_over(store, is_finished=outcome is not None)
    is_cancelled = outcome is None and tournament.state is State.CANCELLED
    match = referee_pb2.Match(
        id=str(fixture.id),
        tournament_id=tournament.id if tournament.plan else "",
        tournament_name=tournament.name,
        ruleset=shown_ruleset(tournament.ruleset),
        players=[shown_player(tournament.entrants[index], index) for index in fixture.entrants],
        seat=-1 if seat is None else seat,
        to_move=-1 if outcome or is_cancelled else state.to_move,
        scores=outcome.scores if outcome else state.scores,
        move_count=position.move_count,
        rulings=_rulings(played, seat, after, is_open=is_open),
        outcome=outcome_message(outcome) if outcome else None,
        cancelled=is_cancelled,
        key_hash=fixture.key_hash,
        deal_over=is_open,
        key=fixture.key.hex() if is_open and game_named(ruleset.game).has_chance else "",
        first_holdings=played.states[0].holdings() if is_open else (),
        clock=clock_message(tournament.clock),
        error="" if outcome else tournament.error,
    )
    if outcome and not is_open:
        # The end's adjustments spell out the racks that were left.
        match.outcome.ClearField("lines")
    is_timing_person = match.to_move >= 0 and not fixture.player(state.to_move).version
    if is_timing_person and tournament.people_on_clock:
        match.move_by.FromMilliseconds(position.since_ms + position.allowance_ms())
    setup, view = ruleset.setup(lambda _: ""), state.view(seat)
    if f"{ruleset.game}_setup" in match.DESCRIPTOR.fields_by_name:
        return ParseDict({f"{ruleset.game}_setup": setup, ruleset.game: view}, match)
    match.setup_json, match.view_json = json.dumps(setup), json.dumps(view)
    return match


def _rulings(
    played: Replay, seat: int | None, after: int, *, is_open: bool
) -> list[records_pb2.Ruling]:
    log = played.position.log
    notes = {note.index: note for note in log.notes}
    rulings = []
    for index in range(max(0, after), len(played.rulings)):
        ruling = played.rulings[index]
        message = ruling_message(ruling, index + 1, in_full=is_open or ruling.seat == seat)
        message.time_ms = log.times_ms[index]
        if note := notes.get(index):
            message.forfeit = note.forfeit
            # A bot may well remark on its rack.
            message.remark = note.remark if is_open else ""
        if is_open:
            message.holdings.extend(played.states[index + 1].holdings())
        rulings.append(message)
    return rulings
