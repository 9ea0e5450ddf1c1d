"""Seats held by bots on their authors' machines.

A turn's clock starts when it is first sent. The author's side measures the bot's own time, and
the rest counts as lag, of which a seat has `reconnect_seconds` in each match. So a dropped
connection or a restarted referee costs no game, and a dishonest clock gains little.
"""

from collections.abc import Callable

from turnhall.bots import messages
from turnhall.errors import InputError
from turnhall.gamekit import BadNotation, Refusal
from turnhall.games.faults import check_refusal, game_fault
from turnhall.games.registry import GameUnavailable
from turnhall.matches.clock import GRACE_MS
from turnhall.runtime.limits import KB, limit
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import referee_pb2
from turnhall_services.lookup.fixtures import Fixture, find_fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import ruleset_to_proto
from turnhall_services.lookup.versions import find_version
from turnhall_services.referee.judge import Judge, Proposal, Submission
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.referee.proposals import forfeit
from turnhall_services.referee.views import own_rulings, refusal_to_proto
from turnhall_services.referee.writes import NETWORK_GRACE_MS
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, MoveLog, Note, Version
from turnhall_services.store.ids import MatchId

MAX_WAIT_MS = 20_000
_MAX_IN_HAND = 256
# As many as can be parked, so that a match in hand is found however late it was scheduled.
_WAITING_SEEN = 2000


class RemoteSeats:
    def __init__(
        self, store: Store, schedules: Schedules, judge: Judge, steady_ms: Callable[[], int]
    ) -> None:
        """`steady_ms` says for how long this referee has been able to take answers."""
        self._store = store
        self._schedules = schedules
        self._judge = judge
        self._steady_ms = steady_ms

    def own_version(self, bot: str, caller: Caller) -> Version:
        version = find_version(self._store, bot, caller)
        if not (caller.acts_as(version.owner) and version.remote):
            raise NotAllowed(f"{version.reference} is not a remote bot of {caller.name}'s.")
        return version

    def turns(
        self, request: referee_pb2.TakeTurnsRequest, version: Version
    ) -> list[referee_pb2.RemoteTurn]:
        if len(request.held) + max(0, request.room) > _MAX_IN_HAND:
            raise InputError(f"a remote bot plays at most {_MAX_IN_HAND} matches at once.")
        waiting = self._store.remote.poll(
            version.reference, request.connection, _WAITING_SEEN, MAX_WAIT_MS
        )
        if waiting is None:
            raise WrongState(f"{version.reference} has connected again from somewhere else.")
        held = {match.match_id: match.thinking for match in request.held}
        turns, room = [], request.room
        # A turn in hand uses up room too, so that no turn's clock runs while the bot is busy.
        for text in sorted(map(str, waiting), key=lambda text: text not in held):
            is_held = text in held
            is_thinking = held.pop(text, False)
            if not is_thinking and (is_held or room > 0):
                turn = self._turn_unless_broken(text, version)
                if turn is not None:
                    turns.append(turn)
                    room -= 1
        ends = (self._end(text, version) for text, thinking in held.items() if not thinking)
        return [end for end in ends if end is not None] + turns

    def _turn_unless_broken(self, text: str, version: Version) -> referee_pb2.RemoteTurn | None:
        """One game's failure must not keep the bot from its others."""
        try:
            fixture = find_fixture(self._schedules, text)
        except GameUnavailable:
            return None
        try:
            return self._turn(fixture, version)
        except Exception as error:
            self._give_up(fixture.id, error)
            return None

    def _turn(self, fixture: Fixture, version: Version) -> referee_pb2.RemoteTurn | None:
        event = fixture.event
        # A turn whose clock runs is sent again even in a pause, or the pause would count as lag.
        is_paused = event.state is EventState.PAUSED
        if is_paused and not self._store.remote.delivery(fixture.id, 0).delivered_ms:
            return None
        position = self._judge.positions.read(fixture)
        state, count = position.state, position.move_count
        if state.outcome or not _sits(fixture, state.to_move, version):
            return None
        if self._store.now_ms() < position.since_ms + fixture.pace_ms:
            return None
        allowance_ms = position.allowance_ms()
        lag_ms = self._store.remote.delivery(fixture.id, state.to_move).lag_ms
        within_ms = allowance_ms + NETWORK_GRACE_MS + max(0, _lag_budget_ms() - lag_ms)
        if not self._store.remote.deliver(version.reference, fixture.id, count, within_ms):
            return None
        seed = messages.turn_seed(fixture.turn_seeds()[state.to_move], count)
        line = messages.turn_line(
            fixture.ruleset,
            state,
            allowance_ms,
            seed,
            position.rulings,
            version.placements,
            version.redemptions,
        )
        return _remote_turn(position, state.to_move, line)

    def _end(self, match_id: str, version: Version) -> referee_pb2.RemoteTurn | None:
        fixture = find_fixture(self._schedules, match_id)
        seats = [seat for seat in range(len(fixture.entrants)) if _sits(fixture, seat, version)]
        if not seats:
            raise NotAllowed(f"{version.reference} has no seat in {fixture.id}.")
        position = self._judge.positions.read(fixture)
        outcome = position.state.outcome
        if outcome is None and not fixture.is_called_off:
            return None
        line = messages.end_line(outcome, seats[0], position.rulings) if outcome else b""
        end = _remote_turn(position, seats[0], line)
        end.ended = True
        return end

    def answer(
        self, request: referee_pb2.AnswerTurnRequest, caller: Caller
    ) -> referee_pb2.AnswerTurnResponse:
        if request.forfeit and request.forfeit not in messages.FORFEIT_CAUSES:
            raise InputError(f"a forfeit's cause is one of {', '.join(messages.FORFEIT_CAUSES)}.")
        fixture = find_fixture(self._schedules, request.match_id)
        submission = Submission(
            fixture, request.after_move, lambda position: self._propose(position, request, caller)
        )
        try:
            [decision] = self._judge.submit([submission])
        except Exception as error:
            fault = self._give_up(fixture.id, error)
            refusal = refusal_to_proto(Refusal("BROKEN_GAME", "", fault))
            return referee_pb2.AnswerTurnResponse(refusal=refusal)
        if decision.refusal:
            return referee_pb2.AnswerTurnResponse(refusal=refusal_to_proto(decision.refusal))
        ruling, notes = own_rulings(decision)[0], decision.position.log.notes
        detail = next((note.detail for note in notes if note.index == ruling.number - 1), "")
        return referee_pb2.AnswerTurnResponse(ruling=ruling, detail=detail)

    def _give_up(self, match_id: MatchId, error: Exception) -> str:
        """Pause play, so that the bot doesn't lose on time to a broken game. Or raise the error."""
        if not (fault := game_fault(error)):
            raise error
        self._schedules.give_up(match_id.tournament, f"match {match_id} failed: {fault}")
        self._store.remote.take_back(match_id)
        return fault

    def _propose(
        self, position: MatchPosition, request: referee_pb2.AnswerTurnRequest, caller: Caller
    ) -> Proposal:
        fixture, seat = position.fixture, position.state.to_move
        version = fixture.player(seat).version
        delivered_ms, lag_ms = self._store.remote.delivery(fixture.id, seat)
        if not (version and version.remote and caller.acts_as(version.owner) and delivered_ms):
            raise Refusal("NOT_YOUR_SEAT", "", f"no turn of {caller.name}'s waits in this match.")
        time_ms, allowance_ms = max(0, request.time_ms), position.allowance_ms()
        if fixture.player(seat).withdrawn:
            return forfeit(position, WALKOVER, "it was withdrawn.")
        if request.forfeit:
            return forfeit(position, request.forfeit, request.detail, time_ms)
        # An outage of our own, however long, is not the bot's lag.
        elapsed_ms = min(self._store.now_ms() - delivered_ms, self._steady_ms())
        lag_ms += max(0, elapsed_ms - time_ms - NETWORK_GRACE_MS)
        if time_ms > allowance_ms + GRACE_MS:
            return forfeit(position, messages.TIMEOUT, f"no answer in {allowance_ms} ms.", time_ms)
        if lag_ms > _lag_budget_ms():
            detail = f"its connection lost over {limit('reconnect_seconds')} s in this match."
            return forfeit(position, messages.TIMEOUT, detail, time_ms)
        move = ""
        try:
            if len(request.line) > limit("bot_line_kb") * KB:
                raise BadNotation(f"The line is past the limit of {limit('bot_line_kb')} KB.")
            move, remark = messages.parse_answer(request.line, fixture.ruleset)
            position.state.play(seat, move)
        except Refusal as refusal:
            check_refusal(fixture.ruleset, position.state, move, refusal)
            is_move = not isinstance(refusal, BadNotation)
            cause = messages.ILLEGAL_MOVE if is_move else messages.BAD_OUTPUT
            detail = f"it answered {messages.quoted(request.line)}: {refusal.message}"
            return forfeit(position, cause, f"{detail} ({refusal.rule})", time_ms)
        notes = [Note(position.move_count, remark)] if remark else []
        return Proposal(MoveLog([seat], [move], [time_ms], notes), lag=(seat, lag_ms))


def _lag_budget_ms() -> int:
    return 1000 * limit("reconnect_seconds")


def _sits(fixture: Fixture, seat: int, version: Version) -> bool:
    sitting = fixture.player(seat).version
    return sitting is not None and sitting.reference == version.reference


def _remote_turn(position: MatchPosition, seat: int, line: bytes) -> referee_pb2.RemoteTurn:
    fixture = position.fixture
    event, players = fixture.event, len(fixture.entrants)
    return referee_pb2.RemoteTurn(
        match_id=str(fixture.id),
        after_move=position.move_count,
        ruleset=ruleset_to_proto(event.ruleset),
        start_line=messages.start_line(
            fixture.name,
            fixture.ruleset,
            seat,
            players,
            fixture.clock(seat),
            str,
            fixture.params(seat),
        ),
        line=line,
    )
