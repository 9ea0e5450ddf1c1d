"""Which of a tournament's settings can still change."""

import datetime
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from turnhall.tournaments.plan import Plan, Stage, stage_key
from turnhall.tournaments.settings import Settings

_Struct = TypeVar("_Struct", bound=Struct)


class Until(Enum):
    """How long a setting can change."""

    ALWAYS = auto()
    END = auto()
    ENTRY_CLOSES = auto()
    """The start, or a ladder's end."""
    START = auto()
    STAGE_OPENS = auto()
    NEXT_STAGE_OPENS = auto()


# What is not listed can change until the start; or in a stage, until that opens.
_SETTINGS = {
    "name": Until.ALWAYS,
    "description": Until.ALWAYS,
    "rated": Until.ALWAYS,
    "entrants_only": Until.ALWAYS,
    "pace_ms": Until.END,
    "games_per_hour": Until.END,
    "open_entry": Until.ENTRY_CLOSES,
    "deadline_ms": Until.ENTRY_CLOSES,
    "entries_per_author": Until.ENTRY_CLOSES,
    "allow_remote": Until.ENTRY_CLOSES,
}
_STAGE_SETTINGS = {"pace_ms": Until.END, "advance": Until.NEXT_STAGE_OPENS}
# Where a tournament file has another key, or other words for false and true.
_FILE_KEYS = {
    "entrants_only": "visibility",
    "open_entry": "entry",
    "deadline_ms": "deadline",
    "starts_ms": "starts",
}
_WORDS = {"entrants_only": ("public", "entrants"), "open_entry": ("list", "open")}
_NOT_SHOWN = ("seed", "description")


class Change(NamedTuple):
    key: str
    before: str = ""
    after: str = ""
    fixed_since: str = ""
    """Empty if it is made; else `started`, `stage_begun` or `over`."""


class Progress(NamedTuple):
    """How far a tournament has come."""

    is_started: bool
    is_over: bool
    is_ladder: bool
    stages_opened: int

    def fixed_since(self, until: Until, stage: int = 0) -> str:
        """As in `Change`."""
        if until is Until.ALWAYS:
            return ""
        if self.is_over:
            return "over"
        if until is Until.START or (until is Until.ENTRY_CLOSES and not self.is_ladder):
            return "started" if self.is_started else ""
        if until in (Until.STAGE_OPENS, Until.NEXT_STAGE_OPENS):
            is_open = self.stages_opened > stage + (until is Until.NEXT_STAGE_OPENS)
            return "stage_begun" if is_open else ""
        return ""

    def may_change(self, name: str, stage: int | None = None) -> bool:
        """`name` is a field of `Settings`, or with `stage` of a `Stage`."""
        return not self.fixed_since(_until(name, stage), stage or 0)


def _until(name: str, stage: int | None) -> Until:
    if stage is None:
        return _SETTINGS.get(name, Until.START)
    # The first stage's format says whether it is a ladder, and so who can still enter.
    is_first_format = (name, stage) == ("format", 0)
    return Until.START if is_first_format else _STAGE_SETTINGS.get(name, Until.STAGE_OPENS)


class Edit:
    """Takes from the wanted settings what can still change, and lists every difference."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.changes: list[Change] = []

    def allows(self, key: str, until: Until, before: str = "", after: str = "") -> bool:
        self.changes.append(Change(key, before, after, self.progress.fixed_since(until)))
        return not self.changes[-1].fixed_since

    def settings(self, old: Settings, wanted: Settings) -> dict[str, Any]:
        """The new value of each field that changes."""
        apart = ("clock", "plan", "experiment", "comparison", "tuning")
        own = [name for name in Settings.__struct_fields__ if name not in apart]
        return self._fields(old, wanted, own) | {
            "clock": self._merged(old.clock, wanted.clock),
            "plan": self._plan(old.plan, wanted.plan),
        }

    def _plan(self, old: Plan, wanted: Plan) -> Plan:
        progress, stages = self.progress, list(old.stages)
        if len(wanted.stages) != len(stages):
            is_too_late = len(wanted.stages) < progress.stages_opened or old.is_ladder
            counts = str(len(stages)), str(len(wanted.stages))
            if not self.allows("stages", Until.START if is_too_late else Until.END, *counts):
                return replace(old, **self._fields(old, wanted, ["seats"]))
            stages = [*stages[: len(wanted.stages)], *wanted.stages[len(stages) :]]
        for index, stage in enumerate(wanted.stages):
            prefix = stage_key(wanted, index, "")
            own = self._fields(stages[index], stage, Stage.__struct_fields__, index, prefix)
            stages[index] = replace(stages[index], **own)
        return replace(old, stages=tuple(stages), **self._fields(old, wanted, ["seats"]))

    def _merged(self, old: _Struct, wanted: _Struct) -> _Struct:
        return replace(old, **self._fields(old, wanted, old.__struct_fields__))

    def _fields(
        self, old: Struct, wanted: Struct, names: Any, stage: int | None = None, prefix: str = ""
    ) -> dict[str, Any]:
        made = {}
        for name in names:
            before, after = getattr(old, name), getattr(wanted, name)
            if before != after:
                since = self.progress.fixed_since(_until(name, stage), stage or 0)
                key = prefix + _FILE_KEYS.get(name, name)
                self.changes.append(Change(key, _text(name, before), _text(name, after), since))
                if not since:
                    made[name] = after
        return made


def _text(name: str, value: object) -> str:
    """As a file would give it."""
    if name in _NOT_SHOWN or not isinstance(value, int | str | None):
        return ""
    if isinstance(value, bool):
        return _WORDS.get(name, ("false", "true"))[value]
    if name in ("deadline_ms", "starts_ms") and isinstance(value, int):
        if not value:
            return "none"
        return f"{datetime.datetime.fromtimestamp(value // 1000, datetime.UTC):%Y-%m-%d %H:%M} UTC"
    return "none" if value is None else str(value)
