"""`turnhall analyse` on several games, and what it keeps between runs."""

import json

import pytest

from turnhall.games.dots.ruleset import DotsRuleset
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.record import record_json
from turnhall.records.analysis import cache


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def games(play_record, tmp_path):
    ruleset = load_ruleset("dots", {"size": "3x4"}, None)

    def choose(state, random):
        return random.choice(list(state.legal_moves()))

    path = tmp_path / "games.jsonl"
    path.write_bytes(
        b"".join(record_json(play_record(ruleset, choose, n)) + b"\n" for n in range(4))
    )
    return path


def test_each_game_gets_its_verdict_and_each_bot_its_sums(turnhall, games):
    *each, last = map(json.loads, turnhall("analyse", games, "--json").stdout.splitlines())
    assert [game["file"] for game in each] == [f"{games}, line {n}" for n in (1, 2, 3, 4)]
    for bot in last["bots"]:
        seat = each[0]["players"].index(bot["bot"])
        own = [move for game in each for move in game["moves"] if move["seat"] == seat]
        assert (bot["games"], bot["judged"]) == (4, len(own))
        assert bot["loss"] == sum(move["loss"] for move in own) / 4 > 0
        # Each game has 17 moves.
        assert bot["loss_by_phase"]["early"] == sum(m["loss"] for m in own if m["number"] <= 6) / 4
        assert bot["grades"]["blunder"] == sum(move["decisive"] for move in own)
    printed = turnhall("analyse", games).stdout
    assert all(f"{game['file']}: {game['verdict']['text']}" in printed for game in each)
    assert f"Points lost per game: {last['bots'][0]['loss']:.1f} (" in printed


def test_a_bad_game_is_named_and_the_rest_are_still_analysed(turnhall, games):
    games.write_bytes(b"{oops\n" + games.read_bytes())
    result = turnhall("analyse", games, games.with_name("missing.json"))
    assert result.exit_code == 2
    assert "line 1 is not an exported record" in result.stderr and "missing.json" in result.stderr
    assert "Борис in dots size=3x4: 4 games" in result.stdout


def test_a_second_look_comes_from_the_cache_unless_it_is_deeper(turnhall, games, monkeypatch):
    calls, analyse = [], DotsRuleset.analyse
    monkeypatch.setattr(DotsRuleset, "analyse", lambda *a: calls.append(len(a)) or analyse(*a))
    first, again = (turnhall("analyse", games, "--json").stdout for _ in range(2))
    assert (first, calls) == (again, [3] * 4)
    turnhall("analyse", games, "--seconds", "1")
    assert calls[4:] == [4] * 4
    for path in (games.parent / "cache/analyses").iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert turnhall("analyse", games, "--json").stdout == first


def test_the_cache_is_bounded_and_may_be_unwritable(turnhall, games, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KEPT", 2)
    printed = turnhall("analyse", games).stdout
    assert len(list((games.parent / "cache/analyses").iterdir())) == 2
    monkeypatch.setattr(cache, "cache_folder", lambda: games)
    assert turnhall("analyse", games).stdout == printed


@pytest.mark.parametrize("seconds", ["nan", "-1", "inf"])
def test_seconds_must_be_a_time(turnhall, games, seconds):
    assert turnhall("analyse", games, "--seconds", seconds).exit_code == 2
