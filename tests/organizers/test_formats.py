"""Every format, from a file to its standings, on the real chain."""

import json
from collections import Counter

import pytest

from tests.organizers.files import EXAMPLES, ask, by_name, cup, table
from tests.support.processes import run_cli

ROW_KEYS = {"rank", "name", "owner", "version", "played", "wins", "draws", "losses", "points"}
ROW_KEYS |= {"rating", "rating_low", "rating_high", "forfeits"}


@pytest.mark.parametrize(
    ("example", "least", "most", "ranks"),
    [
        ("round-robin", 12, 12, None),
        ("gauntlet", 12, 12, None),
        ("swiss", 18, 18, None),
        ("single-elimination", 12, 36, [1, 2, 3, 4, 5, 5]),
        ("double-elimination", 16, 72, [1, 2, 3, 4, 5]),
        ("stages", 40, 64, None),
        ("erudit", 3, 3, None),
    ],
)
def test_an_example_is_played_to_its_end(hall, example, least, most, ranks):
    result = ask(hall, "run", EXAMPLES / f"{example}.toml")
    rows = result["standings"]
    assert result["state"] == "finished"
    assert least <= result["games"] <= most
    assert 0 < result["distinct_games"] <= result["games"]
    assert sum(row["played"] for row in rows) == result["games"] * (3 if example == "erudit" else 2)
    assert [row["rank"] for row in rows] == (ranks or sorted(row["rank"] for row in rows))
    assert "random" not in rows[0]["name"]
    for row in rows:
        assert row.keys() >= ROW_KEYS
        assert row["played"] == row["wins"] + row["draws"] + row["losses"]
        assert row["rating_low"] < row["rating"] < row["rating_high"]


def test_a_swiss_shows_its_rounds_tie_breaks_and_crosstable(hall, tmp_path):
    bots = ["house:strong", "house:greedy", "house:random"]
    result = ask(hall, "run", cup(tmp_path, format="swiss", rounds=3, bots=bots, seed=1))
    shown = hall.cli("tournament", "show", result["id"], "--crosstable").stdout
    lines = [line.split() for line in shown.splitlines()]
    assert [line for line in lines if line[:1] == ["Round"]] == [["Round", n] for n in "123"]
    assert sorted(line[0] for line in lines if line[1:] == ["-", "bye"]) == sorted(bots)
    assert {"H2H", "Buchholz", "Spread"} <= set(shown.split())
    crosstable = lines[lines.index(["Crosstable", "1", "2", "3"]) + 1 :]
    for place, (line, row) in enumerate(zip(crosstable, result["standings"], strict=True)):
        assert (line[1], line[2 + place]) == (row["name"], ".")
        scores = [cell.removesuffix("/2") for cell in line[2:] if cell != "."]
        points = sum(float(score.replace("½", ".5")) for score in scores)
        assert points == row["wins"] + row["draws"] / 2


@pytest.mark.parametrize("seats", [4, 5, 6])
def test_a_larger_table_rotates_its_seats(hall, tmp_path, seats):
    bots = [{"name": f"bot-{number}", "bot": "house:greedy"} for number in range(seats)]
    file = cup(tmp_path, game=str(EXAMPLES / "rules/ukrainian.toml"), seats=seats, bots=bots)
    result = ask(hall, "run", file, "--out", tmp_path / "out")
    assert [row["played"] for row in result["standings"]] == [seats] * seats
    games = table(tmp_path / "out/games.csv")
    for seat in ("first", "second", "third", "fourth", "fifth", "sixth")[:seats]:
        assert sorted(game[seat] for game in games) == [bot["name"] for bot in bots]
    assert {game["deal"] for game in games} == {"0"}


def test_a_drawn_game_is_replayed_and_counts_once(hall, tmp_path):
    bots = [{"name": name, "bot": "house:random"} for name in "ab"]
    file = cup(tmp_path, bots=bots, games=40, seed=3)
    drawn = by_name(ask(hall, "run", file))["a"]["draws"]
    result = ask(hall, "run", file, "--rule", "tie=replay", "--out", tmp_path / "out")
    games = table(tmp_path / "out/games.csv")
    assert result["games"] == len(games) == 40
    assert Counter(game["replays"] for game in games)["0"] == 40 - drawn < 40
    assert all(game["replays"] == "3" for game in games if game["result"] == "0.5")


def test_a_dry_run_needs_no_hall_and_tells_the_schedule(hall, tmp_path):
    file, data = EXAMPLES / "round-robin.toml", tmp_path / "data"
    plan = json.loads(run_cli("run", file, "--dry-run", "--json", "--data", data).stdout)
    assert not data.exists()
    hall.cli("run", file, "--out", tmp_path / "out")
    games = table(tmp_path / "out/games.csv")
    assert plan["least_games"] == plan["most_games"] == len(games)
    assert [p["bots"] for p in plan["pairings"]] == [[g["first"], g["second"]] for g in games[::4]]


def test_a_dry_run_of_a_huge_tournament_is_short(tmp_path):
    bots = [{"name": f"bot-{number}", "bot": "house:random"} for number in range(1024)]
    lines = run_cli("run", cup(tmp_path, bots=bots), "--dry-run").stdout.splitlines()
    assert lines[0].endswith("1,024 bots, 1,047,552 games")
    assert lines[-1] == "and 523,576 more pairings"
    assert len(lines) < 210
