"""A bot's versions, and its rating's history."""

from enum import StrEnum

from msgspec import Struct

from turnhall.bots.params import Param, Values, settings_text, with_settings

HOUSE = "house"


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


class RatingPoint(Struct, array_like=True):
    time_ms: int
    version: int
    games: int
    rating: float
    low: float
    high: float
