"""Moves running tournaments on: opens the games that can be played next, and sees the end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from msgspec import DecodeError

from turnhall.errors import InputError, Unreachable
from turnhall.tournaments.blocks import Block
from turnhall.tournaments.comparison import ComparisonRun
from turnhall.tournaments.ladder import ladder_blocks
from turnhall.tournaments.schedule import next_blocks
from turnhall_services.coordinator.results.experiments import Experiments
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.coordinator.tournaments.drafts import Draft
from turnhall_services.coordinator.tournaments.entries import take_new_versions
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Tournament
from turnhall_services.store.file_calls import FileStoreOutage
from turnhall_services.store.lru import LruCache

log = logging.getLogger(__name__)

# Each block costs a fit of the ratings, so a ladder with a high games_per_hour opens a few ahead.
_PAIRED_AHEAD_S = 5


class _Situation(NamedTuple):
    """While this stays the same, so do a tournament's next games."""

    revision: int
    entrants: int
    retired: frozenset[int]
    games: int
    dropped: int
    last_block: list[Block]
    is_ladder: bool


class Director:
    """Any number of coordinators may do this at once: the store takes each step only once."""

    def __init__(
        self, store: Store, schedules: Schedules, tallies: Tallies, boards: Leaderboards
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._tallies = tallies
        self._boards = boards
        self.experiments = Experiments(store)
        self._idle_at: LruCache[str, _Situation] = LruCache(store.connection, 4096)
        self._outages_logged: LruCache[str, str] = LruCache(store.connection, 256)
        self._versions_seen: LruCache[str, int] = LruCache(store.connection, 4096)

    def start(self, tournament_id: str) -> None:
        """For one whose time has come."""
        with self._contained(tournament_id):
            self._store.tournaments.change(
                tournament_id, lambda stored: lifecycle.start(self._store, stored, "")
            )

    def advance_running(self) -> None:
        """Skips the unchanged, since a contest runs hundreds. A ladder also moves with time."""
        running = self._store.tournaments.running()
        for each, progress in zip(running, self._store.results.progress(running), strict=True):
            idle = self._idle_at.get(each)
            if not idle or idle.is_ladder or (idle.revision, idle.games) != progress:
                self.advance(each)

    def advance(self, tournament_id: str) -> None:
        # A full Redis must not fail the sweep, and so the health of the server that can archive.
        with self._contained(tournament_id), self._store.connection.unless_down():
            schedule = self._schedules.get(tournament_id)
            if schedule and schedule.tournament.state is EventState.RUNNING:
                self._advance(schedule)

    @contextmanager
    def _contained(self, tournament_id: str) -> Iterator[None]:
        """A fault in one tournament stops that one. Only an outage of Redis is the whole hall's."""
        try:
            yield
        except FileStoreOutage as outage:
            # It goes on at a later sweep. Those that need no file mustn't wait for it.
            if self._outages_logged.get(tournament_id) != str(outage):
                self._outages_logged.put(tournament_id, str(outage))
                log.error("it can't advance: %s", outage, extra={"tournament": tournament_id})
        except Exception as error:
            if isinstance(error, Unreachable) or self._store.connection.refusal(error):
                raise
            cause = str(error)
            if not isinstance(error, InputError):
                log.exception("it can't advance", extra={"tournament": tournament_id})
                cause = (
                    "the hall could not work out its next games. The coordinator's log says why."
                )
            try:
                self._store.tournaments.change(tournament_id, partial(lifecycle.fail, error=cause))
            except DecodeError:
                self._store.tournaments.set_aside(tournament_id)

    def _advance(self, schedule: Schedule) -> None:
        if schedule.tournament.is_test:
            self._advance_experiment(schedule)
            return
        if schedule.tournament.replaying:
            self._settle_replays(schedule)
        tournament = schedule.tournament
        # Other formats wait, since what comes next follows from the replayed games.
        if tournament.replaying and not tournament.plan.is_ladder:
            return
        if tournament.plan.is_ladder and tournament.was_finished:
            if not tournament.replaying:
                self._finish(tournament)
            return
        if tournament.plan.is_ladder:
            self._take_new_versions(tournament)
        if not schedule.tournament.games_per_hour:
            self._open_next(schedule)
        elif due := self._store.blocks.release(schedule.tournament):
            ahead = schedule.tournament.games_per_hour * _PAIRED_AHEAD_S // 3600
            self._open_next(schedule, max(due, ahead))
            self._store.blocks.release(schedule.tournament)

    def _advance_experiment(self, schedule: Schedule) -> None:
        """A comparison or a tuning. An author's gauntlet advances as any tournament does."""
        tournament = schedule.tournament
        most_games = tournament.plan.stages[0].games
        with self.experiments.of(schedule) as run:
            blocks = schedule.blocks()
            verdict = run.judgement.verdict if isinstance(run, ComparisonRun) else ""
            if verdict in ("", "undecided") and 2 * run.source.taken < most_games:
                if opened := run.next_blocks(blocks, most_games):
                    self._store.blocks.open(tournament, blocks, opened)
                else:
                    situation = self._situation(blocks, tournament, run.source.results_read)
                    self._idle_at.put(tournament.id, situation)
                return
        self._finish(tournament, verdict)

    def _settle_replays(self, schedule: Schedule) -> None:
        """Once they are over, replace the pairings that depend on them, if that was agreed."""
        tournament = schedule.tournament
        if not self._store.matches.are_counted(tournament.id, tournament.replaying):
            return
        draft = Draft(self._store, self._tallies, schedule)
        if draft.tournament.revision == tournament.revision:
            draft.tournament.replaying, draft.tournament.redraw_agreed = [], 0
            draft.audit += audited("", "end replay")
            if tournament.redraw_agreed:
                draft.reason = tournament.corrections[tournament.redraw_agreed - 1].reason
                draft.redraw()
            draft.commit()
        schedule.latest()

    def _open_next(self, schedule: Schedule, wanted: int = 0) -> None:
        """`wanted` is for a ladder with `games_per_hour`: about how many games to open."""
        tournament_id = schedule.tournament.id
        # An idle tournament's tally may have left memory, and isn't worth bringing back.
        games = self._store.results.count(tournament_id)
        situation = self._situation(schedule.blocks(), schedule.latest(), games)
        if self._idle_at.get(tournament_id) == situation:
            return
        with self._tallies.snapshot(schedule) as (tournament, blocks, tally):
            plan = tournament.plan
            if tournament.replaying and not plan.is_ladder:
                return
            situation = self._situation(blocks, tournament, tally.results_read)
            state = (plan, situation.entrants, blocks, tally, situation.retired)
            if plan.is_ladder:
                opened = ladder_blocks(*state, wanted, situation.dropped)
            else:
                opened = next_blocks(*state)
            if opened:
                if tournament.must_hold(opened[0].stage):
                    # Unopened, so that a withdrawal or a correction still changes who goes on.
                    hold = partial(lifecycle.hold, stage=opened[0].stage)
                    self._store.tournaments.change(tournament_id, hold)
                    self._idle_at.put(tournament_id, situation)
                else:
                    self._store.blocks.open(tournament, blocks, opened)
                return
            if plan.is_ladder or tally.played < sum(block.count for block in blocks):
                self._idle_at.put(tournament_id, situation)
                return
        self._finish(tournament)

    def _finish(self, seen: Tournament, verdict: str = "") -> None:
        """Unless it has been given more to play since."""

        def finish(stored: Tournament) -> Audit:
            is_corrected = len(stored.corrections) != len(seen.corrections)
            is_as_seen = not is_corrected and stored.plan == seen.plan
            return lifecycle.finish(self._store, stored, verdict) if is_as_seen else []

        self.wind_up(self._store.tournaments.change(seen.id, finish))

    def _situation(self, blocks: list[Block], tournament: Tournament, games: int) -> _Situation:
        is_ladder, entrants = tournament.plan.is_ladder, len(tournament.entrants)
        retired = self._retired(tournament, is_ladder=is_ladder)
        dropped = self._store.matches.dropped(tournament.id) if is_ladder else 0
        return _Situation(
            tournament.revision, entrants, retired, games, dropped, blocks[-1:], is_ladder
        )

    def wind_up(self, tournament: Tournament) -> None:
        """If it has ended: drop its unfinished games, save its tally, and renew its leaderboard."""
        # The jury may have set it running again since.
        schedule = self._schedules.get(tournament.id) if tournament.state.is_over else None
        if schedule and schedule.tournament.state.is_over and not schedule.tournament.may_go_on:
            self._store.matches.drop_unfinished(tournament.id)
            # It can be worked out again, and a full Redis must let a tournament be cancelled.
            with self._store.connection.unless_down():
                self._tallies.save(tournament.id)
            if tournament.is_public_and_rated:
                self._boards.refresh_later(tournament.ruleset.id)

    def _take_new_versions(self, ladder: Tournament) -> None:
        # A correction can move the deadline, or reinstate a bot.
        versions = self._store.connection.counters().get("version_changes", 0)
        changes = versions + len(ladder.corrections)
        if self._versions_seen.get(ladder.id) != changes:
            self._store.tournaments.change(ladder.id, lambda t: take_new_versions(self._store, t))
            self._versions_seen.put(ladder.id, changes)

    def _retired(self, tournament: Tournament, *, is_ladder: bool) -> frozenset[int]:
        """A ladder also passes over a remote bot while it is away, rather than forfeit it."""
        return frozenset(
            index
            for index, entrant in enumerate(tournament.entrants)
            if entrant.withdrawn
            or entrant.superseded
            or entrant.disqualified
            or (
                is_ladder
                and entrant.version
                and entrant.version.remote
                and not self._store.remote.is_polling(entrant.version.reference)
            )
        )
