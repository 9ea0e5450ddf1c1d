"""What each kind of sender may propose: a worker under a lease, or the holder of seats."""

from collections.abc import Collection, Sequence

from turnhall.bots.messages import FORFEIT_CAUSES, REMARK_CHARACTERS, TIMEOUT
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.gamekit import RESIGN, Refusal
from turnhall.matches.record import CANCELLED
from turnhall.runtime.limits import KB, limit
from turnhall.tournaments.results import WALKOVER
from turnhall.v1.referee_pb2 import MoveBatch
from turnhall_services.referee.judge import Proposal
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.referee.resigning import owed_moves
from turnhall_services.referee.writes import NETWORK_GRACE_MS
from turnhall_services.store.documents import DELETED_USER, MoveLog, Note
from turnhall_services.store.files import Files
from turnhall_services.store.keys import digest

DETAIL_CHARACTERS = 4000
_WORKER_CHARACTERS = 200
_MAX_TIME_MS = 2**31 - 1
_CAUSES = {"", *FORFEIT_CAUSES, WALKOVER}


def forfeit(position: MatchPosition, cause: str, detail: str, time_ms: int = 0) -> Proposal:
    note = Note(position.move_count, "", cause, detail[:DETAIL_CHARACTERS])
    return Proposal(MoveLog([position.state.to_move], [RESIGN], [time_ms], [note]))


def cancelling(position: MatchPosition, user: str) -> Proposal:
    """Seats drop out until the match is over, which is the one way that every game can end."""
    state, log = position.state, MoveLog()
    while state.outcome is None:
        log.notes.append(Note(position.move_count + len(log.moves), "", CANCELLED, f"by {user}."))
        log.seats.append(state.to_move)
        log.moves.append(RESIGN)
        log.times_ms.append(0)
        state = state.play(state.to_move, RESIGN)[0]
    return Proposal(log)


def resignations(position: MatchPosition, resigned: Collection[int]) -> Proposal:
    """Storing no moves would start the turn again, so that is refused."""
    if not (owed := owed_moves(position, resigned)).moves:
        raise Refusal("NOT_YET", "", "the seat's turn has not come.")  # untranslated
    return Proposal(owed)


def from_worker(position: MatchPosition, batch: MoveBatch, worker: str, files: Files) -> Proposal:
    """Workers are trusted with the clock, but not with other people's seats or the opening."""
    fixture, first = position.fixture, position.move_count
    seats, moves, times_ms = batch.seats[:], batch.moves[:], batch.times_ms[:]
    if not len(seats) == len(moves) == len(times_ms) or min(times_ms, default=0) < 0:
        raise InputError(f"{fixture.id}: each move needs a seat, and a time of 0 or more.")
    if len(batch.cpu_ms) not in (0, len(moves)) or min(batch.cpu_ms, default=0) < 0:
        raise InputError(
            f"{fixture.id}: give a processor time of 0 or more for each move, or none."
        )
    opening = fixture.opening[first:]
    if moves[: len(opening)] != opening[: len(moves)]:
        raise Refusal("WRONG_CLAIM", "", f"the opening is {' '.join(fixture.opening)}.")
    for seat in range(len(fixture.entrants)):
        if fixture.player(seat).is_external and seat in seats[len(opening) :]:
            raise _not_your_seat()
    notes = []
    for note in batch.notes:
        if not 0 <= note.index < len(moves) or note.forfeit not in _CAUSES:
            raise InputError(f"{fixture.id}: a note names no move of its batch, or no known cause.")
        if note.forfeit and moves[note.index] != RESIGN:
            raise Refusal("WRONG_CLAIM", "G3", f'a forfeit is the move "{RESIGN}".')
        remark = printable(note.remark[:REMARK_CHARACTERS])
        notes.append(
            Note(first + note.index, remark, note.forfeit, note.detail[:DETAIL_CHARACTERS])
        )
    seat_numbers = range(len(fixture.entrants))
    if len(batch.logs) > len(seat_numbers) or any(e.seat not in seat_numbers for e in batch.logs):
        raise InputError(f"{fixture.id}: a batch holds at most one log for each seat.")
    logs = [
        (log.seat, files.write_log(log.text[-limit("bot_log_kb") * KB :], digest(bot.lasting_id)))
        for log in batch.logs
        if (bot := fixture.player(log.seat).version) and not DELETED_USER.fullmatch(bot.owner)
    ]
    cpu_ms = batch.cpu_ms[:] if any(batch.cpu_ms) else []
    workers = [printable(worker[:_WORKER_CHARACTERS])] if worker else []
    return Proposal(MoveLog(seats, moves, times_ms, notes, logs, cpu_ms, workers), claim_in(batch))


def claim_in(batch: MoveBatch) -> tuple[bool, tuple[int, ...]] | None:
    return (batch.claim.finished, tuple(batch.claim.scores)) if batch.HasField("claim") else None


def from_people(
    position: MatchPosition,
    held: Collection[int],
    seats: Sequence[int],
    moves: Sequence[str],
    now_ms: int,
) -> Proposal:
    """The referee runs the clock. Moves after the first were made in no time."""
    if len(seats) != len(moves) or not moves:
        raise InputError(f"{position.fixture.id}: send one move or more, each with its seat.")
    for seat in seats:
        if seat not in held:
            raise _not_your_seat()
    elapsed_ms = min(max(0, now_ms - position.since_ms), _MAX_TIME_MS) * bool(position.since_ms)
    if position.fixture.is_on_clock(seats[0]) and seats[0] == position.state.to_move:
        allowance_ms = position.allowance_ms()
        if elapsed_ms > allowance_ms + NETWORK_GRACE_MS:
            return forfeit(position, TIMEOUT, f"no move in {allowance_ms} ms.", elapsed_ms)
    return Proposal(MoveLog(list(seats), list(moves), [elapsed_ms] + [0] * (len(moves) - 1)))


def _not_your_seat() -> Refusal:
    return Refusal("NOT_YOUR_SEAT", "", "the sender doesn't hold the seat that would move.")
