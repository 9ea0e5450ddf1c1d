"""`turnhall tune`, and the SPSA under it."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import tomllib

import pytest

from tests.organizers.files import ask, read_until
from tests.support.processes import run_cli, wait_for
from tests.workbench.bots import AIMING, AIMING_PARAMS, CLOCK, folder_bot
from turnhall import __version__
from turnhall.bots.params import Param
from turnhall.tournaments.results import Result
from turnhall.tournaments.tuning import Spsa, Tuning, TuningRun

DECLARED = {"x": Param(0.1, 0.0, 1.0), "n": Param(9, 1, 9), "flat": Param(5.0, 0.0, 10.0)}
BOARD = ("--rule", "size=4x4", *CLOCK)


def simulated(games, judge_by, strength, *, noise=True, shuffle=0):
    """Results come in the order that `shuffle` gives, which changes none of them."""
    run = TuningRun(Spsa(Tuning(tuple(DECLARED), judge_by), DECLARED, {}, "seed", games))
    blocks, order = [], random.Random(shuffle)
    while opened := run.next_blocks(blocks, games):
        blocks += opened
        playable = [game for block in opened for game in block.all_games()]
        order.shuffle(playable)
        for game in playable:
            own, other = (
                strength(run.spsa.values(game.theta, game.deal // 2, e)) for e in game.seats
            )
            margin = round(own - other + noise * random.Random(game.number).gauss(0, 100))
            ranks = (1 + (margin < 0), 1 + (margin > 0))
            spreads = (margin, -margin)
            run.source.add(
                Result(game.number, 0, 0, game.deal, 2, game.seats, ranks, (), spreads, ("", ""))
            )
            run.catch_up(games)
    assert run.source.taken == games // 2
    return run


def planted(values):
    assert type(values["n"]) is int and 1 <= values["n"] <= 9 and 0 <= values["x"] <= 1
    return -150 * (values["x"] - 0.7) ** 2 - 2 * (values["n"] - 3) ** 2


@pytest.mark.parametrize("judge_by", ["wins", "margin"])
@pytest.mark.parametrize(("games", "noise"), [(6000, True), (302, False)])
def test_it_finds_planted_values(judge_by, games, noise):
    tuned = simulated(games, judge_by, planted, noise=noise).tuned()
    assert (tuned["x"], tuned["n"]) == (pytest.approx(0.7, abs=0.1), 3)


def test_the_order_of_results_changes_nothing():
    first, second = (simulated(400, "margin", planted, shuffle=n).path for n in (1, 2))
    assert first == second and len(set(first)) > 50


def test_the_gains_are_fishtests():
    spsa = Spsa(Tuning(("x",)), DECLARED, {}, "seed", 10_000)
    pairs, c_end, r_end = 5000, 1 / 6, 0.02
    for k in (1, 77, pairs):
        c = c_end * (pairs / k) ** 0.101
        a = r_end * c_end**2 * ((500 + pairs) / (500 + k)) ** 0.602
        assert (spsa.widening(k - 1) * c_end, spsa.gain(k - 1) * c_end) == pytest.approx((c, a / c))


def test_an_author_tunes_a_bot_and_is_offered_the_proof(hall, tmp_path):
    anna, mine = hall.add_user("anna"), folder_bot(tmp_path, AIMING, AIMING_PARAMS)
    done = hall.cli(
        "tune", "dots", mine, *BOARD, "--games=200", "--only=aim", "--seed=1", token=anna
    )
    [(name, tuned)] = tomllib.loads(done.stdout.partition("[params]:")[2]).items()
    assert (name, tuned["min"], tuned["max"]) == ("aim", 0, 100) and 55 < tuned["default"] < 85
    assert "▂" in done.stdout and "▆" in done.stdout
    offered = shlex.split(done.stderr.splitlines()[-1])
    assert offered[:4] == ["turnhall", "compare", "dots", f"{mine},aim={tuned['default']}"]
    assert ask(hall, *offered[1:], "--seed=1", token=anna)["verdict"] == "stronger"
    listed = ask(hall, "tournament", "list", token=anna)["tournaments"]
    assert (listed[1]["name"], listed[1]["state"]) == ("tune mine", "finished")
    assert ask(hall, "tournament", "list", token=hall.add_user("boris")) == {"tournaments": []}


def test_an_interrupted_tuning_ends_as_an_unbroken_one_does(hall, tmp_path, start):
    mine = folder_bot(tmp_path, AIMING, AIMING_PARAMS)
    command = ("tune", "dots", f"{mine},fixed=false", *BOARD, "--games=120", "--seed=2", "--json")
    process = start(hall, *command)
    read_until(process.stderr, "of 120 games")
    wait_for(lambda: hall.tournament("tune mine,fixed=false").tuning.games, "a batch")
    process.send_signal(signal.SIGINT)
    stopped = json.loads(process.communicate(timeout=60)[0])
    resumed, unbroken = (json.loads(hall.cli(*command).stdout) for _ in range(2))
    assert 0 < stopped["games"] < resumed["games"] == 120
    assert stopped["id"] == resumed["id"] != unbroken["id"]
    assert resumed["params"] == unbroken["params"] and [*resumed["params"]] == ["aim", "idle"]
    [plus, minus] = (
        json.loads(s.params_json) for s in hall.exported(resumed["id"])[0].record.seats
    )
    assert plus["aim"] != minus["aim"] and plus["fixed"] is minus["fixed"] is False


def test_the_word_game_is_tuned_by_margin_from_opposite_ends(hall, tmp_path):
    result = ask(hall, "tune", "krestoslovitsa", folder_bot(tmp_path), "--games=2", *CLOCK)
    settings = hall.tournament(result["id"]).tournament.settings
    assert settings.ruleset.name == "krestoslovitsa draw_from=opposite-ends"
    assert (settings.tuning.judge_by, list(settings.tuning.params)) == ("margin", ["depth"])


@pytest.mark.parametrize(
    ("params", "options", "said"),
    [
        (AIMING_PARAMS, ["--only=aimm"], 'Did you mean "aim"'),
        (AIMING_PARAMS, ["--only=fixed"], "fixed has no range"),
        ("[params]\naim = 3", [], "mine has nothing to tune"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_a_hall_starts(tmp_path, params, options, said):
    mine, data = folder_bot(tmp_path, AIMING, params), tmp_path / "data"
    assert said in run_cli("tune", "dots", mine, *options, "--data", data, status=2).stderr
    assert not data.exists()


def test_the_offered_command_imports_nothing_from_the_authors_folder(tmp_path):
    (tmp_path / "typer.py").write_text("raise SystemExit('a file of the author was imported')")
    offer = "from turnhall.cli.tune import _offer; _offer(['--version'], may_ask=True)"
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"y\n")
        done = subprocess.run(
            [sys.executable, "-P", "-c", offer],
            cwd=tmp_path,
            stdin=terminal,
            stderr=terminal,
            stdout=subprocess.PIPE,
            text=True,
            timeout=60,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert (done.returncode, done.stdout.split()) == (0, ["turnhall", __version__])
