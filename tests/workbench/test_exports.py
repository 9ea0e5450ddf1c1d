"""Getting games out by bot and by rival, and what their records say."""

import json

import pytest

from tests.organizers.files import ask, cup, table
from tests.workbench.bots import folder_bot

HOUSE = ["house:random", "house:greedy"]


@pytest.fixture(scope="module")
def played(hall, tmp_path_factory):
    """Anna's token, and two public tournaments and a private one that her bot was in."""
    folder, anna = tmp_path_factory.mktemp("cups"), hall.add_user("anna")
    hall.cli("bot", "submit", folder_bot(folder, keys='games = ["dots"]\n'), token=anna)
    files = ({"openings": 2}, {"rules": {"size": "2x3"}}, {"visibility": "entrants"})
    bots = ["anna/mine", *HOUSE]
    return anna, [
        ask(hall, "run", cup(folder, name="cup", bots=bots, **keys))["id"] for keys in files
    ]


def records_in(folder):
    return [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]


def test_a_bots_games_come_from_every_tournament_that_the_caller_may_see(hall, played, tmp_path):
    anna, ids = played
    assert ask(hall, "bot", "export", "mine", "--out", tmp_path / "own", token=anna)["games"] == 12
    options = (
        "--rival",
        "house:greedy",
        "--format=jsonl",
        "--format=sheets",
        "--out",
        tmp_path / "rival",
    )
    assert ask(hall, "bot", "export", "anna/mine", *options, token="")["games"] == 4
    records = records_in(tmp_path / "rival")
    assert [each["tournament_id"] for each in records] == [ids[1]] * 2 + [ids[0]] * 2
    assert {frozenset(each["players"]) for each in records} == {frozenset(["mine", "house:greedy"])}
    sheets = sorted((tmp_path / "rival/sheets").iterdir())
    assert [each.stem for each in sheets] == sorted(each["match"] for each in records)
    hall.cli("verify", *sheets, tmp_path / "rival/games.jsonl")


def test_a_tournament_is_exported_for_one_bot_and_rival(hall, played, tmp_path):
    export = ("tournament", "export", played[1][0], "--out", tmp_path, "--bot")
    assert ask(hall, *export, "anna/mine")["games"] == 4
    assert ask(hall, *export, "mine", "--rival", "house:random")["games"] == 2
    assert [{row["first"], row["second"]} for row in table(tmp_path / "games.csv")] == [
        {"mine", "house:random"}
    ] * 2
    assert 'Did you mean "mine"' in hall.cli(*export, "mien", status=2).stderr


def test_a_record_names_owners_versions_and_the_referees_moves(hall, played, tmp_path):
    hall.cli(
        "tournament", "export", played[1][0], "--bot=mine", "--format=jsonl", "--out", tmp_path
    )
    for record in records_in(tmp_path):
        own = record["seats"][record["players"].index("mine")]
        assert (own["bot"], own["owner"], own["version"], own["placements"]) == (
            "anna/mine@1",
            "anna",
            1,
            20,
        )
        assert (record["tournament"], record["tournament_id"]) == ("cup", played[1][0])
        assert [move["opening"] for move in record["moves"]] == [True] * 2 + [False] * 10


@pytest.mark.parametrize(("name", "bot"), [("mine", "anna/mine"), ("greedy", "house:greedy")])
def test_leaderboard_takes_a_bare_name(hall, played, name, bot):
    found = ask(hall, "leaderboard", "--bot", name, token=played[0])
    assert found["bot"] == bot and len(found["leaderboards"]) == 2


def test_anyone_finds_the_public_games_of_a_setting(hall, played, tmp_path):
    hall.cli("run", cup(tmp_path, bots=["anna/mine,depth=5", "house:random"], rated=False))
    export = ("bot", "export", "--out", tmp_path / "out")
    assert ask(hall, *export, "anna/mine,depth=5", token="")["games"] == 2
    assert ask(hall, *export, "house:random", "--rival=anna/mine,depth=5", token="")["games"] == 2
    # Its default must not be found by trying.
    assert ask(hall, *export, "anna/mine,depth=3", token="")["games"] == 0
