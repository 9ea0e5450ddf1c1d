"""The upgrade from format 1, of a hall that release 1 left in mid-play. See make_busy.py."""

import json
from itertools import islice
from pathlib import Path

import pytest

from tests.sharing.people import Slot, listed_bots
from tests.support.assembled_hall import AssembledHall
from turnhall.v1 import leaderboards_pb2
from turnhall_services.backup import copying
from turnhall_services.coordinator.jobs.tidying import tidy
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.store import Store, keys, migrations
from turnhall_services.store.timings import Timings

FOLDER = Path(__file__).parents[1] / "fixtures/format-1"
CUPS = json.loads((FOLDER / "busy.json").read_bytes())


class CutShort(Exception):
    pass


def restore(hall, monkeypatch, steps_done):
    """Restore it, with an upgrade that dies after so many steps. Then finish that."""
    store = Store(hall.redis_url, hall.environment["TURNHALL_FILES"])
    steps = migrations.format_2.steps

    def some_steps(store):
        yield from islice(steps(store), steps_done)
        raise CutShort

    with monkeypatch.context() as patch, (FOLDER / "busy.backup").open("rb") as file:
        patch.setattr(migrations.format_2, "steps", some_steps)
        with pytest.raises(CutShort):
            copying.restore(store, file, "busy.backup")
    # Release 1 opens only a hall whose format is "1".
    assert store.connection.redis.get(keys.FORMAT) == b"1 to 2"
    assert store.connection.holds_a_hall()
    migrations.upgrade(store)
    assert store.connection.redis.get(keys.FORMAT) == b"2"


@pytest.mark.parametrize("steps_done", [0, 2, 5, 1000])
def test_it_is_whole_wherever_the_first_try_stopped(
    tmp_path, shared_redis, monkeypatch, steps_done
):
    with shared_redis.database() as url:
        hall = AssembledHall(tmp_path, url)
        restore(hall, monkeypatch, steps_done)
        with hall.serving(Timings(lease_ms=60_000)):
            check_upgraded(hall)
            hall.stop()


def check_upgraded(hall):
    visitor, store = hall.client(""), hall.store
    assert listed_bots(visitor) == ["admin/public@1", "anna/first@1", "anna/second@1"]
    request = leaderboards_pb2.GetLeaderboardRequest(key="dots", fresh=True)
    board = visitor.leaderboards.GetLeaderboard(request).leaderboard
    assert (board.games, {row.player.name for row in board.rows}) == (2, {"public", "house:random"})
    assert hall.tournament(CUPS["private"]).standings.games == 2
    experiments = [
        n for n, cup in CUPS.items() if hall.tournament(cup).tournament.settings.experiment
    ]
    assert experiments == ["trial"]
    assert store.storage.used_bytes("anna") > 0 and store.bots.count("anna") == 3

    slot, taken, games, history = Slot(hall), set(), [], []
    while slot.take():
        taken.add(slot.item)
        games += [game.number for game in slot.run.games]
        history += [move.move for game in slot.run.games for move in game.history]
    assert taken == {"anna/first@1", "anna/second@1", CUPS["trial"]}
    assert (sorted(games), history) == ([0, 1, 2, 3], ["pass"])

    with hall.later(24 * 3600):
        tidy(store, Schedules(store))
    files = hall.folder / "files"
    assert [file.read_text() for file in (files / "rulesets").iterdir()] == ["AT\n"]
    assert len(list((files / "bundles").iterdir())) == 5
