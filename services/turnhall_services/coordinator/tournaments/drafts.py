"""A correction in the making. A preview is a draft that is never stored."""

import copy
from collections.abc import Sequence
from typing import Any

from turnhall.tournaments.blocks import Block, ScheduledGame
from turnhall.tournaments.corrections import Correction, Kind
from turnhall.tournaments.redraw import Redraw
from turnhall_services.coordinator.results.dependents import redraw_of
from turnhall_services.coordinator.results.repeats import pair_keys
from turnhall_services.coordinator.results.tallies import Snapshot, Tallies
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.lookup.schedules import Schedule
from turnhall_services.store import Store
from turnhall_services.store.corrections import Consequences
from turnhall_services.store.documents import EventState


class Draft:
    def __init__(
        self,
        store: Store,
        tallies: Tallies,
        schedule: Schedule,
        user: str = "",
        reason: str = "",
        request: str = "",
    ) -> None:
        self.store = store
        self.schedule = schedule
        self.user = user
        self.reason = reason
        self._request = request
        self._tallies = tallies
        with tallies.snapshot(schedule) as now:
            self.before = now._replace(tally=now.tally.copy())
        self.tournament = copy.deepcopy(self.before.tournament)
        self.blocks = self.before.blocks
        self.consequences = Consequences()
        self.audit: Audit = []
        self._tally = self.before.tally
        self._stored_blocks = self.tournament.corrected().first_block + len(self.blocks)

    def after(self) -> Snapshot:
        """The tournament with the corrections so far."""
        if self._tally.edition != self.tournament.edition:
            self._tally = self._tallies.as_if(self.schedule, self.tournament.corrected())
        return Snapshot(self.tournament, self.blocks, self._tally)

    def note(self, kind: Kind, detail: str, **fields: Any) -> None:
        """Add to the public log, and to the audit log."""
        tournament = self.tournament
        tournament.corrections.append(
            Correction(
                kind=kind,
                time_ms=self.store.now_ms(),
                reason=self.reason,
                request=self._request,
                blocks=self._stored_blocks + len(self.consequences.blocks),
                **fields,
            )
        )
        if kind not in (Kind.EDIT, Kind.FINISH):
            tournament.edition = len(tournament.corrections)
        self.audit += audited(self.user, kind, ": ".join(filter(None, (detail, self.reason))))

    def reschedule(
        self,
        kind: Kind,
        detail: str,
        void: Sequence[ScheduledGame],
        play: Sequence[ScheduledGame],
        blocks: list[Block],
    ) -> None:
        """Make some games void, and play others or the same. `blocks` is the whole schedule."""
        tournament, consequences = self.tournament, self.consequences
        tables = {tuple(sorted(game.seats)) for game in void}
        numbers = tuple(game.number for game in void)
        is_new = blocks != self.blocks
        self.note(kind, detail, games=numbers, tables=tuple(sorted(tables)), has_schedule=is_new)
        consequences.takes |= dict.fromkeys(numbers, tournament.edition)
        consequences.doubted |= pair_keys(tournament.entrants, tables)
        consequences.queued += _ranges(play)
        if is_new:
            consequences.blocks += blocks
            self.blocks = blocks
        self._reopen()

    def redraw(self) -> Redraw | None:
        """Replace the pairings that the results no longer call for, if there are any."""
        if drawn := redraw_of(self.after()):
            detail = f"{len(drawn.dropped):,} games dropped, {len(drawn.added):,} added"
            self.reschedule(Kind.REDRAW, detail, drawn.dropped, drawn.added, drawn.blocks)
            # A later stage that waited for an organizer will wait again.
            reached = max((block.stage + 1 for block in drawn.blocks), default=0)
            self.tournament.released_stage = min(self.tournament.released_stage, reached)
        return drawn

    def _reopen(self) -> None:
        tournament = self.tournament
        tournament.held_stage = 0
        if tournament.state is EventState.FINISHED:
            tournament.state, tournament.ended_ms = EventState.RUNNING, 0
            tournament.was_finished = True
            tournament.was_archived |= tournament.archived
            tournament.archived = False

    def commit(self) -> bool:
        """False if the tournament has moved on meanwhile, so that a new draft is needed."""
        before = self.before.tournament
        if before.state.is_over:
            # Another tournament may have the key by now.
            self.tournament.resume_key = ""
        # Nothing here depends on a ladder's blocks, and they never stop coming.
        stored_blocks = None if before.plan.is_ladder else self._stored_blocks
        return self.store.corrections.commit(
            before, self.tournament, stored_blocks, self.audit, self.consequences
        )


def _ranges(games: Sequence[ScheduledGame]) -> list[tuple[int, int]]:
    """A run is cut from one range, and its games must share a stage."""
    ranges: list[tuple[int, int]] = []
    stage = -1
    for game in sorted(games, key=lambda game: game.number):
        extends_last = game.stage == stage and ranges[-1][1] == game.number
        first = ranges.pop()[0] if extends_last else game.number
        ranges.append((first, game.number + 1))
        stage = game.stage
    return ranges
