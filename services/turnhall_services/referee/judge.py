"""The one way that a move gets into a match: rule on it, store it, and only then answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from turnhall.gamekit import Refusal, Ruling
from turnhall_services.lookup.fixtures import Fixture
from turnhall_services.referee.endings_log import EndingsLog
from turnhall_services.referee.positions import MatchPosition, Positions
from turnhall_services.referee.resigning import owed_moves
from turnhall_services.referee.writes import batch_for
from turnhall_services.store import Store
from turnhall_services.store.documents import Friendly, MoveLog, Tournament, joined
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
    propose: Callable[[MatchPosition], Proposal]
    """Raises `Refusal` if the sender may not make the moves in this position."""


class Decision(NamedTuple):
    position: MatchPosition
    """After the moves; or, if they are refused, as far as the referee knows."""
    rulings: Sequence[Ruling] = ()
    """On the moves proposed, and then on any that a resignation out of turn has added."""
    refusal: Refusal | None = None
    is_watched: bool = False


_NOT_STORED = {
    Stored.OVER: ("GAME_OVER", "G1", "the match is over."),
    Stored.CANCELLED: ("CANCELLED", "", "the tournament was cancelled."),
    Stored.LEASE_LOST: ("LEASE_LOST", "", "the lease has run out, or doesn't cover this match."),
    Stored.STALE: ("WRONG_MOVE_NUMBER", "", "the match has moved on."),
}


class Judge:
    """It rules from a cached position where it can: the store checks every move's number."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.positions = Positions(store)
        self._endings = EndingsLog(store)

    def submit(self, submissions: Sequence[Submission], lease: str = "") -> list[Decision]:
        decisions = self._try(lease, [(each, self._guess(each)) for each in submissions])
        for index, (submission, decision) in enumerate(zip(submissions, decisions, strict=True)):
            # The guess may have been behind another referee's moves.
            if decision.refusal:
                if isinstance(submission.fixture.event, Friendly):
                    submission.fixture.schedule.latest()
                latest = self.positions.read(submission.fixture)
                [decisions[index]] = self._try(lease, [(submission, latest)])
        return decisions

    def _guess(self, submission: Submission) -> MatchPosition:
        fixture = submission.fixture
        if known := self.positions.guess(fixture.id):
            return known._replace(fixture=fixture)
        # A worker's first batch is often the whole game, and then nothing need be read at all.
        if submission.after_move == 0 and isinstance(fixture.event, Tournament):
            return MatchPosition.first(fixture)
        return self.positions.read(fixture)

    def _try(self, lease: str, attempts: list[tuple[Submission, MatchPosition]]) -> list[Decision]:
        decisions: list[Decision] = []
        batches: dict[int, Batch] = {}
        now_ms = self._store.now_ms()
        for index, (submission, before) in enumerate(attempts):
            try:
                decision, batches[index] = _rule(submission, before, now_ms, lease)
            except Refusal as refusal:
                decision = Decision(before, refusal=refusal)
            decisions.append(decision)
        outcomes = (
            self._store.matches.store(lease, now_ms, list(batches.values())) if batches else []
        )
        for index, stored in zip(batches, outcomes, strict=True):
            after = decisions[index].position
            if stored is Stored.STORED_AND_WATCHED:
                decisions[index] = decisions[index]._replace(is_watched=True)
            if stored in _NOT_STORED:
                decisions[index] = Decision(attempts[index][1], (), Refusal(*_NOT_STORED[stored]))
                continue
            self.positions.keep(after)
            if after.state.outcome:
                self._endings.note(after)
        return decisions


def _rule(
    submission: Submission, before: MatchPosition, now_ms: int, lease: str
) -> tuple[Decision, Batch]:
    event = submission.fixture.event
    resigned = event.resigned_seats if isinstance(event, Friendly) else ()
    if before.state.outcome is not None:
        raise Refusal(*_NOT_STORED[Stored.OVER])
    if submission.after_move not in (None, before.move_count):
        if lease and resigned:
            # The referee has played on from the worker's last move, which is no fault of its.
            raise Refusal(*_NOT_STORED[Stored.LEASE_LOST])
        raise Refusal(
            "WRONG_MOVE_NUMBER",
            "",
            f"the match has {before.move_count} moves, not {submission.after_move}.",
        )
    proposed, claim, lag = submission.propose(before)
    after = before.after(proposed, now_ms)
    state = after.state
    found = (True, state.outcome.scores) if state.outcome else (False, state.scores)
    if claim is not None and claim != found:
        ending = "finished" if found[0] else "not finished"
        message = f"the referee finds the match {ending}, with the scores {list(found[1])}."
        raise Refusal("WRONG_CLAIM", "", message)
    if resigned and (owed := owed_moves(after, resigned)).moves:
        proposed, after = joined((proposed, owed)), after.after(owed, now_ms)
    batch = batch_for(after, replace(proposed, moves=after.log.moves[before.move_count :]), lag)
    if isinstance(event, Friendly):
        batch.write.revision = event.revision
    return Decision(after, after.rulings[before.move_count :]), batch
