"""What is run, within which limits, and how the sandbox itself fails."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, field

from turnhall.bots.params import Values
from turnhall.errors import Unreachable
from turnhall.runtime.limits import limit
from turnhall_workers.sandbox.stamps import Stamps


class SandboxError(Unreachable):
    """The sandbox failed, not the program: never a forfeit."""


class Program(Struct, frozen=True):
    """A bot or a build step, ready to run."""

    command: tuple[str, ...]
    """Names the bot's own files relative to `folder`, whose path differs in the sandbox."""
    folder: Path | None = None
    """The bot's own files and its working directory."""
    runtime: tuple[Path, ...] = ()
    """Host folders needed beyond the system's own. They keep their paths, read-only."""
    environment: Mapping[str, str] = {}
    trusted: bool = False
    """A house bot or a local file, which may run outside the sandbox where there is none."""
    placements: int = 20
    redemptions: bool = False
    params: Values = {}
    """Unless a match gives others."""
    rulesets: tuple[str, ...] = ()
    """The built-in ones that a bot says it plays."""
    name: str = "the bot"
    cached_files: Stamps = ()
    """What it needs of the cache, as its build left that."""
    notices: tuple[str, ...] = ()
    """On how its files were read, for its author."""
    language: str = ""
    """Where it is known."""
    stack_share: float = 0
    """How much of its memory its main stack may take; 0 leaves the system's limit."""


class Limits(Struct, frozen=True):
    """For a program and all that it starts, together."""

    memory_mb: int = field(default_factory=lambda: limit("bot_memory_mb"))
    processes: int = field(default_factory=lambda: limit("bot_processes"))
    tmp_mb: int = field(default_factory=lambda: limit("bot_tmp_mb"))
    start_time_ms: int = field(default_factory=lambda: limit("bot_start_ms"))
