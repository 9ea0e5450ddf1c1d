import json
from collections import Counter
from random import Random

import pytest

from turnhall.authoring import play_moves
from turnhall.bots.messages import turn_line
from turnhall.errors import InputError, OptionError
from turnhall.gamekit import Board, Deal, Refusal
from turnhall.gamekit.simple.chance import Chance
from turnhall.games.registry import game_named
from turnhall.games.rulesets import load_ruleset
from turnhall.house.strategies import strategy
from turnhall.matches.replay import Replay
from turnhall.sdk import Turn

pytestmark = pytest.mark.usefixtures("samples")


def started(game, seats=2, key=b"key", **rules):
    return load_ruleset(game, rules, None).start(seats, Deal(key))


def played(state, *moves):
    return Replay(state).play((None, move) for move in moves)


def test_the_turn_goes_round_and_a_win_scores_a_point():
    game = played(started("count", 3, goal=7), "2", "2", "2", "1")
    assert [ruling.seat for ruling in game.rulings] == [0, 1, 2, 0]
    outcome = game.state.outcome
    assert (outcome.scores, outcome.ranks, outcome.spreads) == ((1, 0, 0), (1, 2, 2), (1, -1, -1))
    assert [state.view(None)["total"] for state in game.states] == [0, 2, 4, 6, 7]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"goal": "12"}, "count goal=12"),
        ({"GOAL": 10, "mode": "plain"}, "count"),
        ({"mode": "WILD", "is_loud": "true"}, "count is_loud=true mode=Wild"),
    ],
)
def test_options_are_read_as_files_and_forms_give_them(given, name):
    assert load_ruleset("count", given, None).name == name


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"goal": 100}, 'goal must be a whole number from 3 to 99, not "100"'),
        ({"goal": 4.5}, "a whole number from 3 to 99"),
        ({"goal": True}, "a whole number from 3 to 99"),
        ({"goal": [5]}, "a whole number from 3 to 99"),
        ({"mode": "tame"}, "one of Plain, Wild"),
        ({"is_loud": 1}, "true or false"),
        ({"gaol": 5}, 'Did you mean "goal"?'),
    ],
)
def test_a_bad_option_is_named(given, message):
    with pytest.raises(OptionError) as caught:
        load_ruleset("count", given, None)
    assert message in str(caught.value) and caught.value.key in given


def test_a_move_may_be_in_any_case_and_an_illegal_one_is_answered_with_the_legal():
    state = started("cards")
    first, *_ = legal = list(state.legal_moves())
    assert state.play(0, f" {first.upper().replace(' ', '  ')} ")[1].move == first
    with pytest.raises(Refusal) as caught:
        state.play(0, "Bury 9")
    assert caught.value.reason == "ILLEGAL_MOVE" and ", ".join(legal) in caught.value.message


def test_a_seat_sees_its_own_secrets_and_only_the_size_of_the_others():
    state = started("cards")
    own = [int(move.split()[1]) for move in state.legal_moves()]
    assert state.view(0)["hands"] == [own, [None] * 3]
    assert state.view(None)["hands"] == [[None] * 3] * 2
    assert state.view(0)["deck"] == [None] * 34
    assert str(own) in state.draw(0) and str(own) in state.revealed().draw(1)
    assert str(own) not in state.draw(1) + json.dumps(state.revealed().view(1))


def test_choices_made_together_are_hidden_until_all_are_in():
    ruleset, lines = load_ruleset("fingers", {}, None), set()
    for first in "123":
        game = played(started("fingers", 3), first, "1")
        lines.add(turn_line(ruleset, game.state, 1000, 0, game.rulings, 0))
    assert len(lines) == 1 and game_named("fingers").has_secrets
    game.play([(2, "2")])
    assert [ruling.public_move for ruling in game.rulings] == ["?", "?", "2"]
    assert (game.rulings[-1].note, game.state.scores) == ("3 · 1 · 2", (1, 0, 0))
    assert (game.state.to_move, game.state.view(1)["last_choices"]) == (0, ["3", "1", "2"])


def test_the_referee_moves_for_a_dropout_who_ranks_last_even_if_that_wins():
    game = played(started("count", 3, goal=6), "resign", "2", "2")
    assert [ruling.seat for ruling in game.rulings] == [0, 1, 2]
    outcome = game.state.outcome
    assert (outcome.scores, outcome.ranks, outcome.spreads[0]) == ((1, 0, 0), (3, 1, 1), -1)
    outcome = played(started("fingers", 3), "1", "resign", "resign").state.outcome
    assert (outcome.reason, outcome.ranks) == ("resigned", (1, 3, 2))


def test_the_scores_decide_at_the_move_limit():
    outcome = played(started("endless"), *["1", "2"] * 15).state.outcome
    assert (outcome.reason, outcome.rule, outcome.winners) == ("move_limit", "G5", (1,))


def test_a_sheets_draws_deal_the_same_cards():
    state = started("cards")
    assert play_moves("cards", [], draws=state.draws()).holdings() == state.holdings()
    assert state.holdings() != started("cards", key=b"other").holdings()


@pytest.mark.parametrize(
    ("draws", "message"),
    [("1 2", "more than the 2 draws"), ("41", "draw 1 is 41"), ("ЁЖ", "whole numbers")],
)
def test_draws_that_do_not_fit_are_named(draws, message):
    with pytest.raises(InputError, match=message):
        play_moves("cards", [], draws=draws)


def test_weighted_chance_follows_its_weights():
    drawn = Counter(Chance(b"%d" % n).draw(3, [0.1, 0, 0.9]).drawn[0] for n in range(2000))
    assert drawn.keys() == {1, 3} and 160 < drawn[1] < 240


def test_an_opening_never_leaves_a_win_in_one():
    ruleset = load_ruleset("openspiel:tic_tac_toe", {}, None)
    openings = {tuple(ruleset.opening(8, bytes([n]))) for n in range(20)}
    assert len(openings) > 10 and max(map(len, openings)) > 2
    for opening in openings:
        state = played(ruleset.start(2, Deal()), *opening).state
        assert not any(state.play(state.to_move, move)[0].outcome for move in state.legal_moves())


def test_a_guess_keeps_what_the_seat_knows_and_varies_the_rest():
    ruleset, state = load_ruleset("cards", {}, None), started("cards")
    guesses = [Turn.from_state(ruleset, state).state.guess(bytes([n])) for n in range(5)]
    assert {guess.holdings()[0] for guess in guesses} == {state.holdings()[0]}
    assert len({guess.holdings()[1] for guess in guesses}) == 5


@pytest.mark.parametrize("name", ["greedy", "strong"])
def test_the_search_leaves_no_win_to_its_rival(name):
    ruleset = load_ruleset("count", {}, None)
    state = played(started("count"), "2", "2", "2").state
    for seed in range(2):
        turn = Turn.from_state(ruleset, state, seed=seed, time_ms=60_000)
        assert strategy(name, "count")(turn) == "1"


def test_the_search_keeps_its_best_card_though_it_cannot_see_the_others():
    ruleset, kept = load_ruleset("cards", {}, None), 0
    for seed in range(3):
        state = started("cards", key=Random(seed).randbytes(8))
        for _ in range(2):
            state = state.play(state.to_move, min(state.legal_moves()))[0]
        turn = Turn.from_state(ruleset, state, seed=seed, time_ms=60_000)
        kept += strategy("strong", "cards")(turn) == min(state.legal_moves())
    assert kept == 3


def test_a_board_is_text_too():
    board = Board("abc", range(1, 3), caption="Round 2")
    board.put(0, 0, 0), board.put(2, 1, 1), board.put(1, 1, 1, None, shape="card")
    assert board.text() == "  a b c\n1 x . .\n2 . ? o\nRound 2"
    with pytest.raises(ValueError, match="off the board"):
        board.click("d1", (3, 0))
