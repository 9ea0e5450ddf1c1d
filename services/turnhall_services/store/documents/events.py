"""Tournaments and friendly matches."""

from enum import StrEnum

import msgspec
from msgspec import Struct, field

from turnhall.bots.params import with_settings
from turnhall.matches.clock import Clock
from turnhall.tournaments.corrections import Corrected, Correction
from turnhall.tournaments.plan import Plan
from turnhall.tournaments.settings import MatchSettings, Settings
from turnhall_services.store.documents.bots import Version


class StoredRuleset(Struct, frozen=True):
    id: str
    name: str
    game: str
    options_json: str


class Entry(Struct):
    """A request to play. It becomes an `Entrant` at the start."""

    name: str
    owner: str
    bot: str
    pinned: int = 0
    """The version asked for; 0 for the last that passed."""
    settings: str = ""
    """Of its parameters, such as `depth=4`."""
    clock: Clock | None = None
    """Its own, in an experiment."""

    @property
    def reference(self) -> str:
        return f"{self.bot}@{self.pinned}" if self.pinned else self.bot

    @property
    def player(self) -> str:
        return with_settings(self.reference, self.settings)


class Entrant(Struct):
    name: str
    version: Version | None = None
    """None for a person."""
    withdrawn: bool = False
    superseded: bool = False
    """A ladder has taken a newer version."""
    disqualified: bool = False
    clock: Clock | None = None

    @property
    def entry_name(self) -> str:
        """Without the version that a ladder adds to an older entrant's name."""
        if self.superseded and self.version:
            return self.name.removesuffix(f"@{self.version.number}")
        return self.name

    @property
    def is_external(self) -> bool:
        return self.version is None or (self.version.remote and not self.withdrawn)


class LeftOut(Struct):
    """An entry that had no version fit to play at the start."""

    name: str
    bot: str
    reason: str


class AuditEntry(Struct, array_like=True):
    time_ms: int
    user: str
    action: str
    detail: str = ""


class EventState(StrEnum):
    CREATED = "created"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"

    @property
    def is_over(self) -> bool:
        return self in (EventState.FINISHED, EventState.CANCELLED)


class Tournament(Settings, kw_only=True):
    id: str
    organizer: str
    ruleset: StoredRuleset
    state: EventState = EventState.CREATED
    revision: int = 0
    entries: list[Entry] = field(default_factory=list)
    entrants: list[Entrant] = field(default_factory=list)
    resume_key: str = ""
    error: str = ""
    archived: bool = False
    created_ms: int = 0
    started_ms: int = 0
    ended_ms: int = 0
    closed_ms: int = 0
    """When entry closed, once its start has had to wait for checks."""
    left_out: list[LeftOut] = field(default_factory=list)
    contest: str = ""
    """The one that made it."""
    held_stage: int = 0
    """The stage that waits for an organizer now, from 1."""
    released_stage: int = 0
    """The last that an organizer has let start, from 1."""
    corrections: list[Correction] = field(default_factory=list)
    edition: int = 0
    """The number of the last correction that changed which results count."""
    replaying: list[int] = field(default_factory=list)
    """The games whose new results the jury awaits."""
    redraw_agreed: int = 0
    """The correction with which the organizer agreed to replay what depends on those results."""
    was_finished: bool = False
    """A correction has set it running again."""
    was_archived: bool = False
    verdict: str = ""
    """Of a comparison that has finished."""

    @property
    def may_go_on(self) -> bool:
        """A comparison that ran out of games is kept as it was, so that it can be given more."""
        return self.verdict == "undecided" and not self.archived

    def pause_for(self, error: str) -> list[AuditEntry]:
        """Pause it if it is running, and show why. Return what to audit."""
        if self.state is not EventState.RUNNING:
            return []
        self.state, self.error = EventState.PAUSED, error
        return [AuditEntry(0, "", "pause", error)]

    def corrected(self) -> Corrected:
        disqualified = (index for index, each in enumerate(self.entrants) if each.disqualified)
        return Corrected(self.plan, self.edition, self.corrections, disqualified)

    def withdrawn_entrants(self) -> set[int]:
        return {index for index, each in enumerate(self.entrants) if each.withdrawn}

    def cutoff_ms(self, now_ms: int) -> int:
        """If it started now, the versions submitted by this time would play."""
        # A start that failed fixed no versions.
        starts_ms = 0 if self.error else self.starts_ms
        return self.closed_ms or min(now_ms, self.deadline_ms or now_ms, starts_ms or now_ms)

    def must_hold(self, stage: int) -> bool:
        """`stage` counts from 0, as in a block."""
        return self.plan.stages[stage].hold and self.released_stage <= stage

    @property
    def is_baseline_run(self) -> bool:
        """A contest's experiment for one team. It is in no list, and stays until it is replaced."""
        return self.experiment and bool(self.contest)


class Friendly(MatchSettings, kw_only=True):
    """One match, unlisted and unrated. It is stored as a tournament that has no plan."""

    id: str
    organizer: str
    ruleset: StoredRuleset
    state: EventState = EventState.RUNNING
    revision: int = 0
    entrants: list[Entrant] = field(default_factory=list)
    people_on_clock: bool = False
    seat_secret: str = ""
    error: str = ""
    created_ms: int = 0
    plan: None = None
    visitor: str = ""
    """Tells apart those who start matches through the web site's one account."""
    taken_seats: list[int] = field(default_factory=list)
    resigned_seats: list[int] = field(default_factory=list)
    """Those that have resigned out of turn; see referee/resigning.py."""
    next_match: str = ""
    """The one that its players went on to."""


Event = Tournament | Friendly
"""What a match belongs to."""


class _EventKind(Struct):
    plan: Plan | None


def decode_event(stored: bytes) -> Event:
    has_plan = msgspec.msgpack.decode(stored, type=_EventKind).plan
    event: Event = msgspec.msgpack.decode(stored, type=Tournament if has_plan else Friendly)
    return event
