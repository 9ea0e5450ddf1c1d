"""RefereeService."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial

from google.protobuf.json_format import MessageToDict

from turnhall.client.protos import can_replay, outcome_message, ruling_message
from turnhall.errors import InputError
from turnhall.gamekit import RESIGN, BadNotation, Refusal, Ruleset
from turnhall.games.registry import game_named
from turnhall.matches.deals import is_guarded
from turnhall.v1 import referee_pb2 as pb
from turnhall.v1.bot_protocol_pb2 import Move
from turnhall.v1.records_pb2 import MatchSummary, Ruling
from turnhall.v1.referee_pb2_grpc import RefereeServiceServicer
from turnhall_services.lookup.fixtures import Fixture, find_fixture
from turnhall_services.lookup.schedules import AnySchedule, Schedules
from turnhall_services.lookup.to_proto import (
    record_to_proto,
    ruleset_to_proto,
    summary_to_proto,
    tournament_id_of,
)
from turnhall_services.referee import friendlies, proposals
from turnhall_services.referee.judge import Decision, Judge, Proposal, Submission
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.referee.remote import MAX_WAIT_MS, RemoteSeats
from turnhall_services.referee.resigning import dropouts
from turnhall_services.referee.timekeeper import Timekeeper
from turnhall_services.referee.views import match_to_proto, own_rulings, refusal_to_proto
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed, NotFound, WrongState
from turnhall_services.rpc.paging import MAX_SIZE, page_of
from turnhall_services.rpc.waiting import changes
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Friendly, Role
from turnhall_services.store.ids import MatchId
from turnhall_services.store.matches import turns_key_of

# A quick game can move on between the read and the write.
_TRIES = 5
_MAX_BATCHES = 2000
_WATCH_POLL_S = 2.0
_REMOTE_POLL_S = 0.5


class RefereeService(RefereeServiceServicer):
    def __init__(self, store: Store, schedules: Schedules) -> None:
        self._store = store
        self._schedules = schedules
        self._judge = Judge(store)
        self.timekeeper = Timekeeper(store, schedules, self._judge)
        self._remote = RemoteSeats(store, schedules, self._judge, self.timekeeper.steady_ms)

    def CreateMatch(self, request: pb.CreateMatchRequest, _: object) -> pb.CreateMatchResponse:
        return friendlies.create_friendly(
            self._store, self._schedules, self._judge, request, current_caller()
        )

    def TakeSeat(self, request: pb.TakeSeatRequest, _: object) -> pb.TakeSeatResponse:
        fixture, seat = self._held_seat(request.match_id, request.seat_token)
        friendlies.take_seat(self._store, fixture, seat, request.name)
        return pb.TakeSeatResponse()

    def PlayAgain(self, request: pb.PlayAgainRequest, _: object) -> pb.PlayAgainResponse:
        last, seat = self._held_seat(request.match_id, request.seat_token)
        match_id = friendlies.play_again(
            self._store, self._schedules, self._judge, last, request.visitor, current_caller()
        )
        token = friendlies.next_seat_token(find_fixture(self._schedules, match_id), seat)
        return pb.PlayAgainResponse(match_id=match_id, seat_token=token)

    async def SubmitMoves(
        self, requests: AsyncIterator[pb.SubmitMovesRequest], _: object
    ) -> AsyncIterator[pb.SubmitMovesResponse]:
        caller = current_caller()
        async for request in requests:
            yield await asyncio.to_thread(self._rule_on_batches, request, caller)

    def _rule_on_batches(
        self, request: pb.SubmitMovesRequest, caller: Caller
    ) -> pb.SubmitMovesResponse:
        if caller.role is not Role.WORKER if request.lease else not request.seat_tokens:
            raise NotAllowed("only a worker with a lease, or a seat's holder, can move.")
        ids = {batch.match_id for batch in request.batches}
        if (
            len(ids) < len(request.batches)
            or max(len(ids), len(request.seat_tokens)) > _MAX_BATCHES
        ):
            raise InputError(f"send at most {_MAX_BATCHES} batches at once, one for each match.")
        schedules: dict[str, AnySchedule] = {}
        submissions = []
        for batch in request.batches:
            match_id = MatchId.parse(batch.match_id)
            if match_id and match_id.tournament in schedules:
                fixture = Fixture(schedules[match_id.tournament], match_id)
            else:
                fixture = find_fixture(self._schedules, batch.match_id)
                schedules[fixture.id.tournament] = fixture.schedule
            if request.lease:
                propose = partial(
                    proposals.from_worker,
                    batch=batch,
                    worker=request.worker,
                    files=self._store.files,
                )
            else:
                held = {s for s in map(fixture.seat_of, request.seat_tokens) if s is not None}
                if not held:
                    raise _no_such_seat()
                propose = partial(_from_holder, batch=batch, held=held, now_ms=self._store.now_ms())
            submissions.append(Submission(fixture, batch.after_move, propose))
        decisions = self._judge.submit(submissions, request.lease)
        response = pb.SubmitMovesResponse(watched=any(each.is_watched for each in decisions))
        for batch, decision in zip(request.batches, decisions, strict=True):
            response.verdicts.add(
                match_id=batch.match_id,
                move_count=decision.position.move_count,
                finished=decision.position.state.outcome is not None,
                refusal=refusal_to_proto(decision.refusal),
                rulings=own_rulings(decision) if request.with_rulings else None,
            )
        return response

    def SubmitMove(self, request: pb.SubmitMoveRequest, _: object) -> pb.SubmitMoveResponse:
        fixture, seat = self._held_seat(request.match_id, request.seat_token)

        def propose(position: MatchPosition) -> Proposal:
            move = _notation(request.move, fixture.ruleset)
            return proposals.from_people(position, (seat,), [seat], [move], self._store.now_ms())

        after_move = request.after_move if request.HasField("after_move") else None
        [decision] = self._judge.submit([Submission(fixture, after_move, propose)])
        if refusal := decision.refusal:
            is_resigning = (
                refusal.reason == "NOT_YOUR_TURN"
                and _notation(request.move, fixture.ruleset).strip().lower() == RESIGN
                and seat not in dropouts(decision.position.log)
            )
            if not is_resigning:
                return pb.SubmitMoveResponse(refusal=refusal_to_proto(refusal))
            return self._resign_out_of_turn(fixture, seat)
        outcome = decision.position.state.outcome
        return pb.SubmitMoveResponse(
            ruling=own_rulings(decision)[0], outcome=outcome_message(outcome) if outcome else None
        )

    def _resign_out_of_turn(self, fixture: Fixture, seat: int) -> pb.SubmitMoveResponse:
        def resign(friendly: Friendly) -> None:
            friendly.resigned_seats = sorted({*friendly.resigned_seats, seat})

        is_in_time = self._store.friendlies.change(fixture.event.id, resign)
        event = fixture.schedule.latest()
        assert isinstance(event, Friendly)
        decision = self._insist(
            fixture, partial(proposals.resignations, resigned=event.resigned_seats)
        )
        if not is_in_time:
            return pb.SubmitMoveResponse(refusal=refusal_to_proto(decision.refusal))
        ruling = next((each for each in own_rulings(decision) if each.seat == seat), None)
        outcome = decision.position.state.outcome
        return pb.SubmitMoveResponse(
            ruling=ruling,
            outcome=outcome_message(outcome) if outcome else None,
            resignation_waits=ruling is None,
        )

    def _insist(self, fixture: Fixture, propose: Callable[[MatchPosition], Proposal]) -> Decision:
        """Submit wherever the match stands, and again if it has moved on meanwhile."""
        for _attempt in range(_TRIES):
            [decision] = self._judge.submit([Submission(fixture, None, propose)])
            if not decision.refusal or decision.refusal.reason != "WRONG_MOVE_NUMBER":
                break
        return decision

    def PreviewMove(self, request: pb.PreviewMoveRequest, _: object) -> pb.PreviewMoveResponse:
        fixture, seat = self._held_seat(request.match_id, request.seat_token)
        position = self._judge.positions.read(fixture)
        try:
            after, ruling = position.state.play(seat, _notation(request.move, fixture.ruleset))
        except Refusal as refusal:
            return pb.PreviewMoveResponse(refusal=refusal_to_proto(refusal))
        number = position.move_count + 1
        if is_guarded(fixture.ruleset) and not game_named(fixture.ruleset.game).has_safe_previews:
            # What the move would do could tell the next dice, or what the others have chosen.
            legal = Ruling(number=number, seat=seat, move=ruling.move, outcome="legal")
            return pb.PreviewMoveResponse(ruling=legal)
        return pb.PreviewMoveResponse(
            ruling=ruling_message(ruling, number, in_full=True),
            ends_game=after.outcome is not None and not ruling.marks,
        )

    def _held_seat(self, match_id: str, token: str) -> tuple[Fixture, int]:
        parsed = MatchId.parse(match_id)
        known = parsed and self._judge.positions.guess(parsed)
        # A match that is over may have expired since.
        if known and known.state.outcome is None:
            fixture = known.fixture
        else:
            fixture = find_fixture(self._schedules, match_id)
        if (seat := fixture.seat_of(token)) is None:
            raise _no_such_seat()
        return fixture, seat

    def _match(self, match_id: str, token: str, after_move: int, caller: Caller) -> pb.Match:
        fixture = find_fixture(self._schedules, match_id, caller)
        seat = self._held_seat(match_id, token)[1] if token else None
        position = self._judge.positions.read(fixture)
        if not (position.is_begun or self._was_dropped(fixture)):
            raise NotFound("match", match_id, " It may not have begun yet.")
        match = match_to_proto(self._store, position, seat, after_move)
        if caller.is_staff:
            match.workers.extend(position.log.workers)
        if not match.tournament_id and match.to_move >= 0:
            match.lacking.extend(self._store.lines.lacking(fixture.id.tournament))
        if seat is not None and match.next_match_id:
            with suppress(NotFound):
                following = find_fixture(self._schedules, match.next_match_id)
                match.next_seat_token = friendlies.next_seat_token(following, seat)
        return match

    def _was_dropped(self, fixture: Fixture) -> bool:
        """Calling off a match deletes its moves, but links to it should still say what happened."""
        tournament_id, number = fixture.id.tournament, fixture.id.number
        return fixture.is_called_off and (
            fixture.is_replaced or not self._store.matches.are_counted(tournament_id, [number])
        )

    def GetMatch(self, request: pb.GetMatchRequest, _: object) -> pb.GetMatchResponse:
        match = self._match(
            request.match_id, request.seat_token, request.after_move, current_caller()
        )
        return pb.GetMatchResponse(match=match)

    async def WatchMatch(
        self, request: pb.WatchMatchRequest, _: object
    ) -> AsyncIterator[pb.WatchMatchResponse]:
        caller = current_caller()
        read = partial(self._match, request.match_id, request.seat_token)
        match = await asyncio.to_thread(read, request.after_move, caller)
        yield pb.WatchMatchResponse(match=match)
        async with changes(self._store, f"match:{match.id}") as wait:
            while match.to_move >= 0:
                await wait(_WATCH_POLL_S)
                try:
                    latest = await asyncio.to_thread(read, match.move_count, caller)
                except NotFound:
                    latest = None
                # Cancelling deletes the moves of unfinished matches. A watcher keeps them.
                if latest is None or (latest.cancelled and latest.move_count < match.move_count):
                    latest = _without_rulings(match)
                    latest.cancelled, latest.paused, latest.to_move = True, False, -1
                if latest != _without_rulings(match):
                    match = latest
                    yield pb.WatchMatchResponse(match=match)

    def CancelMatch(self, request: pb.CancelMatchRequest, _: object) -> pb.CancelMatchResponse:
        user, fixture = current_caller().name, find_fixture(self._schedules, request.match_id)
        decision = self._insist(fixture, partial(proposals.cancelling, user=user))
        if decision.refusal is None:
            tournament_id = tournament_id_of(fixture.event)
            self._store.audit.add(
                user, "cancel match", str(fixture.id), tournament_id=tournament_id
            )
        if not decision.position.log.is_cancelled:
            raise WrongState(f"{fixture.id} can't be cancelled: {decision.refusal}")
        return pb.CancelMatchResponse()

    def GetRecord(self, request: pb.GetRecordRequest, _: object) -> pb.GetRecordResponse:
        fixture = find_fixture(self._schedules, request.match_id, current_caller())
        log = fixture.open_log(self._store, "the record waits")
        return pb.GetRecordResponse(record=record_to_proto(fixture, log, current_caller()))

    def ListLiveMatches(
        self, request: pb.ListLiveMatchesRequest, _: object
    ) -> pb.ListLiveMatchesResponse:
        caller = current_caller()
        page, wanted = page_of(request), request.tournament_id
        wanted = wanted and self._schedules.named(wanted, caller).tournament.id
        seen: dict[str, AnySchedule | None] = {}
        found: list[MatchSummary] = []
        now_ms = self._store.now_ms()
        for match_id, scores, moved_ms in self._store.matches.live(0, 2 * MAX_SIZE):
            if wanted in ("", match_id.tournament) and len(found) <= page.start + page.size:
                if match_id.tournament not in seen:
                    schedule = self._schedules.of_event(match_id.tournament)
                    is_shown = (
                        schedule is not None
                        and schedule.event.state is EventState.RUNNING
                        and schedule.is_listed_for(caller)
                        and can_replay(ruleset_to_proto(schedule.event.ruleset))
                    )
                    seen[match_id.tournament] = schedule if is_shown else None
                if schedule := seen[match_id.tournament]:
                    entrants = Fixture(schedule, match_id).entrants
                    found.append(summary_to_proto(schedule, match_id, entrants, scores))
                    found[-1].idle_seconds = max(0, now_ms - moved_ms) // 1000
        matches, token = page.cut(found)
        return pb.ListLiveMatchesResponse(matches=matches, next_page_token=token)

    async def TakeTurns(self, request: pb.TakeTurnsRequest, _: object) -> pb.TakeTurnsResponse:
        give_up = time.monotonic() + min(request.wait_ms, MAX_WAIT_MS) / 1000
        version = await asyncio.to_thread(self._remote.own_version, request.bot, current_caller())
        async with changes(self._store, turns_key_of(version.reference)) as wait:
            while True:
                turns = await asyncio.to_thread(self._remote.turns, request, version)
                if turns or time.monotonic() >= give_up:
                    return pb.TakeTurnsResponse(turns=turns)
                await wait(min(_REMOTE_POLL_S, give_up - time.monotonic()))

    def AnswerTurn(self, request: pb.AnswerTurnRequest, _: object) -> pb.AnswerTurnResponse:
        return self._remote.answer(request, current_caller())


def _without_rulings(match: pb.Match) -> pb.Match:
    copy = pb.Match()
    copy.CopyFrom(match)
    copy.ClearField("rulings")
    return copy


def _from_holder(
    position: MatchPosition, batch: pb.MoveBatch, held: set[int], now_ms: int
) -> Proposal:
    proposal = proposals.from_people(position, held, batch.seats, batch.moves, now_ms)
    return proposal._replace(claim=proposals.claim_in(batch))


def _no_such_seat() -> NotAllowed:
    return NotAllowed("that seat token belongs to no seat of this match.")


def _notation(move: Move, ruleset: Ruleset) -> str:
    kind = move.WhichOneof("kind")
    if kind == ruleset.game:
        return ruleset.notation(
            MessageToDict(getattr(move, kind), preserving_proto_field_name=True)
        )
    if kind != "notation":
        raise BadNotation(f'give the move as "notation" or as "{ruleset.game}".')
    return move.notation
