"""One child of a worker: it claims work, does it, and says that it is there."""

import contextlib
import hashlib
import logging
import secrets
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from turnhall import __version__
from turnhall.bots.tools import TOOLS
from turnhall.client import HallClient, Refused
from turnhall.client.errors import HallFault
from turnhall.client.protos import ruleset_from_message
from turnhall.client.transfers import fetch_file
from turnhall.errors import TurnhallError, Unreachable
from turnhall.gamekit import Ruleset
from turnhall.games.faults import game_fault, watch_for_hangs
from turnhall.games.registry import GameUnavailable, own_rules_version, rules_versions
from turnhall.v1 import records_pb2, work_pb2
from turnhall_workers.builds import MachineFault
from turnhall_workers.builds.toolbox import find_tool
from turnhall_workers.built_bots import BuiltBots
from turnhall_workers.checks import check_version
from turnhall_workers.failures import Failures
from turnhall_workers.lease import CalledOff, Lease
from turnhall_workers.pinning import pin_to_free_core
from turnhall_workers.play import BotPool, RunnerStalled
from turnhall_workers.reporter import MovesLost
from turnhall_workers.runs import RunPlayer, warm_bots
from turnhall_workers.sandbox import Sandbox, SandboxError
from turnhall_workers.settings import WorkerSettings

log = logging.getLogger(__name__)

_REPORT_EVERY_S = 5.0
_DEADLINE_S = 5.0
# Games and builds check in many times a second. Fetching and compiling a word list doesn't.
_STUCK_S = 300.0
# Long enough for a person to think between a bot's moves.
_KEEP_BOTS_S = 30.0
_REPORT_AGAIN_S = 0.25
_AWAIT_AGAIN_S = 0.05
# Kinds of `Unreachable` that don't mean that the hall is away.
_NO_OUTAGE = (RunnerStalled, SandboxError, MachineFault, HallFault)


class Slot:
    """`draining_since` gives 0 until the worker is to stop. `give_up` stops it, with a reason.

    `is_well` is called every few seconds while the hall answers, and no work is stuck or failing.
    """

    def __init__(
        self,
        settings: WorkerSettings,
        draining_since: Callable[[], float],
        give_up: Callable[[str], None],
        is_well: Callable[[], None],
    ) -> None:
        self._core = pin_to_free_core() if settings.pin else None
        self._settings = settings
        self._rules = rules_versions()
        self._draining_since = draining_since
        self._give_up = give_up
        self._is_well = is_well
        self._advanced_at = time.monotonic()
        self._client = HallClient(
            settings.server, settings.token, referee=settings.referee, pinned=settings.pinned
        )
        self._pool = BotPool(Sandbox.detect(settings.no_sandbox, settings.hidden))
        self._built = BuiltBots(self._client, self._pool.sandbox)
        self._has_sandbox = self._pool.sandbox.available
        self._abilities = work_pb2.Abilities(
            tools=filter(find_tool, TOOLS), runs_submitted=self._has_sandbox or settings.no_sandbox
        )
        self._claim = work_pb2.ClaimWorkRequest(
            worker=settings.name,
            rules_version=own_rules_version(),
            game_rules=self._rules,
            abilities=self._abilities,
            slot=secrets.token_hex(4),
        )
        self._ruleset = lru_cache(maxsize=8)(self._fetch_ruleset)
        self._working = threading.Lock()
        self._idle_since = time.monotonic()
        self._failures = Failures()
        self._last_warning = ""
        watch_for_hangs()
        threading.Thread(target=self._keep_reporting, name="presence", daemon=True).start()

    def await_work(self) -> None:
        """In place of a task from Celery: wait a moment at the coordinator, and do what comes."""
        asked_at = time.monotonic()
        try:
            request = work_pb2.AwaitWorkRequest(claim=self._claim)
            if self._client.work.AwaitWork(request, timeout=_DEADLINE_S).has_work:
                self.work()
        except TurnhallError as error:
            self._note(error)
        # A claim that keeps failing mustn't spin.
        time.sleep(max(0, asked_at + _AWAIT_AGAIN_S - time.monotonic()))

    def work(self) -> None:
        """Return when nothing is left to claim. If the hall is away, it sends a task later."""
        with self._working:
            try:
                while not self._draining_since():
                    self._advanced_at = time.monotonic()
                    request = work_pb2.ClaimWorkRequest(warm=warm_bots(self._pool))
                    request.MergeFrom(self._claim)
                    claim = self._client.work.ClaimWork(request, timeout=_DEADLINE_S)
                    if not claim.lease:
                        break
                    release = self._do(claim)
                    self._client.work.ReleaseLease(release, timeout=_DEADLINE_S)
                    time.sleep(self._failures.pause_s)
            except TurnhallError as error:
                self._note(error)
            self._idle_since = time.monotonic()

    def close(self) -> None:
        self._pool.close()
        with contextlib.suppress(TurnhallError):
            self._report(leaving=True)

    def _do(self, claim: work_pb2.ClaimWorkResponse) -> work_pb2.ReleaseLeaseRequest:
        release, player = work_pb2.ReleaseLeaseRequest(lease=claim.lease), None

        def check() -> None:
            self._advanced_at = time.monotonic()
            lease.check()
            since = self._draining_since()
            if since and time.monotonic() - since > self._settings.drain_s:
                raise CalledOff

        try:
            with Lease(self._client, claim) as lease:
                if claim.HasField("check"):
                    named = claim.check_terms.ruleset.SerializeToString()
                    only, sandbox = self._ruleset(named) if named else None, self._pool.sandbox
                    release.check.CopyFrom(check_version(self._client, sandbox, claim, only, check))
                else:
                    ruleset = self._ruleset(claim.run.ruleset.SerializeToString())
                    name = self._settings.name
                    player = RunPlayer(
                        self._client,
                        self._pool,
                        self._built,
                        lease,
                        claim.run,
                        ruleset,
                        check,
                        name,
                    )
                    player.play(lambda: bool(self._draining_since()))
            self._failures.clear()
        except MovesLost:
            self._end_bots()
        except CalledOff:
            self._failures.clear()
        except Exception as error:
            self._end_bots()
            # The cause may be a cached file that has gone.
            self._ruleset.cache_clear()
            self._built.clear()
            fault = game_fault(error)
            cause = fault or str(error) or type(error).__name__
            # Every worker would fail alike, so that is no sign of this one's health.
            if not (fault or isinstance(error, GameUnavailable)):
                self._failures.add(cause)
            # While the hall is away every game fails, and none is to be singled out for it.
            if isinstance(error, _NO_OUTAGE) or not isinstance(error, Unreachable):
                release.failure = cause
            log.warning(
                "%s",
                error,
                exc_info=not isinstance(error, TurnhallError),
                extra={"match": player and player.match_id, "bot": claim.check.reference},
            )
        if player:
            release.game_ms, release.overloaded_games = player.game_ms, player.overloaded_games
        return release

    def _end_bots(self) -> None:
        """They may know the secrets of games that will now be played again."""
        self._pool.close()

    def _fetch_ruleset(self, message: bytes) -> Ruleset:
        return ruleset_from_message(records_pb2.Ruleset.FromString(message), self._fetch_intact)

    def _fetch_intact(self, file_hash: str) -> Path:
        path = fetch_file(self._client, file_hash)
        if hashlib.sha256(path.read_bytes()).hexdigest() != file_hash:
            path.unlink(missing_ok=True)
        return fetch_file(self._client, file_hash)

    def _report(self, *, leaving: bool = False) -> None:
        worker = work_pb2.Worker(
            name=self._settings.name,
            slots=self._settings.slots,
            sandbox=self._has_sandbox,
            version=__version__,
            rules_version=own_rules_version(),
            game_rules=self._rules,
            abilities=self._abilities,
            problem=self._failures.problem,
        )
        request = work_pb2.ReportWorkerRequest(worker=worker, leaving=leaving)
        self._client.work.ReportWorker(request, timeout=_DEADLINE_S)

    def _keep_reporting(self) -> None:
        while not self._draining_since():
            try:
                self._report()
            except TurnhallError as error:
                self._note(error)
                time.sleep(_REPORT_AGAIN_S)
                continue
            self._last_warning = ""
            is_stuck = self._working.locked() and time.monotonic() - self._advanced_at > _STUCK_S
            if not (is_stuck or self._failures.problem):
                self._is_well()
            if self._working.acquire(blocking=False):
                if time.monotonic() - self._idle_since > _KEEP_BOTS_S:
                    self._pool.close()
                self._working.release()
            time.sleep(_REPORT_EVERY_S)

    def _note(self, error: TurnhallError) -> None:
        if isinstance(error, Refused):
            self._give_up(f"the hall refuses this worker: {error}")
        elif str(error) != self._last_warning:
            self._last_warning = str(error)
            log.warning("%s", error)
