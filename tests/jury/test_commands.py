"""The commands, with real workers and bots."""

import pytest

from tests.organizers.files import FIRST_FREE, ask, by_name, cup, table, write
from tests.support.assembled_hall import assembled_hall

# It resigns, but crashes if its process is ever given a deal twice.
REMEMBERS = """import json, sys

racks = []
for line in sys.stdin:
    message = json.loads(line)
    if "start" in message:
        print("ready", flush=True)
    elif "turn" in message:
        rack = message["turn"]["words"]["rack"]
        assert rack not in racks
        racks.append(rack)
        print("resign", flush=True)
"""


@pytest.fixture(scope="module")
def hall(tmp_path_factory, shared_redis):
    """With one slot, every game meets the processes that the last one left."""
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis, workers=1) as running:
        yield running


def test_no_process_is_given_a_deal_that_it_has_seen(hall, tmp_path):
    write(tmp_path / "bot.py", REMEMBERS)
    bots = [{"name": name, "bot": "./bot.py"} for name in "ab"]
    first = ask(hall, "run", cup(tmp_path, game="classic", bots=bots))
    again = ask(hall, "tournament", "replay", first["id"], "--game", 0, "--game", 1)
    assert (again["state"], again["standings"]) == ("finished", first["standings"])
    assert not any(by_name(again)["a"]["forfeits"].values())

    assert again["changes"]["matches"] == [f"{first['id']}-0", f"{first['id']}-1"]
    old = hall.cli("bot", "record", again["changes"]["matches"][0])
    assert "The jury has replaced this match" in old.stdout


def test_a_knockout_is_edited_corrected_and_deleted(hall, tmp_path):
    write(tmp_path / "mine.py", FIRST_FREE)
    keys = {"bots": ["house:greedy", "house:random"], "format": "single-elimination", "seed": "s"}
    id_ = ask(hall, "tournament", "create", cup(tmp_path, **keys))["id"]
    keys["bots"] += ["./mine.py", {"name": "twin", "bot": "./mine.py"}]
    file = cup(tmp_path, **keys)
    preview = ask(hall, "tournament", "edit", id_, file, "--dry-run")
    assert ([each["key"] for each in preview["changes"]["settings"]], preview["bots"]) == (
        ["bots"],
        2,
    )
    assert ask(hall, "tournament", "edit", id_, file)["bots"] == 4
    hall.change(id_, "start")
    winner = hall.finish(id_).standings.rows[0].player.name

    refused = hall.cli("tournament", "edit", id_, cup(tmp_path, **keys, games=4), status=2)
    assert "line" in refused.stderr and '"games" can\'t change now' in refused.stderr
    edited = ask(hall, "tournament", "edit", id_, cup(tmp_path, **keys, games=4, description="Hi"))
    assert (edited["description"], edited["changes"]["fixed"]) == ("Hi", ["games"])

    out = ("tournament", "disqualify", id_, winner, "--reason", "a copy")
    said = hall.cli(*out, "--dry-run").stdout
    assert "1 -> 4" in said and f"should have advanced, and not {winner}" in said
    last = ask(hall, *out, "--dependents")["standings"][-1]
    assert (last["name"], last["disqualified"]) == (winner, True)
    shown = hall.cli("tournament", "show", id_, token="").stdout
    assert f"The jury disqualified {winner}: a copy" in shown
    hall.cli("tournament", "export", id_, "--out", tmp_path / "out", "--format", "csv")
    assert list(table(tmp_path / "out/standings.csv")[-1].items())[-2] == ("disqualified", "True")
    assert winner not in (tmp_path / "out/games.csv").read_text()

    refused = hall.cli("tournament", "delete", id_, token=hall.add_user("ann"), status=2)
    assert "only an organizer" in refused.stderr
    assert ask(hall, "tournament", "delete", id_)["state"] == "deleted"
    hall.cli("tournament", "show", id_, status=2)
