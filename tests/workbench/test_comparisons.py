"""Comparisons that are kept, their statistics, and an author's private gauntlet."""

import itertools
import random
from statistics import NormalDist

import pytest

from tests.organizers.files import FIRST_FREE, ask, cup, write
from tests.workbench.bots import CLOCK, SMALL, folder_bot
from turnhall.ratings.sprt import difference
from turnhall.tournaments.comparison import Comparison, ComparisonRun
from turnhall.tournaments.pairs import PlayedGame
from turnhall.tournaments.results import Result


def test_the_summary_counts_forfeits(hall, tmp_path):
    mine = folder_bot(tmp_path)
    compare = ("compare", "dots", f"{mine},crashEvery=1", mine, *SMALL, "--max-games=6")
    assert "mine,crashEvery=1 lost 6 by forfeit: 6 crash" in hall.cli(*compare).stdout
    assert ask(hall, *compare)["forfeits"] == {"new": 6, "old": 0}


def test_raising_max_games_goes_on_as_if_it_had_never_stopped(hall, tmp_path):
    anna, mine = hall.add_user("anna"), folder_bot(tmp_path)
    compare = ("compare", "dots", f"{mine},depth=4", mine, *SMALL, "--seed=1")
    short, long, again = (ask(hall, *compare, f"--max-games={n}", token=anna) for n in (10, 30, 30))
    assert (short["games"], long["games"], short["id"]) == (10, 30, long["id"])
    assert again["id"] != long["id"] and again | {"id": ""} == long | {"id": ""}
    [listed, _] = hall.cli("tournament", "list", token=anna).stdout.splitlines()[1:]
    assert "mine,depth=4 vs mine" in listed and "undecided" in listed
    hall.cli("bot", "delete", "mine", token=anna)


def test_repeats_are_still_known_after_going_on(hall, tmp_path):
    first = write(tmp_path / "first.py", FIRST_FREE)
    compare = (
        "compare",
        "dots",
        first,
        first,
        "--rule=size=2x2",
        *CLOCK,
        "--openings=0",
    )
    results = [ask(hall, *compare, "--elo1=1", f"--max-games={n}") for n in (6, 12)]
    assert results[0]["id"] == results[1]["id"]
    assert results[0]["distinct_pairs"] == results[1]["distinct_pairs"] == 1


def test_a_verdict_is_kept_with_its_history(hall):
    compare = ("compare", "dots", "house:greedy", "house:random", *SMALL, "--elo1=80", "--seed=1")
    first, second = (
        ask(hall, *compare, "--judge-by=margin"),
        ask(hall, *compare, "--judge-by=margin"),
    )
    assert first["verdict"] == "stronger" and first["margin"] > first["margin_error"]
    assert first["id"] != second["id"] and first["pairs"] == second["pairs"]
    shown = ask(hall, "tournament", "show", first["id"])
    assert (shown["state"], shown["verdict"], shown["comparison"]) == (
        "finished",
        "stronger",
        first,
    )
    *before, last = hall.tournament(first["id"]).comparison.llr_history
    assert (last.games, last.value) == (first["games"], first["llr"])
    assert all(first["llr_lower"] < each.value < first["llr_upper"] for each in before)
    assert "no jury" in hall.cli("tournament", "replay", first["id"], "--game=0", status=2).stderr


def test_the_word_game_suggests_the_quicker_way_and_keeps_its_defaults(hall):
    compare = ("compare", "krestoslovitsa", "house:greedy", "house:random", *CLOCK, "--max-games=2")
    done = hall.cli(*compare, "--json")
    assert "add --rule draw_from=opposite-ends --judge-by margin." in done.stderr
    assert '"judge_by": "wins"' in done.stdout
    quick = hall.cli(*compare, "--rule=draw_from=opposite-ends", "--judge-by=margin")
    assert "fewer games" not in quick.stderr and "Margin +" in quick.stdout


def test_an_author_runs_a_gauntlet_only_in_private(hall, tmp_path):
    boris, vera = hall.add_user("boris"), hall.add_user("vera")
    folder_bot(tmp_path)
    keys = {
        "move_time_ms": 10_000,
        "format": "gauntlet",
        "bots": ["./mine", "house:random", "house:greedy"],
    }
    refused = hall.cli("run", cup(tmp_path, **keys), token=boris, status=2)
    assert 'gauntlet with visibility = "entrants"' in refused.stderr
    result = ask(hall, "run", cup(tmp_path, **keys, visibility="entrants"), token=boris)
    assert (result["games"], result["experiment"], result["rated"]) == (4, True, False)
    hall.cli("tournament", "show", result["id"], token=vera, status=2)


def test_the_interval_and_the_likelihood_of_superiority_agree():
    for pairs in itertools.product((0, 1, 2, 4, 30), repeat=5):
        lead = difference(pairs)
        by_interval = NormalDist().cdf(1.96 * lead.elo / lead.error)
        assert lead.likelihood_of_superiority == pytest.approx(by_interval, abs=0.0021)
        assert (lead.likelihood_of_superiority > 0.975) == (lead.elo > lead.error)


def test_a_forfeit_with_the_game_in_hand_is_a_negative_margin():
    result = Result(0, 0, 0, 0, 2, (1, 0), (1, 2), (10, 300), (-290, -100), ("", "crash"))
    assert PlayedGame.of(result) == PlayedGame(0, -100, ("crash", ""), False)


def ending(comparison, lead, seed, share_that_differ=1.0):
    """Of games whose margin is luck that a pair shares, luck that it doesn't, and a lead."""
    run, chance = ComparisonRun(comparison), random.Random(seed)
    for first in itertools.count(0, 2):
        shared, differs = chance.gauss(0, 80), chance.random() < share_that_differ
        for leg in (0, 1):
            margin = round((1 - 2 * leg) * shared + differs * chance.gauss(lead, 60))
            ranks, spreads = (1 + (margin < 0), 1 + (margin > 0)), (margin, -margin)
            run.source.add(
                Result(first + leg, 0, 0, first, 2, (0, 1), ranks, (), spreads, ("", ""))
            )
        run.catch_up(10**6)
        if run.judgement.verdict != "undecided":
            break
    return run.judgement.verdict


@pytest.mark.parametrize("share_that_differ", [1.0, 0.1])
def test_judging_by_margin_keeps_its_error_rates(share_that_differ):
    comparison = Comparison(elo1=40, model="logistic", judge_by="margin")
    deviation = (80**2 + share_that_differ * 60**2) ** 0.5
    lead = deviation * NormalDist().inv_cdf(1 / (1 + 10 ** (-40 / 400))) / share_that_differ
    for true_lead, wrong in ((0, "stronger"), (lead, "not_stronger")):
        endings = [ending(comparison, true_lead, seed, share_that_differ) for seed in range(300)]
        assert endings.count(wrong) / 300 < 0.08
