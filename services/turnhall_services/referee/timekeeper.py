"""Runs the clock of parked matches: a person or a remote bot that never moves forfeits."""

import logging
import time

from turnhall.bots.messages import NO_START, TIMEOUT
from turnhall.errors import InputError
from turnhall.gamekit import Refusal
from turnhall.games.faults import game_fault
from turnhall.runtime.limits import limit
from turnhall.tournaments.results import WALKOVER
from turnhall_services.lookup.fixtures import find_fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.referee.judge import Judge, Proposal, Submission
from turnhall_services.referee.positions import MatchPosition
from turnhall_services.referee.proposals import forfeit
from turnhall_services.referee.writes import wait_limit_ms
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState
from turnhall_services.store.file_calls import FileStoreOutage
from turnhall_services.store.ids import MatchId
from turnhall_services.store.periodic import PeriodicJob

log = logging.getLogger(__name__)

_LOOK_AGAIN_MS = 2000
_READ_AGAIN_MS = 60_000
_BREAK_S = 5.0


class Timekeeper:
    def __init__(self, store: Store, schedules: Schedules, judge: Judge) -> None:
        self._store = store
        self._schedules = schedules
        self._judge = judge
        self.job = PeriodicJob(store, "timekeeper", self._step, period_s=store.timings.sweep_s)
        self._seen_paused: set[MatchId] = set()

    def steady_ms(self) -> int:
        """How long this referee has worked without a break. 0 until it notices that one is over."""
        now = time.monotonic()
        is_back = now - self.job.succeeded_at < _BREAK_S
        return round(1000 * (now - self.job.steady_since)) if is_back else 0

    def _step(self) -> None:
        for match_id in self._store.matches.overdue():
            try:
                self._look_at(match_id)
            except Exception as error:
                # Its game is broken, or its word list is gone or out of reach. Other clocks run on.
                if not (isinstance(error, InputError | FileStoreOutage) or game_fault(error)):
                    raise
                log.error("its clock can't be run: %s", error, extra={"match": str(match_id)})
                self._seen_paused.add(match_id)
                self._store.matches.postpone(match_id, self._store.now_ms() + _READ_AGAIN_MS)

    def _look_at(self, match_id: MatchId) -> None:
        fixture = find_fixture(self._schedules, str(match_id))
        if fixture.event.state.is_over:
            self._store.matches.drop_unfinished(match_id.tournament)
            return
        [decision] = self._judge.submit([Submission(fixture, None, self._call_time)])
        if decision.refusal:
            self._store.matches.postpone(match_id, self._store.now_ms() + _LOOK_AGAIN_MS)

    def _call_time(self, position: MatchPosition) -> Proposal:
        fixture, seat = position.fixture, position.state.to_move
        player, waited_ms = fixture.player(seat), self._store.now_ms() - position.since_ms
        not_yet = Refusal("NOT_YET", "", "the seat still has time.")
        if player.withdrawn:
            return forfeit(position, WALKOVER, "it was withdrawn.")
        if not player.is_external or waited_ms < wait_limit_ms(position):
            raise not_yet
        if player.version is None:
            return forfeit(position, TIMEOUT, "no move in time.")
        # After an outage of our own, or a pause, a remote bot gets its whole time to come back.
        is_paused = fixture.event.state is EventState.PAUSED
        if is_paused or fixture.id in self._seen_paused:
            (self._seen_paused.add if is_paused else self._seen_paused.discard)(fixture.id)
            self._store.matches.postpone(fixture.id, self._store.now_ms() + wait_limit_ms(position))
            raise not_yet
        if min(self.steady_ms(), waited_ms - fixture.pace_ms) < wait_limit_ms(position):
            raise not_yet
        if self._store.remote.delivery(fixture.id, seat).delivered_ms:
            if not self._store.matches.is_overdue(fixture.id):
                raise not_yet
            return forfeit(position, TIMEOUT, "it took its turn, and never answered.")
        if self._store.remote.is_playing(player.version.reference):
            raise not_yet
        has_moved = seat in position.log.seats[len(fixture.opening) :]
        detail = f"it was not connected for {limit('reconnect_seconds')} s. Run `bot connect`."
        return forfeit(position, TIMEOUT if has_moved else NO_START, detail)
