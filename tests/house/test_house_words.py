import runpy
from functools import cache
from pathlib import Path
from random import Random

import pytest

from tests.games.words.table import after, dealt, random_positions, random_rules, ruleset, ruling
from turnhall.gamekit import Deal
from turnhall.games.words import GAME
from turnhall.games.words.engine.endgame import Endgame
from turnhall.games.words.engine.racks import RackValues, fitted_tables, rack_values
from turnhall.games.words.engine.work import Work
from turnhall.games.words.house import STRATEGIES
from turnhall.games.words.search.generator import is_compiled
from turnhall.sdk import Turn

WORDS = ["ЗАБОР", "МЕЛОК", "МОЛОТ", "ОМ", "РЕ"]
DRAWS = "АБЗОРТ? ЕКЛМООТ"

needs_compiled = pytest.mark.skipif(not is_compiled(), reason="too many games to interpret")


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    """A busy test machine must not trip the safety net, which would change the moves."""
    monkeypatch.setattr(Turn, "time_left_ms", lambda turn: turn.time_ms)


@pytest.fixture(scope="module")
def krestoslovitsa():
    return ruleset(lexicon="ru-nouns")


def choose(bot, state, seed=0, time_ms=100):
    placements = GAME.house_hints.get(bot, 0)
    turn = Turn.from_state(state.ruleset, state, seed=seed, time_ms=time_ms, placements=placements)
    return STRATEGIES[bot](turn)


def game(rules, bots, seed):
    seeds, rulings = Random(seed), []
    state = rules.start(len(bots), Deal(key=str(seed).encode()))
    while state.outcome is None:
        move = choose(bots[state.to_move], state, seeds.getrandbits(31))
        state, ruled = state.play(state.to_move, move)
        rulings.append(ruled)
    return state.outcome, rulings


@pytest.mark.parametrize("seed", range(20))
def test_under_any_rules_every_bot_plays_only_words_in_a_game_that_its_seeds_repeat(seed):
    rules = ruleset(**random_rules(seed))
    bots = ["strong", "expert", "random", "greedy", "strong", "expert"][: 2 + seed % 5]
    outcome, rulings = game(rules, bots, seed)
    assert (outcome, rulings) == game(rules, bots, seed)
    assert not rules.missing(word.word for ruled in rulings for word in ruled.words)
    assert "challenge" not in [ruled.move for ruled in rulings]


@pytest.mark.parametrize("bot", STRATEGIES)
def test_with_nothing_to_place_a_bot_exchanges_if_it_can_and_else_passes(bot):
    assert choose(bot, dealt("", words=["ББ"], tiles="А1x21 Б1x0")).startswith("exchange")
    assert choose(bot, dealt("", words=["ББ"], tiles="А1x20 Б1x0")) == "pass"


@pytest.mark.parametrize("bot", STRATEGIES)
def test_a_bot_redeems_where_nothing_else_can_be_placed(bot):
    rules = {"tiles": "А1x1 Б2x1 В3x2 Г1x0 ?0x1", "rack_size": 2, "words": ["АБ", "ГАБ"]}
    state = dealt("А? ВВ Б", "1B Аб", "pass", board=["..."], **rules)
    assert choose(bot, state) == "redeem C1; 1A гАБ"


def test_greedy_plays_the_most_points():
    assert choose("greedy", dealt(DRAWS, "8H ЗАБОР", words=WORDS)) == "9K МЕЛОК"


def test_random_may_play_any_placement():
    state = dealt(DRAWS, words=WORDS)
    placements = {move for move in state.legal_moves() if " " in move and "exchange" not in move}
    assert len(placements) > 20
    assert {choose("random", state, seed) for seed in range(600)} == placements


def test_strong_challenges_non_words_and_only_those():
    state = dealt(DRAWS, words=WORDS, checking="challenge")
    answers = [choose("strong", after(state, move)) for move in ("8H ЗАБОР", "8H РОБАЗ")]
    assert answers == ["accept", "challenge"]


def test_strong_redeems_a_blank_for_a_better_word():
    state = dealt("АЗОРМ?Т ЕКЛЛООТ БОГГГ", "8H ЗАбОР", "pass", words=WORDS, tile_bonus={"4": 50})
    assert not choose("greedy", state).startswith("redeem")
    assert choose("strong", state).startswith("redeem J8; ")


def test_strong_does_not_spend_a_blank_for_a_point_or_two():
    state = dealt("ОМ?ААЕИ", words=["ОМ", "ОМУ"], tile_bonus={"3": 2}, redeem="off")
    assert choose("greedy", state).endswith(" ОМу")
    assert not choose("strong", state).endswith(" ОМу")


def test_strong_exchanges_a_hopeless_rack_and_keeps_its_blank_where_it_may():
    state = dealt("ИИИИИИИ", words=["ИИ"])
    assert choose("strong", state) == "exchange ИИИИИИИ"
    move = choose("strong", dealt("ИИИИИИ?", words=["ИИ"], exchange="any"))
    assert move.startswith("exchange И") and "?" not in move


def best_spread(root):
    """Minimax over every legal move, asking only the referee."""
    seat = root.to_move

    @cache
    def reached(moves):
        return after(reached(moves[:-1]), moves[-1]) if moves else root

    @cache
    def value(moves):
        state = reached(moves)
        if state.outcome:
            return state.outcome.spreads[seat]
        values = [value((*moves, move)) for move in state.legal_moves()]
        return max(values) if state.to_move == seat else min(values)

    return value


def test_with_enough_work_the_endgame_is_played_perfectly():
    greedy_mistakes = 0
    for seed in range(40):
        rules = random_rules(seed) | {"checking": "automatic", "pass_rounds": 1}
        rules["tiles"] = rules["tiles"].replace("x5", "x3").replace("?0x4", "?0x1")
        for state in random_positions(ruleset(**rules), seed):
            if not (state.outcome or state.bag.tiles) and len("".join(state.racks)) <= 4:
                value = best_spread(state)
                assert value((Endgame(state, Work(10**6)).best_move(),)) == value(())
                greedy_mistakes += value((choose("greedy", state),)) < value(())
    assert greedy_mistakes > 0


def test_strong_gives_up_points_to_shut_the_opponent_out():
    # АБ scores more, but lets ВГ follow it for 40.
    rules = {"tiles": "А1x1 Б1x1 В9x1 Г9x1", "rack_size": 2, "words": ["АБ", "БА", "АБВГ"]}
    state = dealt("", board=["..D.t"], **rules)
    assert ruling(state, choose("greedy", state)).move == "1B АБ"
    assert after(state, choose("strong", state, time_ms=1000)).outcome.winners == (0,)


@pytest.mark.slow
@needs_compiled
def test_strong_beats_greedy(krestoslovitsa):
    spreads = [
        game(krestoslovitsa, bots, seed)[0].spreads[bots.index("strong")]
        for seed in range(20)
        for bots in (["strong", "greedy"], ["greedy", "strong"])
    ]
    assert sum(spread > 0 for spread in spreads) >= 25


def test_every_bot_still_moves_when_its_clock_has_run_down(krestoslovitsa, monkeypatch):
    monkeypatch.setattr(Turn, "time_left_ms", lambda turn: 0)
    outcome, _ = game(krestoslovitsa, ["strong", "random", "greedy", "expert"], 1)
    assert min(outcome.scores) > 0


def test_rack_values_follow_the_alphabet_and_not_the_other_rules():
    tables = fitted_tables()
    assert rack_values(ruleset(aliases={"Ё": "Е"}, board="plain").rules) == tables["krestoslovitsa"]
    assert rack_values(ruleset("classic").rules) == tables["classic"]
    greek = rack_values(ruleset(tiles="Α1x9 Β3x4 Ψ10x1 ?0x2").rules)
    for values, (cheap, dear) in [
        (tables["krestoslovitsa"], "АЪ"),
        (tables["classic"], "EQ"),
        (greek, "ΑΨ"),
    ]:
        assert values.of("?") > values.of(cheap) > values.of(dear)
        assert values.of(cheap * 3) < 3 * values.of(cheap)


@pytest.mark.slow
@needs_compiled
def test_the_script_learns_from_self_play_that_a_blank_is_worth_keeping(krestoslovitsa):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/fit_rack_values.py"))
    unfitted = RackValues({}, 0.0)
    values = script["fit"](list(script["self_play"](krestoslovitsa, unfitted, 60, 1)), unfitted)
    assert values.of("?") > 0 > values.of("Ъ")
