"""What a worker is told by its operator."""

from pathlib import Path

from msgspec import Struct


class WorkerSettings(Struct, frozen=True, kw_only=True):
    name: str
    redis_url: str = ""
    """Celery's broker. An invited worker has none."""
    server: str
    token: str
    referee: str = ""
    """Empty: wherever the coordinator says."""
    pinned: bytes | None = None
    """For an invited worker: the hall's certificate."""
    slots: int
    pin: bool = True
    no_sandbox: bool = False
    hidden: tuple[Path, ...] = ()
    """Folders that no bot may see, besides the default ones."""
    drain_s: float = 10.0
    """After SIGTERM, how long a game may go on before it is handed back."""
