"""WorkService: hands out games and checks, and decides what a failure means."""

import asyncio
import logging
import math
from functools import partial

from turnhall.bots import HALL_COULD_NOT_CHECK
from turnhall.errors import InputError
from turnhall.games.faults import game_fault
from turnhall.games.registry import installed_games, is_available
from turnhall.runtime.limits import KB
from turnhall.v1 import work_pb2 as pb
from turnhall.v1.work_pb2_grpc import WorkServiceServicer
from turnhall_services.coordinator.jobs.abilities import abilities_of
from turnhall_services.coordinator.jobs.idle_slots import IdleSlots
from turnhall_services.coordinator.jobs.to_proto import add_check, run_to_proto
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.versions import find_version
from turnhall_services.rpc.access import current_caller
from turnhall_services.store import Store
from turnhall_services.store.documents import VersionState, Worker
from turnhall_services.store.leases import (
    MAX_GAMES_IN_RUN,
    CheckLease,
    EndedLease,
    Ending,
    Renewal,
    RunLease,
    WarmBots,
)

log = logging.getLogger(__name__)

# Failures at the same move of the same game, before the organizer is asked to look.
MAX_FAILURES = 8
# The same while some worker has yet to try: the fault may be one machine's, and the rest busy.
_MAX_FAILURES_ON_SOME = 100
_MAX_CHECK_CHARACTERS = 32 * KB
_MAX_TEXT_CHARACTERS = 500
# Room for the trace of a broken game.
_MAX_FAILURE_CHARACTERS = 1500
_MAX_WARM_TOURNAMENTS = 32
_MAX_WARM_BOTS = 1024


class WorkService(WorkServiceServicer):
    def __init__(self, store: Store, schedules: Schedules, director: Director) -> None:
        self._store = store
        self._schedules = schedules
        self._director = director
        self.idle_slots = IdleSlots(store)

    async def AwaitWork(self, request: pb.AwaitWorkRequest, _: object) -> pb.AwaitWorkResponse:
        # Reading the rules' versions may import a game.
        abilities = await asyncio.to_thread(abilities_of, request.claim)
        return pb.AwaitWorkResponse(has_work=await self.idle_slots.await_work(abilities))

    def ClaimWork(self, request: pb.ClaimWorkRequest, _: object) -> pb.ClaimWorkResponse:
        worker, slot = request.worker[:_MAX_TEXT_CHARACTERS], request.slot[:_MAX_TEXT_CHARACTERS]
        warm = {
            each.tournament_id[:_MAX_TEXT_CHARACTERS]: WarmBots(
                each.entrants[:_MAX_WARM_BOTS], max(0, each.room)
            )
            for each in request.warm[:_MAX_WARM_TOURNAMENTS]
        }
        lease = self._store.leases.claim(worker, abilities_of(request), slot, warm)
        if lease is None:
            return pb.ClaimWorkResponse()
        response = pb.ClaimWorkResponse(lease=lease.token, lease_ms=self._store.timings.lease_ms)
        try:
            if isinstance(lease, CheckLease):
                add_check(self._store, find_version(self._store, lease.version), response)
            elif self._cancel_if_rival_is_gone(lease):
                return pb.ClaimWorkResponse()
            else:
                response.run.CopyFrom(run_to_proto(self._store, self._schedules, lease))
        except Exception as error:
            # Such as a word list gone from the file store, or a broken game. It is not passed on,
            # since a worker stops when its claim is refused.
            if not ((fault := game_fault(error)) or isinstance(error, InputError)):
                raise
            if ended := self._store.leases.end(lease.token, "failed"):
                self.after_lease(ended, fault or str(error))
            return pb.ClaimWorkResponse()
        return response

    def _cancel_if_rival_is_gone(self, lease: RunLease) -> bool:
        """Walkovers would spoil an experiment's figures."""
        schedule = self._schedules.get(lease.tournament_id)
        if not (schedule and schedule.tournament.experiment):
            return False
        versions = [each.version for each in schedule.tournament.entrants if each.version]
        if gone := self._store.bots.deleted_among(versions):
            cancel = partial(
                lifecycle.cancel, self._store, user="", why=f"{min(gone)} was deleted."
            )
            self._director.wind_up(self._store.tournaments.change(lease.tournament_id, cancel))
            self._store.leases.end(lease.token, "released")
        return bool(gone)

    def RenewLease(self, request: pb.RenewLeaseRequest, _: object) -> pb.RenewLeaseResponse:
        keep_before = request.give_back_from if request.HasField("give_back_from") else None
        renewal = self._store.leases.renew(request.lease, keep_before)
        return pb.RenewLeaseResponse(
            stop=renewal is Renewal.STOP,
            others_wait=renewal in (Renewal.OTHERS_WAIT, Renewal.GIVE_WAY),
            give_way=renewal is Renewal.GIVE_WAY,
        )

    def ReleaseLease(self, request: pb.ReleaseLeaseRequest, _: object) -> pb.ReleaseLeaseResponse:
        if request.HasField("check"):
            self._settle_check(request.lease, request.check)
            return pb.ReleaseLeaseResponse()
        game_ms = max(0.0, request.game_ms) if math.isfinite(request.game_ms) else 0.0
        how: Ending = "failed" if request.failure else "released"
        worker = self._store.leases.holder(request.lease) if request.failure else ""
        overloaded_games = min(max(0, request.overloaded_games), MAX_GAMES_IN_RUN)
        if ended := self._store.leases.end(request.lease, how, game_ms, overloaded_games):
            self.after_lease(ended, request.failure[:_MAX_FAILURE_CHARACTERS], worker)
        return pb.ReleaseLeaseResponse()

    def after_lease(self, ended: EndedLease, failure: str, worker: str = "") -> None:
        """Work that the hall failed at is tried again, up to a limit. `worker` reported it."""
        if ended.failures:
            about = {"match" if ended.tournament_id else "bot": ended.subject}
            about |= {"tournament": ended.tournament_id, "worker": worker}
            log.warning("failure %d: %s", ended.failures, failure, extra=about)
        is_hopeless = self._is_hopeless(ended, worker)
        if is_hopeless and ended.tournament_id:
            error = f"match {ended.subject} failed {ended.failures} times: {failure}"
            self._schedules.give_up(ended.tournament_id, error)
        elif is_hopeless:
            version = find_version(self._store, ended.subject)
            output = f"{HALL_COULD_NOT_CHECK}: {failure}"
            self._store.bots.settle(version, output, state=VersionState.FAILED)
        elif ended.tournament_id and self._is_worth_advancing(ended.tournament_id):
            self._director.advance(ended.tournament_id)

    def _is_worth_advancing(self, tournament_id: str) -> bool:
        """Going over a large bracket costs more than a game. While games wait, a sweep will do."""
        if not self._store.leases.has_unclaimed_games(tournament_id):
            return True
        # A tuning has few games open, and a comparison may need no more.
        schedule = self._schedules.get(tournament_id)
        return bool(schedule and schedule.tournament.is_test)

    def _is_hopeless(self, ended: EndedLease, worker: str) -> bool:
        if ended.failures and worker:
            failed_on = self._store.leases.note_failure(ended.subject, worker)
            able = (other for other in self._store.leases.workers() if other.meets(ended.needs))
            if any(other.name not in failed_on for other in able):
                return ended.failures >= _MAX_FAILURES_ON_SOME
        return ended.failures >= MAX_FAILURES

    def _settle_check(self, lease: str, check: pb.CheckResult) -> None:
        # A worker may have games that the hall lacks.
        games = tuple(game for game in dict.fromkeys(check.games) if is_available(game))
        passed = check.passed and bool(games or not check.games)
        if reference := self._store.leases.checked_version(lease):
            version = find_version(self._store, reference)
            state = VersionState.PASSED if passed else VersionState.FAILED
            output = check.output[:_MAX_CHECK_CHARACTERS]
            tried = version.games or installed_games()
            failed = tuple(game for game in tried if passed and games and game not in games)
            self._store.bots.settle(
                version, output, state=state, games=games or version.games, failed_games=failed
            )
            self._store.leases.end(lease, "released")
            log.info("a version has %s its check", state, extra={"bot": reference})

    def ReportWorker(self, request: pb.ReportWorkerRequest, _: object) -> pb.ReportWorkerResponse:
        worker = request.worker
        abilities = abilities_of(worker)
        name = worker.name[:_MAX_TEXT_CHARACTERS]
        if request.leaving:
            self._store.leases.forget_worker(name)
        else:
            version, now = worker.version[:_MAX_TEXT_CHARACTERS], self._store.now_ms()
            seen = Worker(name, worker.slots, worker.sandbox, version, worker.rules_version, now)
            seen.abilities, seen.account = abilities, current_caller().name
            if worker.problem:
                seen.problem, seen.problem_ms = worker.problem[:_MAX_TEXT_CHARACTERS], now
            self._store.leases.report_worker(seen)
        return pb.ReportWorkerResponse()
