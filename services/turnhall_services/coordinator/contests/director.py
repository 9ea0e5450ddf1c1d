"""Creates the tournaments that follow from a contest's dates and its teams' bots."""

import logging
from functools import partial

from turnhall.errors import Unreachable
from turnhall_services.coordinator.contests import tournaments
from turnhall_services.coordinator.contests.baselines import baseline_versions, unready
from turnhall_services.coordinator.contests.team_bots import TeamBot, entered_bots
from turnhall_services.coordinator.contests.uploads import last_arrival_ms
from turnhall_services.coordinator.results.standings import Standings
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.coordinator.tournaments.audit import Audit
from turnhall_services.coordinator.tournaments.director import Director
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store
from turnhall_services.store.contests import baseline_tournaments
from turnhall_services.store.documents import (
    BaselineRun,
    Contest,
    EventState,
    Team,
    Tournament,
    Version,
)
from turnhall_services.store.lru import LruCache
from turnhall_services.store.periodic import PeriodicJob

log = logging.getLogger(__name__)


class _Facts:
    """What a contest's tournaments depend on, read at one moment."""

    def __init__(self, store: Store, contest: Contest) -> None:
        self.now_ms = store.now_ms()
        self.is_closed = self.now_ms > last_arrival_ms(store, contest)
        # Read before the versions, so that an upload is found in one or the other.
        uploaders = store.bots.uploaders(contest.closes_ms)
        self.is_receiving = any(contest.owner_of(team) in uploaders for team in contest.teams)
        self.bots = entered_bots(store, contest)
        versions = baseline_versions(store, contest)
        self.are_baselines_ready = not unready(versions)
        names = (baseline.name for baseline in contest.baselines)
        self.baselines = list(zip(names, versions, strict=True)) if self.are_baselines_ready else []

    @property
    def teams(self) -> list[tuple[str, Version]]:
        return [(bot.team.name, bot.playing) for bot in self.bots if bot.playing]

    @property
    def are_bots_final(self) -> bool:
        return self.is_closed and not (self.is_receiving or any(b.awaited for b in self.bots))


class ContestDirector:
    """Any number of coordinators may do this at once: the store takes each step only once."""

    def __init__(
        self, store: Store, schedules: Schedules, standings: Standings, director: Director
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._standings = standings
        self._director = director
        self._idle_at: LruCache[str, tuple[int, ...]] = LruCache(store.connection, 1024)
        self.job = PeriodicJob(
            store, "contests", self._step, period_s=store.timings.sweep_s, is_vital=False
        )

    def _step(self) -> None:
        changes = self._store.connection.counters().get("version_changes", 0)
        contests = self._store.contests
        for contest in filter(None, map(contests.get, contests.unsettled())):
            now_ms = self._store.now_ms()
            moments = (last_arrival_ms(self._store, contest) + 1, contest.final.starts_ms)
            situation = (contest.revision, changes, *(now_ms >= each for each in moments))
            if self._idle_at.get(contest.name) == situation:
                continue
            awaits_upload = self._advance_contained(contest.name)
            if not awaits_upload:
                self._idle_at.put(contest.name, situation)

    def _advance_contained(self, name: str) -> bool:
        """As `advance`, but a fault in one contest must not hold up the others."""
        try:
            return self.advance(name)
        except Exception as error:
            if isinstance(error, Unreachable) or self._store.connection.refusal(error):
                raise
            log.exception("the contest %s can't advance", name)
            return False

    def advance(self, name: str) -> bool:
        """Return whether it waits for an upload that is on its way."""
        read: list[tuple[_Facts, set[str]]] = []

        def edit(contest: Contest) -> list[Tournament]:
            facts = _Facts(self._store, contest)
            read.append((facts, {*baseline_tournaments(contest), contest.practice_id}))
            contest.is_ready |= facts.are_baselines_ready
            if not contest.is_ready:
                return []
            final = self._final(contest, facts)
            return [*final, *self._ladder(contest, facts), *_baseline_runs(contest, facts)]

        contest = self._store.contests.change(name, edit)
        facts, earlier = read[-1]
        for replaced in earlier - baseline_tournaments(contest) - {contest.practice_id}:
            self._end(replaced)
        if contest.closed_ms:
            self._end(contest.practice_id)
        elif self._schedules.get(contest.practice_id):
            update = partial(tournaments.update_ladder, contest)
            self._store.tournaments.change(
                contest.practice_id, lambda ladder: update(ladder, facts.teams, facts.baselines)
            )
        awaits_start = contest.final.starts_ms and not contest.closed_ms
        if facts.are_bots_final and facts.are_baselines_ready and not awaits_start:
            self._store.contests.settle(contest)
        return facts.is_receiving

    def _final(self, contest: Contest, facts: _Facts) -> list[Tournament]:
        if facts.is_closed and 0 < contest.final.starts_ms <= facts.now_ms:
            contest.closed_ms = contest.closed_ms or facts.now_ms
        if not contest.closed_ms or contest.final_id or facts.is_receiving:
            return []
        final = tournaments.final(contest, self._seeded(contest, facts.bots), facts.now_ms)
        contest.final_id = final.id
        return [final]

    def _seeded(self, contest: Contest, bots: list[TeamBot]) -> list[Team]:
        """Those that have uploaded, by the rating of their newest version that has practised."""
        ladder = self._schedules.get(contest.practice_id)
        rows = sorted(
            self._standings.of(ladder).rows if ladder else (), key=lambda row: row.player.version
        )
        ratings = {row.player.owner: row.rating.rating for row in rows if row.played}
        teams = (bot.team for bot in bots if bot.versions)
        return sorted(teams, key=lambda t: (-ratings.get(contest.owner_of(t), -1e9), t.name))

    def _ladder(self, contest: Contest, facts: _Facts) -> list[Tournament]:
        """One that an organizer has ended or deleted stays so."""
        if contest.closed_ms:
            return []
        ladder = self._schedules.get(contest.practice_id)
        is_outdated = ladder and not tournaments.is_ladder_current(contest, ladder.tournament)
        if is_outdated or not contest.practice_games_per_hour:
            contest.practice_id = ""
        if contest.practice_id or not contest.practice_games_per_hour:
            return []
        new = tournaments.practice_ladder(contest, facts.now_ms)
        contest.practice_id = new.id
        return [new]

    def _end(self, tournament_id: str) -> None:
        def end(tournament: Tournament) -> Audit:
            # One that the jury has set running again ends by itself.
            if tournament.state.is_over or tournament.was_finished:
                return []
            if tournament.plan.is_ladder:
                return lifecycle.finish_ladder(self._store, tournament, "")
            return lifecycle.cancel(self._store, tournament, "")

        schedule = self._schedules.get(tournament_id)
        if schedule and schedule.tournament.state in (EventState.RUNNING, EventState.PAUSED):
            self._director.wind_up(self._store.tournaments.change(tournament_id, end))


def _baseline_runs(contest: Contest, facts: _Facts) -> list[Tournament]:
    """For practice while any team may upload, and for the marks once none may."""
    created = []
    for_marks = facts.is_closed
    if not facts.baselines or (for_marks and facts.is_receiving):
        return []
    for bot in facts.bots:
        if not bot.playing or (for_marks and bot.awaited):
            continue
        key = tournaments.run_key(contest, bot.playing, facts.baselines, for_marks=for_marks)
        if key != (bot.team.marks if for_marks else bot.team.practice).key:
            run = tournaments.baseline_run(
                contest, bot, facts.baselines, facts.now_ms, for_marks=for_marks
            )
            setattr(bot.team, "marks" if for_marks else "practice", BaselineRun(run.id, key))
            created.append(run)
    return created
