"""A contest and its teams."""

from msgspec import Struct, field

from turnhall.contests.names import owner_name
from turnhall.contests.settings import ContestSettings
from turnhall_services.store.documents.events import StoredRuleset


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
