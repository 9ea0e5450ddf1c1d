"""The one way that a move gets into a match: rule on it, store it, and only then answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turnhall.gamekit import Refusal, Ruling
from turnhall_services.lookup.schedules import Fixture
from turnhall_services.referee.endings_log import EndingsLog
from turnhall_services.referee.positions import Position, replay
from turnhall_services.referee.writes import batch_for
from turnhall_services.store import Store
from turnhall_services.store.documents import MoveLog
from turnhall_services.store.ids import MatchId
from turnhall_services.store.lru import LruCache
from turnhall_services.store.matches import Batch, Stored


class Proposal(NamedTuple):
    """Moves that someone may make, not yet ruled on."""

    moves: MoveLog
    claim: tuple[bool, tuple[int, ...]] | None = None
    """Whether the sender thinks that the match is then finished, and with what scores."""
    lag: tuple[int, int] | None = None


class Submission(NamedTuple):
    fixture: Fixture
    after_move: int | None
    """None: wherever the match stands."""
    propose: Callable[[Position], Proposal]
    """Raises `Refusal` if the sender may not make the moves in this position."""


class Verdict(NamedTuple):
    position: Position
    """After the moves; or, if they are refused, as far as the referee knows."""
    rulings: Sequence[Ruling] = ()
    refusal: Refusal | None = None
    is_watched: bool = False


_NOT_STORED = {
    Stored.OVER: ("GAME_OVER", "G1", "the match is over."),
    Stored.CANCELLED: ("CANCELLED", "", "the tournament was cancelled."),
    Stored.LEASE_LOST: ("LEASE_LOST", "", "the lease has run out, or doesn't cover this match."),
    Stored.STALE: ("WRONG_MOVE_NUMBER", "", "the match has moved on."),
}


class Judge:
    """Remembers positions only to save reading them: the store checks every move's number."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._positions: LruCache[MatchId, Position] = LruCache(store.connection, 2048)
        self._endings = EndingsLog(store)

    def submit(self, submissions: Sequence[Submission], lease: str = "") -> list[Verdict]:
        verdicts = self._try(lease, [(each, self._guess(each)) for each in submissions])
        for index, (submission, verdict) in enumerate(zip(submissions, verdicts, strict=True)):
            # The guess may have been behind another referee's moves.
            if verdict.refusal:
                [verdicts[index]] = self._try(lease, [(submission, self._load(submission.fixture))])
        return verdicts

    def remembered(self, match_id: MatchId) -> Fixture | None:
        position = self._positions.get(match_id)
        return position.fixture if position else None

    def _guess(self, submission: Submission) -> Position:
        fixture = submission.fixture
        if known := self._positions.get(fixture.id):
            return known
        # A worker's first batch is often the whole game, and then nothing need be read at all.
        if submission.after_move == 0 and fixture.tournament.plan:
            return Position(fixture, fixture.start(), MoveLog())
        return self._load(fixture)

    def _load(self, fixture: Fixture) -> Position:
        self._positions.forget(fixture.id)
        return replay(self._store, fixture).position

    def _try(self, lease: str, attempts: list[tuple[Submission, Position]]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        batches: dict[int, Batch] = {}
        now_ms = self._store.now_ms()
        for index, (submission, before) in enumerate(attempts):
            try:
                verdict, batches[index] = _rule(submission, before, now_ms)
            except Refusal as refusal:
                verdict = Verdict(before, refusal=refusal)
            verdicts.append(verdict)
        outcomes = (
            self._store.matches.store(lease, now_ms, list(batches.values())) if batches else []
        )
        for index, stored in zip(batches, outcomes, strict=True):
            after = verdicts[index].position
            if stored is Stored.STORED_AND_WATCHED:
                verdicts[index] = verdicts[index]._replace(is_watched=True)
            if stored in _NOT_STORED:
                verdicts[index] = Verdict(attempts[index][1], (), Refusal(*_NOT_STORED[stored]))
            elif after.state.outcome is None:
                self._positions.put(after.fixture.id, after)
            else:
                self._positions.forget(after.fixture.id)
                self._endings.note(after)
        return verdicts


def _rule(submission: Submission, before: Position, now_ms: int) -> tuple[Verdict, Batch]:
    state = before.state
    if state.outcome is not None:
        raise Refusal(*_NOT_STORED[Stored.OVER])
    if submission.after_move not in (None, before.move_count):
        raise Refusal(
            "WRONG_MOVE_NUMBER",
            "",
            f"the match has {before.move_count} moves, not {submission.after_move}.",
        )
    proposed, claim, lag = submission.propose(before)
    rulings = []
    for seat, move in zip(proposed.seats, proposed.moves, strict=True):
        state, ruling = state.play(seat, move)
        rulings.append(ruling)
    found = (True, state.outcome.scores) if state.outcome else (False, state.scores)
    if claim is not None and claim != found:
        ending = "finished" if found[0] else "not finished"
        message = f"the referee finds the match {ending}, with the scores {list(found[1])}."
        raise Refusal("WRONG_CLAIM", "", message)
    canonical = [ruling.move for ruling in rulings]
    added = MoveLog(proposed.seats, canonical, proposed.times_ms, proposed.notes, proposed.logs)
    after = Position(submission.fixture, state, before.log + added, now_ms)
    return Verdict(after, rulings), batch_for(after, added, lag)
