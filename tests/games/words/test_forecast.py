"""Word moves judged by the chance of winning."""

from copy import copy
from pathlib import Path
from runpy import run_path

import pytest

from tests.games.words.table import after, dealt, random_positions, random_rules, ruleset
from tests.house.test_house_words import best_spread, needs_compiled
from turnhall.gamekit import Deal
from turnhall.games.words.engine.odds import odds_of

RULES = {"words": ["ЗАБОР", "МЕЛОК", "МОЛОТ", "ОМ", "РЕ"]}
DRAWS = "АБЗОРТ? ЕКЛМООТ"


def analysed(state, move):
    return state.ruleset.analyse([state], [move])[0]


@needs_compiled
def test_a_pass_is_worse_than_a_placement_and_only_better_moves_are_offered():
    state = dealt(DRAWS, "8H ЗАБОР", **RULES)
    passed = analysed(state, "pass")
    assert passed.better[0].move == "9K МЕЛОК" and passed.grade in ("mistake", "blunder")
    assert passed.chance + passed.chance_lost == pytest.approx(passed.better[0].chance)
    assert all(each.gain > 0 and each.chance > passed.chance for each in passed.better)
    best = analysed(state, "9K МЕЛОК")
    assert (best.grade, best.better) == ("best", ()) and best.chance > passed.chance


@needs_compiled
def test_the_top_score_is_a_mistake_if_it_wastes_a_blank():
    words = ["AT", "CAT", "CATS", "CASTS"]
    state = dealt("ACST?VV EEIINRU", game="classic", words=words)
    wasteful = analysed(state, "8H CASTs")
    assert wasteful.loss == 0 and wasteful.margin_lost > 0
    assert "?" in after(state, wasteful.better[0].move).racks[0]


def test_a_move_is_judged_without_the_rivals_rack_or_the_bag():
    one, other = (dealt(f"АБЗОРТ? {rack}", **RULES) for rack in ("ЕКЛМООТ", "ЪЬЫЮЯЭЩ"))
    assert analysed(one, "8H ЗАБОР") == analysed(other, "8H ЗАБОР")


@pytest.mark.parametrize(("lead", "chance"), [(60, 1), (-60, 0)])
def test_a_move_that_ends_the_game_early_has_the_chance_of_that_end(lead, chance):
    state = copy(dealt(DRAWS, "8H ЗАБОР", "pass", **RULES))
    state.scores = (0, lead) if state.to_move else (lead, 0)
    assert after(state, "pass").outcome and state.bag.tiles
    judged = analysed(state, "pass")
    assert judged.chance == pytest.approx(chance, abs=0.02)
    assert not (chance and judged.better)


def test_a_lead_raises_the_chance():
    level = dealt(DRAWS, **RULES)
    behind, ahead = copy(level), copy(level)
    behind.scores, ahead.scores = (0, 150), (150, 0)
    low, middle, high = (analysed(each, "8H ЗАБОР").chance for each in (behind, level, ahead))
    assert 0 < low < middle < high < 1


def test_a_placement_that_is_challenged_off_is_judged_as_the_pass_that_it_came_to():
    moves = ["8H БАЗОР", "challenge", "pass"]
    states = [dealt(DRAWS, *moves[:at], checking="challenge", **RULES) for at in range(3)]
    first = states[0].ruleset.analyse(states, moves)[0]
    assert (
        first.chance == analysed(states[0], "pass").chance != analysed(states[0], moves[0]).chance
    )


@needs_compiled
def test_a_proven_margin_is_that_of_a_plain_search():
    proven = 0
    for seed in range(40):
        rules = random_rules(seed) | {"checking": "automatic", "pass_rounds": 1}
        rules["tiles"] = rules["tiles"].replace("x5", "x3").replace("?0x4", "?0x1")
        for state in random_positions(ruleset(**rules), seed):
            if state.outcome or state.bag.tiles or len("".join(state.racks)) > 4:
                continue
            move, value = next(state.legal_moves()), best_spread(state)
            if (judged := analysed(state, move)).proven:
                proven += 1
                assert judged.margin == value((move,))
                assert judged.margin + judged.margin_lost == value(())
    assert proven >= 5


@pytest.mark.parametrize("seed", range(12))
def test_every_turn_has_a_chance_under_any_rules(seed):
    rules = ruleset(**random_rules(seed))
    states = [state for state in random_positions(rules, seed, 2 + seed % 3) if not state.outcome]
    states = [state for state in states if state.pending is None][seed % 3 :: 3]
    for state in states:
        judged = analysed(state, list(state.legal_moves())[-1])
        assert 0 <= judged.chance <= judged.chance + judged.chance_lost <= 1.0001


def test_tiles_worth_nothing_still_give_a_chance():
    state = ruleset(words=["АА"], tiles="А0x30").start(2, Deal(key=b"1"))
    assert 0 < analysed(state, "8H АА").chance < 1


@pytest.mark.slow
@needs_compiled
def test_the_script_fits_about_the_curve_that_is_shipped():
    rules = ruleset(lexicon="ru-nouns")
    fitted = run_path(str(Path(__file__).parents[3] / "scripts/fit_win_chances.py"))["fit"](
        rules, 80
    )
    odds, unit = odds_of(rules.rules), rules.rules.tiles.mean_value
    scale_at_50 = fitted["scale"] * unit * (50 + fitted["tiles"]) ** 0.5
    assert 0.5 < scale_at_50 / (odds.scale * (50 + odds.tiles) ** 0.5) < 2
