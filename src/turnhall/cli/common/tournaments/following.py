"""Follows a tournament to its end, through restarts, and says what keeps it from getting there."""

import time
from collections.abc import Callable
from pathlib import Path

from turnhall.bots.needs import LOCAL_UNMET_S, waits_for_text
from turnhall.cli.common.output import counted, notice
from turnhall.cli.common.tournaments.forfeits import Forfeits
from turnhall.cli.common.tournaments.progress import Show, progress
from turnhall.cli.common.tournaments.steps import fetch_report, is_local, titled
from turnhall.cli.common.views.standings import left_out_lines, planned_text
from turnhall.cli.common.views.waiting import AWAITS_CHECKS, hold_text, start_text
from turnhall.client import HallClient
from turnhall.client.calls import list_workers
from turnhall.errors import Unreachable
from turnhall.house import HOUSE_PREFIX
from turnhall.local.folder import HallFolder
from turnhall.runtime.folders import data_folder
from turnhall.v1 import tournaments_pb2 as pb

OVER = (pb.TOURNAMENT_STATE_FINISHED, pb.TOURNAMENT_STATE_CANCELLED)

# A stream is silent while nothing changes, so it is reopened this often, to check on workers.
STREAM_S = 5.0
LOOK_EVERY_S = 2.0
_MAX_LOOK_GAP_S = 10.0
HALL_NOTICE_S = 3.0
HALL_TIMEOUT_S = 120.0
WORKER_NOTICE_S = 10.0
WORKER_TIMEOUT_S = 60.0
_RETRY_PAUSE_S = 0.2

Describe = Callable[[pb.Tournament], str | None]
"""Gives the text of the progress line, or None to stop following."""


def games_so_far(tournament: pb.Tournament) -> str:
    if tournament.state == pb.TOURNAMENT_STATE_CREATED:
        progress_text = f"{counted(tournament.entrant_count, 'bot')} entered"
    elif tournament.games < tournament.planned_games:
        progress_text = f"{tournament.games:,} of {planned_text(tournament)}"
    else:
        progress_text = counted(tournament.games, "game")
    return f"{tournament.settings.name}: {progress_text}"


class Follower:
    def __init__(self, client: HallClient, tournament_id: str, data: Path | None) -> None:
        self._client = client
        self._id = tournament_id
        self._log = HallFolder(data or data_folder()).log if is_local(client) else None
        self._forfeits = Forfeits(client)
        self._said: set[str] = set()
        self._began_at = self._worker_seen_at = self._reported_at = time.monotonic()
        self._lacking: list[str] = []
        self._playable_at = self._began_at
        self._away_since: float | None = None

    def follow(self, describe: Describe = games_so_far) -> pb.GetTournamentResponse:
        """Raises `Unreachable` once the hall can't go on."""
        with progress() as show:
            while True:
                try:
                    last = self._listen(describe, show)
                    report = self.report() if last else None
                except Unreachable as error:
                    self._await_hall(error)
                    continue
                if last and report:
                    self._check_not_stopped(last)
                    return report
                if self._log and self._no_worker_s >= WORKER_TIMEOUT_S:
                    raise Unreachable(f"the local hall has no worker.{self._see_log()}")
                if self._log and self._reported_at - self._playable_at >= LOCAL_UNMET_S:
                    why = waits_for_text(self._lacking, is_local=True)
                    raise Unreachable(f"the local hall can't play this. {why}")

    def report(self) -> pb.GetTournamentResponse:
        """The standings now, after saying what is new about the forfeits and the workers."""
        report = fetch_report(self._client, self._id)
        workers = list_workers(self._client)
        self._reported_at = time.monotonic()
        is_running = report.tournament.state == pb.TOURNAMENT_STATE_RUNNING
        if workers or not (is_running or report.tournament.awaits_checks):
            self._worker_seen_at = self._reported_at
        has_own_bots = any(not each.bot.startswith(HOUSE_PREFIX) for each in report.entrants)
        if has_own_bots and not all(worker.sandbox for worker in workers):
            self._say_once(
                "A worker has no sandbox, so the bots that it plays have its user's rights. "
                "`turnhall doctor` says how to get one."
            )
        if self._no_worker_s >= WORKER_NOTICE_S:
            advice = self._see_log() or " Start one with `turnhall worker`."
            self._say_once(f"No worker is there to play the games.{advice}")
        self._lacking = list(report.lacking)
        if not self._lacking:
            self._playable_at = self._reported_at
        elif not self._log:
            self._say_once(f"No worker can play this. {waits_for_text(self._lacking)}")
        # Once it is over, the standings say these.
        if is_running:
            for line in left_out_lines(report.left_out):
                self._say_once(line)
            if report.tournament.overloaded_games:
                self._say_once("The workers are overloaded: other programs hold their cores.")
        self._forfeits.explain(report)
        self._away_since = None
        return report

    def _listen(self, describe: Describe, show: Show) -> pb.Tournament | None:
        """Return the tournament once there is no more to follow, or None when the stream ends."""
        request = pb.WatchTournamentRequest(tournament_id=self._id)
        updates = self._client.tournaments.WatchTournament(request, timeout=STREAM_S)
        opened_at, tournament = time.monotonic(), None
        try:
            for update in updates:
                tournament = update.tournament
                if (text := describe(tournament)) is None:
                    return tournament
                show(text, tournament.games, tournament.planned_games)
                if tournament.state in OVER or tournament.error:
                    return tournament
                self._explain_wait(tournament)
                if update.holdup:
                    self._say_once(f"Play is held up: {update.holdup}")
                if self._is_report_due():
                    self.report()
        except Unreachable:
            has_only_expired = tournament and time.monotonic() - opened_at > 0.9 * STREAM_S
            if not has_only_expired:
                raise
        finally:
            updates.cancel()
        return None

    def _is_report_due(self) -> bool:
        """Less often as it goes on: most trouble shows early, and a report costs the bots time."""
        now = time.monotonic()
        gap_s = max(LOOK_EVERY_S, min((now - self._began_at) / 4, _MAX_LOOK_GAP_S))
        return now - self._reported_at >= gap_s

    def _explain_wait(self, tournament: pb.Tournament) -> None:
        starts, command = start_text(tournament.settings), "turnhall tournament"
        if tournament.held_stage:
            self._say_once(hold_text(tournament))
        elif tournament.state == pb.TOURNAMENT_STATE_PAUSED:
            self._say_once(f"It is paused. Waiting for `{command} resume {tournament.id}`.")
        elif tournament.awaits_checks:
            self._say_once(AWAITS_CHECKS)
        elif tournament.state == pb.TOURNAMENT_STATE_CREATED and starts:
            self._say_once(starts)
        elif tournament.state == pb.TOURNAMENT_STATE_CREATED:
            self._say_once(f"It has not started. Waiting for `{command} start {tournament.id}`.")

    def _await_hall(self, error: Unreachable) -> None:
        self._away_since = self._away_since or time.monotonic()
        away_s = time.monotonic() - self._away_since
        if away_s >= HALL_TIMEOUT_S:
            raise Unreachable(f"{error} The games played so far are kept.{self._see_log()}")
        if away_s >= HALL_NOTICE_S:
            self._say_once(f"The hall is not answering. Waiting up to {HALL_TIMEOUT_S:.0f} s.")
        time.sleep(_RETRY_PAUSE_S)
        self._worker_seen_at = time.monotonic()

    def _check_not_stopped(self, tournament: pb.Tournament) -> None:
        if tournament.error and tournament.state not in OVER:
            step = "start" if tournament.state == pb.TOURNAMENT_STATE_CREATED else "resume"
            raise Unreachable(
                f"the hall has stopped {titled(tournament)}: {tournament.error}\nOnce that is "
                f"mended, `turnhall tournament {step} {tournament.id}` goes on.{self._see_log()}"
            )

    @property
    def _no_worker_s(self) -> float:
        """How long the games are known to have waited for a worker."""
        return self._reported_at - self._worker_seen_at

    def _see_log(self) -> str:
        return f" See {self._log}." if self._log else ""

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            notice(text)
