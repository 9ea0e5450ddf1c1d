"""What is stored, as MessagePack. This is the stored format: add fields last, with defaults."""

import re
import zlib
from collections.abc import Iterable
from enum import StrEnum

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from turnhall.bots.params import Param, Values, settings_text, with_settings
from turnhall.contests.names import owner_name
from turnhall.contests.settings import ContestSettings
from turnhall.matches.clock import Clock
from turnhall.matches.record import CANCELLED
from turnhall.tournaments.corrections import Corrected, Correction
from turnhall.tournaments.plan import Plan
from turnhall.tournaments.settings import MatchSettings, Settings

HOUSE = "house"
# What stands in results for a user who was deleted.
DELETED_USER = re.compile("deleted-[0-9a-f]{8}")

encode = msgspec.msgpack.encode


class Role(StrEnum):
    AUTHOR = "author"
    ORGANIZER = "organizer"
    ADMIN = "admin"
    WORKER = "worker"
    GUEST = "guest"


class TokenNote(Struct, array_like=True):
    label: str = ""
    created_ms: int = 0


class Session(Struct, array_like=True):
    """A sign-in. Its secret works as a token does, until it expires."""

    hash: str
    created_ms: int
    expires_ms: int
    client: str = ""
    token: str = ""
    """The hash of the token that it was started with, if one was."""


class User(Struct):
    name: str
    role: Role
    created_ms: int
    token_hashes: list[str] = []
    teams: list[str] = []
    """Each is the owner of a bot, by the name "CONTEST:TEAM"."""
    assists: list[str] = []
    """The contests that the user may manage."""
    roster_of: str = ""
    """The contest whose roster made the account. Its assistants may make the user a new link."""
    token_notes: dict[str, TokenNote] = {}
    """By hash."""
    sessions: list[Session] = []
    password_hash: str = ""
    link_hash: str = ""
    link_expires_ms: int = 0
    identity: str = ""
    """A digest of an OpenID Connect issuer and subject."""
    addresses: list[str] = []
    """Digests of the last few that the user signed in from."""


class VersionState(StrEnum):
    CHECKING = "checking"
    PASSED = "passed"
    FAILED = "failed"
    DELETED = "deleted"


class Version(Struct, kw_only=True):
    owner: str
    name: str
    number: int = 0
    state: VersionState = VersionState.PASSED
    content_hash: str = ""
    """The bundle's hash; for a remote bot, its author's fingerprint."""
    size: int = 0
    games: tuple[str, ...] = ()
    language: str = ""
    placements: int = 0
    unchecked: bool = False
    trusted: bool = False
    remote: bool = False
    created_ms: int = 0
    """When the hall had all of the upload."""
    private: bool = False
    """It was uploaded only to play at once, and no public tournament has taken it."""
    failed_games: tuple[str, ...] = ()
    """Where it failed its check, though it passed in `games`."""
    uploader: str = ""
    """Of a team's bot, as is `source_hash`."""
    source_hash: str = ""
    """The same for the same sources, whatever their files are called."""
    tools: tuple[str, ...] = ()
    """What its manifest calls for. Format 1 stored only the language."""
    id: str = ""
    """Random, so that it stays through a rename and no later owner of the name shares it."""
    has_manifest: bool = False
    """Its `placements` are known. Format 1 kept only a remote bot's."""
    redemptions: bool = False
    params: dict[str, Param] = {}
    values: Values = {}
    """Only in a copy that plays: the parameters that are set to other than their defaults."""

    @property
    def lasting_id(self) -> str:
        """House bots and the versions of release 1 go by their first reference."""
        return self.id or self.reference

    @property
    def bot(self) -> str:
        return self.name if self.owner == HOUSE else f"{self.owner}/{self.name}"

    @property
    def reference(self) -> str:
        return self.name if self.owner == HOUSE else f"{self.bot}@{self.number}"

    @property
    def settings(self) -> str:
        """Its `values` as they follow a bot's name, such as `depth=4`."""
        return settings_text(self.values)

    @property
    def player(self) -> str:
        """What is rated: the same version with other values is another player."""
        return with_settings(self.reference, self.settings)


class NameChange(Struct):
    """A user's rename or deletion, until it has reached every place that holds their name."""

    id: str
    old: str
    new: str
    by: str
    is_deletion: bool = False
    bots: dict[str, str] = {}
    """Each of their bots' names, and its new one."""
    files: list[str] = []
    """Of a deletion, as is `log_folders`: what to remove from the file store."""
    log_folders: list[str] = []

    def bot(self, bot: str) -> str:
        owner, _, name = bot.partition("/")
        return f"{self.new}/{self.bots[name]}" if owner == self.old and name in self.bots else bot

    def version(self, version: Version) -> Version:
        """What becomes of any version, wherever a copy of it is kept."""
        if version.owner != self.old:
            return replace(version, uploader=self.new) if version.uploader == self.old else version
        moved = replace(version, owner=self.new, name=self.bots.get(version.name, version.name))
        if self.is_deletion:
            return replace(moved, state=VersionState.DELETED, content_hash="", id="")
        return replace(moved, id=version.lasting_id)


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


class WorkClass(StrEnum):
    """The kinds of work that share the slots."""

    CHECK = "check"
    TOURNAMENT = "tournament"
    EXPERIMENT = "experiment"
    FRIENDLY = "friendly"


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

    def pause_for(self, error: str) -> list["AuditEntry"]:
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


class BaselineRun(Struct, array_like=True):
    """A tournament of one team's bot against the contest's baselines."""

    tournament: str = ""
    key: str = ""
    """Stands for the version, the baselines, the clock and the deals."""


class Team(Struct, kw_only=True):
    name: str
    handle: str
    """Its name in references. No other team of the contest has it."""
    code: str
    members: list[str] = []
    until_ms: int = 0
    """The end of its extension."""
    practice: BaselineRun = field(default_factory=BaselineRun)
    marks: BaselineRun = field(default_factory=BaselineRun)


class Announcement(Struct, array_like=True):
    time_ms: int
    text: str


class Contest(ContestSettings, kw_only=True):
    organizer: str
    ruleset: StoredRuleset
    secret: str
    """The deals against the baselines follow from it."""
    request_key: str = ""
    created_ms: int = 0
    revision: int = 0
    is_ready: bool = False
    """Its first baselines have passed their checks."""
    teams: list[Team] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)
    planned_deadline_ms: int = 0
    """What `deadline_ms` was before a freeze, so that the same file doesn't open it again."""
    closed_ms: int = 0
    """When its final was called."""
    practice_id: str = ""
    final_id: str = ""

    @property
    def id(self) -> str:
        return owner_name(self.name, "")

    @property
    def closes_ms(self) -> int:
        """After this, no team can upload."""
        return max([self.deadline_ms, *(team.until_ms for team in self.teams)])

    def deadline_of(self, team: Team | None) -> int:
        return max(self.deadline_ms, team.until_ms if team else 0)

    def owner_of(self, team: Team) -> str:
        return owner_name(self.name, team.handle)

    def bot_of(self, team: Team) -> str:
        return f"{self.owner_of(team)}/{team.handle}"

    def freeze(self, now_ms: int) -> None:
        if now_ms <= self.deadline_ms:
            self.planned_deadline_ms, self.deadline_ms = self.deadline_ms, now_ms - 1
            self.opens_ms = self.opens_ms if self.opens_ms < self.deadline_ms else 0

    def team_of(self, user: str) -> Team | None:
        return next((team for team in self.teams if user in team.members), None)


class AuditEntry(Struct, array_like=True):
    time_ms: int
    user: str
    action: str
    detail: str = ""


class Note(Struct, array_like=True):
    """What one move carries besides its notation and time."""

    index: int
    remark: str = ""
    forfeit: str = ""
    detail: str = ""


class MoveLog(Struct, array_like=True, gc=False):
    """Consecutive moves, column by column, which is small and compresses well."""

    seats: list[int] = []
    moves: list[str] = []
    times_ms: list[int] = []
    notes: list[Note] = []
    """Indexed from the match's first move."""
    logs: list[tuple[int, str]] = []
    """A seat, and where in the file store a piece of its bot's log is."""
    cpu_ms: list[int] = []
    """Empty where no move's processor time is known."""
    workers: list[str] = []
    """Those that played these moves, in order."""

    @property
    def is_cancelled(self) -> bool:
        return bool(self.notes) and self.notes[-1].forfeit == CANCELLED

    def cpu_times(self) -> list[int]:
        return self.cpu_ms or [0] * len(self.moves)

    def packed(self) -> bytes:
        # A small window and table: setting up zlib's default ones costs more than the work.
        packer = zlib.compressobj(1, zlib.DEFLATED, -10, 3)
        return packer.compress(encode(self)) + packer.flush()


def joined(logs: Iterable[MoveLog]) -> MoveLog:
    whole = MoveLog()
    for log in logs:
        if log.cpu_ms and not whole.cpu_ms:
            whole.cpu_ms = whole.cpu_times() + log.cpu_ms
        elif whole.cpu_ms:
            whole.cpu_ms += log.cpu_times()
        for worker in log.workers:
            if whole.workers[-1:] != [worker]:
                whole.workers.append(worker)
        whole.seats += log.seats
        whole.moves += log.moves
        whole.times_ms += log.times_ms
        whole.notes += log.notes
        whole.logs += log.logs
    return whole


decode_move_log = msgspec.msgpack.Decoder(MoveLog).decode


def unpack_move_log(packed: bytes) -> MoveLog:
    return decode_move_log(zlib.decompress(packed, -15))


class Worker(Struct):
    name: str
    slots: int
    sandbox: bool
    version: str
    rules_version: int
    seen_ms: int
    problem: str = ""
    problem_ms: int = 0
    """When that was last reported."""
    abilities: frozenset[str] = frozenset()
    """The needs that it meets; see `turnhall.bots.needs`."""
    account: str = ""

    def meets(self, needs: str) -> bool:
        return self.abilities.issuperset(needs.split())


class RatingPoint(Struct, array_like=True):
    time_ms: int
    version: int
    games: int
    rating: float
    low: float
    high: float
