"""What a command and the supervisor say to each other: one line of JSON each."""

import select

from msgspec import Struct

CONTROL_SOCKET = "control"
# Sent to the last command, just before the supervisor exits.
FAREWELL = b"stopped"


class HallRequest(Struct, frozen=True, kw_only=True):
    workers: int = 0
    """0 for a command that plays no games."""
    no_sandbox: bool = False
    grpc: str = ""
    """An address to listen on as well."""
    tls: tuple[str, str] | None = None
    metrics: str = ""
    """With `grpc`: where to serve /metrics and /healthz."""
    account_settings: dict[str, str] = {}
    """With `grpc`: variables for the coordinator, which another command may have started."""
    redis_only: bool = False
    """For a backup or a restore, which needs no services."""


class Welcome(Struct, frozen=True, kw_only=True):
    address: str = ""
    redis_url: str = ""
    web_token: str = ""
    is_served: bool = False
    granted: HallRequest = HallRequest()
    """The request that the running worker was started for."""
    notices: list[str] = []
    """What the hall did as it opened, for the user to know."""
    error: str = ""
    exit_status: int = 0
    connection_fd: int = -1
    """Filled in by the command: its end of the connection to the supervisor."""

    def has_ended(self) -> bool:
        """The supervisor says nothing after its welcome, so anything to read is its end."""
        return bool(select.select([self.connection_fd], [], [], 0)[0])
