import pytest

from tests.ageing.roles import Roles
from turnhall_services.coordinator.tournaments import archiving
from turnhall_services.store import archive


@pytest.fixture
def roles(tmp_path, shared_redis):
    with shared_redis.database() as url:
        yield Roles(url, tmp_path / "files")


@pytest.fixture
def empty(tmp_path, shared_redis):
    """A second hall, to restore into."""
    with shared_redis.database() as url:
        yield Roles(url, tmp_path / "restored")


@pytest.fixture
def small_segments(monkeypatch):
    """Twenty games to a segment, and a ladder keeps its newest thirty."""
    for module in (archive, archiving):
        monkeypatch.setattr(module, "SEGMENT_GAMES", 20)
    monkeypatch.setenv("TURNHALL_LIMIT_LADDER_RECENT_GAMES", "30")
