"""A game that fails, changes or goes breaks nothing else."""

import json
import shutil
from pathlib import Path

import pytest

from tests.added_games import sample_games
from tests.added_games.bots import CLOCK, FIRST_LEGAL, connected
from tests.support.added_games import declare, games_from
from tests.support.hall import Hall
from tests.support.processes import run_cli, wait_for
from tests.support.redis_server import redis_url
from tests.web.running import Site
from turnhall.client import Refused
from turnhall.v1 import referee_pb2, work_pb2

USED = ("count", "raises", "fussy", "sleeps", "off-the-board")
UNLOADABLE = {
    "absent": ("no_such_module:Game", "ModuleNotFoundError"),
    "garbled": ("garbled:Game", "SyntaxError"),
    "quits": ("quits:Game", "SystemExit"),
    "misnamed": ("sample_games:Count", 'its name is "count"'),
    "other": ("sample_games:GAMES", "a subclass of SimpleGame"),
    "empty": ("", "ValueError"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    shutil.copy(Path(sample_games.__file__), folder)
    (folder / "garbled.py").write_text("def (")
    (folder / "quits.py").write_text("raise SystemExit(1)")
    games = {name: sample_games.GAMES[name] for name in USED}
    with games_from(declare(folder, games | {name: to for name, (to, _) in UNLOADABLE.items()})):
        yield folder


class Restartable:
    def __init__(self, folder, url):
        self._hall, self._folder, self._url = None, folder, url

    def start(self, **settings):
        self.stop()
        settings |= {"TURNHALL_LIMIT_GAME_CALL_SECONDS": "1", "MENDED": f"{self._folder}/mended"}
        self._hall = hall = Hall(self._folder, self._url, **settings)
        hall.start("worker", "--workers", 1)
        hall.start_servers()
        return hall

    def stop(self):
        if self._hall:
            self._hall.stop()


@pytest.fixture(scope="module")
def halls(folder, tmp_path_factory):
    with redis_url((own := tmp_path_factory.mktemp("hall")) / "redis") as url:
        yield (halls := Restartable(own, url))
        halls.stop()


@pytest.fixture(scope="module")
def hall(halls):
    return halls.start()


def stopped(hall, cup):
    wait_for(lambda: hall.tournament(cup).tournament.error, "the pause", 120, 0.2)
    report = hall.tournament(cup)
    assert not any(row.forfeits for row in report.standings.rows)
    return report.tournament.error


def test_games_that_fail_to_load_are_named_and_the_others_work(folder):
    done = run_cli("games", "--json")
    names = [game["name"] for game in json.loads(done.stdout)["games"]]
    assert names[:7] == ["dots", "words", *sorted(USED)]
    said, doctor = done.stderr.splitlines(), run_cli("doctor").stdout
    for name, (_, why) in UNLOADABLE.items():
        assert any(f'"{name}" fails to load' in line and why in line for line in said)
        assert f"NO  {name}" in doctor
    assert "SyntaxError" in run_cli("play", "garbled", "human", "human", status=2).stderr
    assert "SyntaxError" in run_cli("game", "check", "garbled", status=1).stdout
    run_cli("play", "dots", "house:random", "house:random", "--rule", "size=2x2")


def test_play_shows_the_trace_and_names_no_loser(folder):
    done = run_cli("play", "raises", "house:greedy", "house:strong", status=2)
    assert "in play: self.total //= 0" in done.stderr and "forfeit" not in done.stdout


@pytest.mark.parametrize(
    ("game", "trace"),
    [("fussy", "is a legal move, and was refused"), ("sleeps", "in play: time.sleep(3600)")],
)
def test_a_failing_game_pauses_its_own_tournament_with_the_trace(hall, game, trace):
    bots = ["house:greedy", "house:random"]
    cup, other = hall.create(bots, game, clock={"move_time_ms": 1500}), hall.create(game="count")
    error = stopped(hall, cup)
    assert trace in error and "/" not in error
    assert hall.finish(other).tournament.games == 2
    workers = hall.client().hall.ListWorkers(work_pb2.ListWorkersRequest()).workers
    assert [worker.problem for worker in workers] == [""]


def test_a_bot_that_looks_ahead_into_the_fault_is_not_blamed(folder, tmp_path):
    (bot := tmp_path / "bot.py").write_text(
        "from turnhall.sdk import run\nrun(lambda turn: max(turn.legal_moves(), key=turn.points))"
    )
    done = run_cli("play", "raises", bot, bot, "--move-time-ms", 20_000, status=2)
    assert "the game's own code failed" in done.stderr and "forfeit" not in done.stdout


def test_a_drawing_that_fails_is_replaced_by_its_trace(hall):
    hall.finish(cup := hall.create(["house:random"] * 2, "off-the-board"))
    match = hall.client().referee.GetMatch(referee_pb2.GetMatchRequest(match_id=f"{cup}-0")).match
    marks = [mark.value for ruling in match.rulings for mark in ruling.marks]
    assert match.outcome.winners and any("is off the board" in mark for mark in marks)


def test_a_bot_that_names_no_game_is_checked_in_those_that_work(hall, tmp_path):
    (bot := tmp_path / "any.py").write_text(FIRST_LEGAL)
    assert (
        "can play count and off-the-board, but failed in dots"
        in hall.cli("bot", "submit", bot).stdout
    )


def test_a_remote_bot_is_not_blamed_and_play_goes_on_once_the_game_is_mended(hall, tmp_path):
    with connected(hall, tmp_path, "raises") as reference:
        cup = hall.create([reference] * 2, "raises", clock=CLOCK)
        assert "ZeroDivisionError" in stopped(hall, cup)
        (hall.folder / "mended").touch()
        hall.change(cup, "resume")
        rows = hall.finish(cup).standings.rows
    assert [(row.played, dict(row.forfeits)) for row in rows] == 2 * [(2, {})]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"COUNT_VERSION": "2"}, "needs version 1 of the rules"),
        ({"PYTHONPATH": ""}, "unknown game"),
    ],
)
def test_standings_outlast_the_game(halls, tmp_path, change, why):
    hall = halls.start()
    cup = hall.create(["house:random", "house:greedy"], "count", games=4)
    hall.finish(cup)
    hall.cli("tournament", "replay", cup, "--game", 0, "--reason", "a test")
    standings = hall.finish(cup).standings
    running = hall.create(game="count", games=1000, pace_ms=500)
    live = referee_pb2.ListLiveMatchesRequest(tournament_id=running)
    wait_for(lambda: hall.client().referee.ListLiveMatches(live).matches, "a live match")

    hall = halls.start(**change)
    assert hall.tournament(cup).standings == standings
    assert hall.finish(hall.create(options='{"size": "2x2"}')).tournament.games == 2
    with pytest.raises(Refused, match=why):
        hall.client().referee.GetMatch(referee_pb2.GetMatchRequest(match_id=f"{cup}-1"))
    assert "house:greedy" in hall.cli("leaderboard", "count", env=change).stdout
    hall.cli("tournament", "export", cup, "--format", "csv", "--out", tmp_path, env=change)
    site, page = Site(hall), f"/tournaments/{cup}"
    for path in ("/", "/live", "/play", "/leaderboards/count", "/bots/house:greedy", "/rules"):
        assert site.get(path).status_code == 200, path
    for path in (page, f"{page}/games", f"{page}/details", f"/tournaments/{running}"):
        assert site.get(path).status_code == 200, path
    assert why in site.get(f"/matches/{cup}-1").text.lower()
    hall.change(running, "cancel")
