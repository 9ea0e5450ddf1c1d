"""Moves running tournaments on: opens the games that can be played next, and sees the end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from msgspec import DecodeError

from turnhall.errors import InputError, Unreachable
from turnhall.tournaments.blocks import Block
from turnhall.tournaments.ladder import ladder_blocks
from turnhall.tournaments.schedule import next_blocks
from turnhall_services.coordinator.results.leaderboards import Leaderboards
from turnhall_services.coordinator.results.tallies import Tallies
from turnhall_services.coordinator.tournaments import lifecycle
from turnhall_services.coordinator.tournaments.entries import take_new_versions
from turnhall_services.lookup.schedules import Schedule, Schedules
from turnhall_services.store import Store
from turnhall_services.store.documents import EventState, Tournament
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


class Director:
    """Any number of coordinators may do this at once: the store takes each step only once."""

    def __init__(
        self, store: Store, schedules: Schedules, tallies: Tallies, boards: Leaderboards
    ) -> None:
        self._store = store
        self._schedules = schedules
        self._tallies = tallies
        self._boards = boards
        self._idle_at: LruCache[str, _Situation] = LruCache(store.connection, 4096)
        self._versions_seen: LruCache[str, int] = LruCache(store.connection, 4096)

    def start(self, tournament_id: str) -> None:
        """For one whose time has come."""
        with self._contained(tournament_id):
            self._store.tournaments.change(
                tournament_id, lambda stored: lifecycle.start(self._store, stored, "")
            )

    def advance(self, tournament_id: str) -> None:
        # A full Redis must not fail the sweep, and so the health of the server that can archive.
        with self._contained(tournament_id), self._store.connection.unless_down():
            schedule = self._schedules.get(tournament_id)
            if schedule and schedule.tournament.state is EventState.RUNNING:
                self._advance(schedule)

    @contextmanager
    def _contained(self, tournament_id: str) -> Iterator[None]:
        """A fault in one tournament stops that one. Only an outage is the whole hall's."""
        try:
            yield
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
        if schedule.tournament.plan.is_ladder:
            self._take_new_versions(schedule.tournament.id)
        if not schedule.tournament.games_per_hour:
            self._open_next(schedule)
        elif due := self._store.blocks.release(schedule.tournament):
            ahead = schedule.tournament.games_per_hour * _PAIRED_AHEAD_S // 3600
            self._open_next(schedule, max(due, ahead))
            self._store.blocks.release(schedule.tournament)

    def _open_next(self, schedule: Schedule, wanted: int = 0) -> None:
        """`wanted` is for a ladder with `games_per_hour`: about how many games to open."""
        tournament_id, plan = schedule.tournament.id, schedule.tournament.plan
        # An idle tournament's tally may have left memory, and isn't worth bringing back.
        games = self._store.results.count(tournament_id)
        if self._idle_at.get(tournament_id) == self._situation(schedule, games)[0]:
            return
        with self._tallies.of(tournament_id) as tally:
            # Read after the tally, the blocks and the entrants cover every game in it.
            situation, blocks = self._situation(schedule, tally.games)
            state = (plan, situation.entrants, blocks, tally, situation.retired)
            if plan.is_ladder:
                opened = ladder_blocks(*state, wanted, situation.dropped)
            else:
                opened = next_blocks(*state)
            if opened:
                if schedule.tournament.must_hold(opened[0].stage):
                    # Unopened, so that a withdrawal or a correction still changes who goes on.
                    hold = partial(lifecycle.hold, stage=opened[0].stage)
                    self._store.tournaments.change(tournament_id, hold)
                    self._idle_at.put(tournament_id, situation)
                else:
                    self._store.blocks.open(schedule.tournament, blocks, opened)
                return
            if plan.is_ladder or tally.games < sum(block.count for block in blocks):
                self._idle_at.put(tournament_id, situation)
                return
        self.wind_up(
            self._store.tournaments.change(tournament_id, partial(lifecycle.finish, self._store))
        )

    def _situation(self, schedule: Schedule, games: int) -> tuple[_Situation, list[Block]]:
        blocks, tournament = schedule.blocks(), schedule.latest()
        retired = self._retired(tournament, is_ladder=tournament.plan.is_ladder)
        entrants = len(tournament.entrants)
        dropped = self._store.matches.dropped(tournament.id) if tournament.plan.is_ladder else 0
        situation = _Situation(tournament.revision, entrants, retired, games, dropped, blocks[-1:])
        return situation, blocks

    def wind_up(self, tournament: Tournament) -> None:
        if tournament.state.is_over:
            self._store.matches.drop_unfinished(tournament.id)
            self._tallies.save(tournament.id)
            if tournament.is_public_and_rated:
                self._boards.refresh_later(tournament.ruleset.id)

    def _take_new_versions(self, ladder_id: str) -> None:
        changes = self._store.connection.counters().get("version_changes", 0)
        if self._versions_seen.get(ladder_id) != changes:
            self._store.tournaments.change(ladder_id, lambda t: take_new_versions(self._store, t))
            self._versions_seen.put(ladder_id, changes)

    def _retired(self, tournament: Tournament, *, is_ladder: bool) -> frozenset[int]:
        """A ladder also passes over a remote bot while it is away, rather than forfeit it."""
        return frozenset(
            index
            for index, entrant in enumerate(tournament.entrants)
            if entrant.withdrawn
            or entrant.superseded
            or (
                is_ladder
                and entrant.version
                and entrant.version.remote
                and not self._store.remote.is_polling(entrant.version.reference)
            )
        )
