"""W14 and W15: looking words up, and challenges."""

import pytest

from tests.games.words.table import after, dealt, lines, reason, ruling, square

WORDS = ["ЗАБОР", "ОМ", "МОЛОТ", "МЕЛОК", "РОТ", "ЁЖ"]
DRAWS = "АБЗОРТ? ЕКЛМООТ"


def automatic(*moves, draws=DRAWS, **rules):
    return dealt(draws, *moves, words=WORDS, **rules)


def challenging(*moves, **rules):
    return automatic(*moves, checking="challenge", **rules)


def test_w14_one_missing_word_withdraws_the_move_and_loses_the_turn():
    before = automatic("8H ЗАБОР")
    state, withdrawn = before.play(1, "9K МЕЛОК")
    assert (withdrawn.outcome, withdrawn.rule, withdrawn.points) == ("withdrawn", "W14", 0)
    assert withdrawn.note == "РЕ is not in the lexicon"
    assert (state.board, state.racks, state.scores) == (before.board, before.racks, before.scores)
    assert (state.to_move, state.out) == (0, ())


@pytest.mark.parametrize("checking", ["automatic", "challenge"])
def test_w14_a_redemption_is_withdrawn_too(checking):
    stands, falls = (["accept"], ["challenge"]) if checking == "challenge" else ([], [])
    before = automatic("8H ЗАбОР", *stands, "pass", checking=checking)
    state = after(before, "redeem J8; H7 я.", *falls)
    assert (square(state, "J8"), state.racks) == ("б", before.racks)
    assert state.view(0)["redeemable"] == ["J8"]


@pytest.mark.parametrize("checking", ["automatic", "challenge"])
def test_w14_a_withdrawn_move_leaves_no_bonus_and_its_blank_is_blank_again(checking):
    falls = ["challenge"] if checking == "challenge" else []
    state = automatic("8H ТРОЗБАя", *falls, "pass", checking=checking)
    assert (state.scores, state.racks[0]) == ((0, 0), "АБЗОРТ?")
    assert lines(state, "8H Ом") == [("W8", 1)]


def test_w14_ye_and_yo_are_different_letters():
    state = automatic(draws="ЕЁЖ")
    assert [ruling(state, move).outcome for move in ("8H ЕЖ", "8H ЁЖ")] == ["withdrawn", "played"]


def test_w15_a_placement_scores_at_once_but_its_player_waits_to_draw():
    state = challenging("8H ЗАБОР")
    view = state.view(1)
    assert (state.scores, view["rack_sizes"], view["asked"]) == ((21, 0), [2, 7], "challenge")
    told = {"seat": 0, "move": "8H ЗАБОР", "words": ["ЗАБОР"], "points": 21}
    assert view["pending"].items() >= told.items()
    assert "ЗАБОР" in view["board"][7]


@pytest.mark.parametrize("seats", range(2, 7))
def test_w15_each_other_player_is_asked_in_turn_and_then_even_a_non_word_stands(seats):
    state, asked = challenging("pass", "8H ЛМК", seats=seats), []
    while state.view(None)["asked"] == "challenge":
        asked.append(state.to_move)
        state = after(state, "accept")
    assert asked == [*range(2, seats), 0]
    assert (state.to_move, state.scores[1], len(state.racks[1])) == (2 % seats, 6, 7)


@pytest.mark.parametrize("move", ["pass", "exchange", "K7 МОЛОТ", "1A WW"])
def test_w15_only_an_answer_will_do(move):
    assert reason(challenging("8H ЗАБОР"), move) == ("ANSWER_EXPECTED", "W15")


@pytest.mark.parametrize("move", ["accept", "challenge"])
def test_w15_there_is_no_answer_at_another_time(move):
    for state in (challenging(), challenging("8H ЗАБОР", "accept"), automatic("8H ЗАБОР")):
        assert reason(state, move) == ("NOTHING_TO_CHALLENGE", "W15")


def test_w15_the_first_challenge_of_a_non_word_withdraws_it():
    state, upheld = challenging("8H ЗБР", "accept", seats=4).play(2, "challenge")
    assert (upheld.points, upheld.scores) == (0, (0, 0, 0, 0))
    assert (state.to_move, state.view(None)["asked"], square(state, "H8")) == (1, "move", ".")


def test_w15_a_failed_challenger_misses_a_turn():
    state = challenging("8H ЗАБОР", "challenge", seats=3)
    assert (state.to_move, state.scores) == (2, (21, 0, 0))
    assert after(state, "pass", "exchange").to_move == 1


def test_w15_missed_turns_add_up():
    state = challenging("8H ЗАБОР", "accept", "challenge", "K7 МОЛОТ", "challenge", seats=3)
    turns = []
    for _ in range(5):
        turns.append(state.to_move)
        state = after(state, "exchange")
    assert turns == [0, 1, 0, 1, 2]


@pytest.mark.parametrize(("rules", "points"), [({}, 5), ({"challenge_points": 12}, 12)])
def test_w15_failed_challenge_points_pays_the_challenged_and_costs_no_turn(rules, points):
    state = challenging("8H ЗАБОР", "challenge", failed_challenge="points", **rules)
    assert (state.to_move, state.scores) == (1, (21 + points, 0))


def test_w15_resigning_when_asked_counts_as_accepting():
    state = challenging("8H ЗБР", "resign", seats=3)
    assert (state.to_move, state.view(None)["asked"]) == (2, "challenge")
    state = after(state, "accept")
    assert (state.to_move, state.scores) == (2, (9, 0, 0))


def test_w15_a_dropout_is_not_asked():
    assert challenging("pass", "resign", "8H АА", seats=3).to_move == 0
