"""Workers, and the classes of their work."""

from enum import StrEnum

from msgspec import Struct


class WorkClass(StrEnum):
    """The kinds of work that share the slots."""

    CHECK = "check"
    TOURNAMENT = "tournament"
    EXPERIMENT = "experiment"
    FRIENDLY = "friendly"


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
