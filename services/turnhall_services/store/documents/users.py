"""Accounts, and a change of one's name."""

import re
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from turnhall_services.store.documents.bots import Version, VersionState

# What stands in results for a user who was deleted.
DELETED_USER = re.compile("deleted-[0-9a-f]{8}")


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
