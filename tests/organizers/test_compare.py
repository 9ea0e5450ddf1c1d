"""`turnhall compare`."""

import json
import os
import signal

import pytest

from tests.organizers.files import FIRST_FREE, LAST_FREE, ask, cup, read_until, write
from tests.support.processes import run_cli
from turnhall.ratings.sprt import Sprt
from turnhall.v1 import tournaments_pb2 as pb

SMALL = ("--rule", "size=4x4", "--move-time-ms", 10_000, "--seed", 1)


def test_an_author_learns_which_is_stronger_and_leaves_no_trace(hall, tmp_path):
    anna, mine = hall.add_user("anna"), write(tmp_path / "mine.py", FIRST_FREE)
    result = ask(hall, "compare", "dots", "house:greedy", mine, *SMALL, "--elo1", 60, token=anna)
    assert (result["verdict"], result["new"], result["old"]) == ("stronger", "house:greedy", "mine")
    assert result["llr"] == Sprt(elo1=60).judge(result["pairs"], result["distinct_pairs"]).llr
    assert result["elo"] > 0
    tournament = hall.tournament(result["id"]).tournament
    assert (tournament.state, tournament.settings.openings) == (pb.TOURNAMENT_STATE_FINISHED, 4)
    assert ask(hall, "tournament", "list", token="") == {"tournaments": []}
    assert not any(board["games"] for board in ask(hall, "leaderboard")["leaderboards"])


def test_unchanged_files_make_no_new_version_and_a_comparison_is_an_experiment(hall, tmp_path):
    olga, mine = hall.add_user("olga", "organizer"), write(tmp_path / "mine.py", FIRST_FREE)
    compare = ("compare", "dots", mine, "house:random", *SMALL, "--max-games=2")
    assert hall.tournament(ask(hall, *compare, token=olga)["id"]).tournament.settings.experiment
    os.utime(mine, (1, 1))
    hall.cli(*compare, token=olga)
    for _ in range(2):
        file = cup(tmp_path, bots=["mine.py", "house:random"], visibility="entrants")
        hall.cli("run", file, token=olga)
    [version] = ask(hall, "bot", "list", "olga/mine")["bots"]
    assert version["private"]


def test_the_new_bot_does_not_stand_in_for_a_missing_old_version(hall, tmp_path):
    token, mine = hall.add_user("boris"), write(tmp_path / "mine.py", FIRST_FREE)
    done = hall.cli("compare", "dots", mine, "boris/mine@1", "--max-games=2", token=token, status=2)
    assert "boris/mine" in done.stderr
    assert ask(hall, "bot", "list", "boris") == {"bots": []}


def test_the_weaker_gets_a_plain_verdict(hall):
    done = hall.cli("compare", "dots", "house:random", "house:greedy", *SMALL, "--elo1", 60)
    assert done.stdout.splitlines()[-1].startswith("house:random is not stronger than house:greedy")


def test_repeated_games_decide_nothing(hall, tmp_path):
    bots = write(tmp_path / "v2/bot.py", FIRST_FREE), write(tmp_path / "v1/bot.py", LAST_FREE)
    done = hall.cli(
        "compare", "dots", *bots, *SMALL, "--openings=0", "--max-games=401", "--elo1=99"
    )
    assert done.stdout.startswith("v2 against v1:")
    assert "in 400 games" in done.stdout
    assert "No verdict: the games repeat" in done.stdout
    assert "199 of 200 pairs were repeats" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupted_comparison_is_paused(hall, start, stop):
    bots = ("house:random", "house:random")
    process = start(hall, "compare", "dots", *bots, "--elo1=0.1", "--max-games=2000000", "--json")
    read_until(process.stderr, "LLR")
    process.send_signal(stop)
    result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["verdict"]) == (130, "undecided")
    assert hall.tournament(result["id"]).tournament.state == pb.TOURNAMENT_STATE_PAUSED
    hall.change(result["id"], "cancel")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("house:greedy", "--elo0=30"), "must be above elo0"),
        (("house:greedy", "--alpha=nan"), "alpha is nan"),
        (("*.py",), "*.py: no such file"),
        (("mine@1",), "local/mine@1"),
        (("house:gredy",), 'Did you mean "greedy"?'),
    ],
)
def test_bad_use_is_refused_before_a_hall_starts(tmp_path, arguments, message):
    data = tmp_path / "data"
    done = run_cli("compare", "dots", "house:random", *arguments, "--data", data, status=2)
    assert message in done.stderr
    assert not data.exists()
