"""What is stored, as MessagePack. This is the stored format: add fields last, with defaults."""

import msgspec

from turnhall_services.store.documents.bots import HOUSE, RatingPoint, Version, VersionState
from turnhall_services.store.documents.contests import Announcement, BaselineRun, Contest, Team
from turnhall_services.store.documents.events import (
    AuditEntry,
    Entrant,
    Entry,
    Event,
    EventState,
    Friendly,
    LeftOut,
    StoredRuleset,
    Tournament,
    decode_event,
)
from turnhall_services.store.documents.move_logs import (
    MoveLog,
    Note,
    decode_move_log,
    joined,
    unpack_move_log,
)
from turnhall_services.store.documents.users import (
    DELETED_USER,
    NameChange,
    Role,
    Session,
    TokenNote,
    User,
)
from turnhall_services.store.documents.workers import WorkClass, Worker

__all__ = [
    "DELETED_USER",
    "HOUSE",
    "Announcement",
    "AuditEntry",
    "BaselineRun",
    "Contest",
    "Entrant",
    "Entry",
    "Event",
    "EventState",
    "Friendly",
    "LeftOut",
    "MoveLog",
    "NameChange",
    "Note",
    "RatingPoint",
    "Role",
    "Session",
    "StoredRuleset",
    "Team",
    "TokenNote",
    "Tournament",
    "User",
    "Version",
    "VersionState",
    "WorkClass",
    "Worker",
    "decode_event",
    "decode_move_log",
    "encode",
    "joined",
    "unpack_move_log",
]

encode = msgspec.msgpack.encode
