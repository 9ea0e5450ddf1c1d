"""What is stored, as MessagePack. This is the stored format: add fields last, with defaults."""

import zlib
from enum import StrEnum
from typing import Self

import msgspec
from msgspec import Struct

from turnhall.bots.clock import Clock
from turnhall.tournaments.plan import Plan

HOUSE = "house"

encode = msgspec.msgpack.encode


class Role(StrEnum):
    AUTHOR = "author"
    ORGANIZER = "organizer"
    ADMIN = "admin"
    WORKER = "worker"
    GUEST = "guest"


class User(Struct):
    name: str
    role: Role
    created_ms: int
    token_hashes: list[str] = []


class VersionState(StrEnum):
    CHECKING = "checking"
    PASSED = "passed"
    FAILED = "failed"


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

    @property
    def bot(self) -> str:
        return self.name if self.owner == HOUSE else f"{self.owner}/{self.name}"

    @property
    def reference(self) -> str:
        return self.name if self.owner == HOUSE else f"{self.bot}@{self.number}"


class Ruleset(Struct, frozen=True):
    id: str
    name: str
    game: str
    options_json: str


class Entry(Struct):
    """A wish to play. It becomes an `Entrant` at the start."""

    name: str
    owner: str
    bot: str
    pinned: int = 0
    """The version asked for; 0 for the last that passed."""


class Entrant(Struct):
    name: str
    version: Version | None = None
    """None for a person."""
    withdrawn: bool = False
    superseded: bool = False
    """A ladder has taken a newer version."""

    @property
    def is_external(self) -> bool:
        return self.version is None or (self.version.remote and not self.withdrawn)


class State(StrEnum):
    CREATED = "created"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class Tournament(Struct, kw_only=True):
    """A friendly match is kept as a tournament with no plan: one game, unlisted and unrated."""

    id: str
    name: str
    organizer: str
    ruleset: Ruleset
    plan: Plan | None
    seed: str
    clock: Clock
    state: State = State.CREATED
    revision: int = 0
    entries: list[Entry] = []
    entrants: list[Entrant] = []
    start_time_ms: int = 0
    memory_mb: int = 0
    openings: int = 0
    pace_ms: int = 0
    open_entry: bool = False
    deadline_ms: int = 0
    entries_per_author: int = 0
    rated: bool = False
    entrants_only: bool = False
    people_on_clock: bool = False
    seat_secret: str = ""
    resume_key: str = ""
    error: str = ""
    archived: bool = False
    created_ms: int = 0
    started_ms: int = 0
    ended_ms: int = 0

    @property
    def is_over(self) -> bool:
        return self.state in (State.FINISHED, State.CANCELLED)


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

    def __add__(self, later: Self) -> "MoveLog":
        return MoveLog(
            self.seats + later.seats,
            self.moves + later.moves,
            self.times_ms + later.times_ms,
            self.notes + later.notes,
            self.logs + later.logs,
        )

    def packed(self) -> bytes:
        # A small window and table: setting up zlib's default ones costs more than the work.
        packer = zlib.compressobj(1, zlib.DEFLATED, -10, 3)
        return packer.compress(encode(self)) + packer.flush()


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


class RatingPoint(Struct, array_like=True):
    time_ms: int
    version: int
    games: int
    rating: float
    low: float
    high: float
