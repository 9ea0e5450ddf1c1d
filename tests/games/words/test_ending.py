"""W16 to W18, and G3 and G4 in the word game."""

import pytest

from tests.games.words.table import after, dealt, reason

# Two-tile racks, dealt in this order, that leave the bag empty.
FOUR_RACKS = {"tiles": "А1x1 Б2x1 В3x1 Г4x1 Д5x1 Е6x1 Ж7x1 З8x1", "rack_size": 2, "seats": 4}
TWO_RACKS = {"tiles": "А1x1 Б2x1 В3x1 Г4x1", "rack_size": 2}


def ending(state):
    return state.outcome and (state.outcome.reason, state.outcome.scores)


def test_w16a_the_game_ends_when_nobody_can_place_a_word():
    assert ending(dealt("", "8H АБ", words=["АБ", "ВГ"], **TWO_RACKS)) == ("blocked", (3, -7))


def test_w16a_one_player_who_can_place_keeps_it_going():
    assert ending(dealt("", "8H АБ", words=["АБ", "БЗ"], **FOUR_RACKS)) is None


def test_w16a_needs_an_empty_bag():
    assert ending(dealt("", "8H АБ", words=["АБ"], tiles="А1x1 Б2x1 В3x5", rack_size=2)) is None


def test_w16a_looks_at_crossing_words_too():
    rules = {"tiles": "А1x1 Б2x1 В3x1 Г4x1", "rack_size": 2, "board": ["..."] * 3}
    assert dealt("", "2A АБ", words=["АБ", "ВГ", "АВ", "БГ"], **rules).outcome is None
    assert dealt("", "2A АБ", words=["АБ", "ВГ"], **rules).outcome.rule == "W16a"


@pytest.mark.parametrize(("redeem", "ends"), [("own", False), ("any", False), ("off", True)])
def test_w16a_counts_a_placement_that_needs_a_redemption(redeem, ends):
    rules = {"tiles": "А1x1 Б2x1 В3x2 Г1x0 ?0x1", "rack_size": 2, "words": ["АБ", "ГАБ"]}
    state = dealt("А? ВВ Б", "1B Аб", board=["..."], redeem=redeem, **rules)
    assert (state.outcome is not None) == ends
    if not ends:
        assert after(state, "pass").view(0, 20)["placements"][0]["move"] == "redeem C1; 1A гАБ"


def test_w16a_ignores_the_tiles_of_a_dropout():
    state = dealt("", "8H АБ", "resign", words=["АБ", "БВ"], **FOUR_RACKS)
    assert ending(state) == ("blocked", (3, 0, -11, -15))


@pytest.mark.parametrize("seats", range(2, 7))
@pytest.mark.parametrize("rounds", [1, 2])
def test_w16b_it_ends_when_all_have_passed_and_each_rack_is_subtracted_once(seats, rounds):
    passes = ["pass"] * (seats * rounds - 1)
    state = dealt("", *passes, seats=seats, pass_rounds=rounds, tiles="А2x50")
    assert ending(state) is None
    assert ending(after(state, "pass")) == ("all_passed", (-14,) * seats)
    assert reason(after(state, "pass"), "pass") == ("GAME_OVER", "G1")


def test_w16b_passing_with_an_empty_bag_ends_it_too():
    assert ending(dealt("", "pass", "pass", words=["АБ"], **TWO_RACKS)) == ("all_passed", (-3, -7))


@pytest.mark.parametrize("move", ["8H ОМ", "8H МО", "exchange", "resign"])
def test_w16b_a_placement_even_withdrawn_an_exchange_or_a_resignation_restarts_it(move):
    state = dealt("ААААААА ББВВВВГ ОМ", "pass", "pass", move, "pass", seats=3, words=["ОМ"])
    assert (state.outcome, state.view(None)["passes"]) == (None, 1)


def test_w16b_a_missed_turn_is_no_pass_and_restarts_nothing():
    state = dealt("", "8H АА", "challenge", "pass", words=["АА"], checking="challenge")
    assert (state.outcome, state.to_move) == (None, 1)
    state = dealt("", "8H АА", "accept", "challenge", seats=3, words=["АА"], checking="challenge")
    state = after(state, "pass", "pass", "pass")
    assert (state.outcome, state.to_move) == (None, 2)
    assert after(state, "pass").outcome.rule == "W16b"


@pytest.mark.parametrize(("seats", "rounds"), [(2, 3), (5, 3), (3, 1)])
def test_w16c_it_ends_after_rounds_of_turns_that_leave_no_tile(seats, rounds):
    moves = (["exchange", "8H АА", "pass"] * 5)[: seats * rounds]
    rules = {"tiles": "А1x60", "words": ["ААА"], "scoreless_rounds": rounds}
    state = dealt("", *moves[:-1], seats=seats, **rules)
    assert ending(state) is None
    assert ending(after(state, moves[-1])) == ("scoreless", (-7,) * seats)


def test_w16c_a_placement_that_stands_restarts_it_even_for_no_points():
    state = dealt("", "8H АА", *["exchange"] * 5, "H8 АА", tiles="А1x60")
    assert (state.outcome, state.scores, state.scoreless_turns) == (None, (2, 0), 0)


def test_w16c_a_missed_turn_counts():
    rules = {"tiles": "А1x60", "words": ["АА"], "checking": "challenge"}
    state = dealt("", "8H АА", "challenge", *["exchange"] * 4, **rules)
    assert ending(state) is None
    assert after(state, "exchange").outcome.rule == "W16c"


def test_w16c_a_resignation_neither_counts_nor_restarts_and_the_limit_stays():
    state = dealt("", *["exchange"] * 4, "resign", *["exchange"] * 4, seats=3)
    assert ending(state) is None
    assert after(state, "exchange").outcome.rule == "W16c"


def test_w17_a_player_with_no_tiles_is_skipped_and_not_counted():
    state = dealt("", "8H АБ", "8J В", "8K Д", "8L Ж", **FOUR_RACKS)
    assert (state.outcome, state.to_move, state.scoreless_turns) == (None, 1, 0)
    assert after(state, "pass", "pass", "pass").outcome.rule == "W16b"


def test_w17_a_player_with_no_tiles_is_still_asked_and_owes_no_turn_that_counts():
    rules = {"words": ["АБ", "АБВ", "АБВГ"], "checking": "challenge"}
    state = dealt("", "8H АБ", "accept", "8J В", **rules, **TWO_RACKS)
    assert state.to_move == 0
    state = after(state, "challenge")
    assert (state.outcome, state.to_move, state.scoreless_turns) == (None, 1, 0)


def test_going_out_ends_the_game_and_gains_what_the_others_subtract():
    state = dealt("", "8H АБ", ending="going-out", **FOUR_RACKS)
    assert ending(state) == ("went_out", (3 + 33, -7, -11, -15))


def test_going_out_needs_an_empty_bag_and_replaces_w16a():
    rules = {"tiles": "А1x1 Б2x1 В3x3", "rack_size": 2, "ending": "going-out", "words": ["АБ"]}
    state = dealt("", "8H АБ", **rules)
    assert ending(state) is None
    assert ending(after(state, "pass", "pass")) == ("all_passed", (0, -6))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("going-out", ("went_out", (36, -7, -11, -15))), ("blocked", ("blocked", (3, -7, -11, -15)))],
)
def test_the_last_placement_can_be_challenged_with_four_players(rule, expected):
    start = dealt("", words=["АБ"], checking="challenge", ending=rule, **FOUR_RACKS)
    asked = ["accept", "accept"]
    assert ending(after(start, "8H АБ", *asked)) is None
    assert ending(after(start, "8H АБ", *asked, "challenge")) == expected
    assert ending(after(start, "8H АБ", *asked, "accept")) == expected
    withdrawn = after(start, "8H БА", *asked, "challenge")
    assert (withdrawn.outcome, withdrawn.to_move, withdrawn.racks) == (None, 1, start.racks)


def test_w18_a_blank_left_on_the_rack_costs_nothing():
    state = dealt("", "pass", "pass", tiles="?0x3 Ф10x1", rack_size=2)
    assert (state.outcome.scores, state.outcome.winners) == ((0, -10), (0,))


def test_g3_the_last_one_left_wins_at_once_and_scores_stand():
    outcome = dealt("", "8H ААААААА", "pass", "resign").outcome
    assert (outcome.scores, outcome.winners, outcome.spreads[0]) == ((57, 0), (1,), -100)


def test_g3_dropouts_rank_by_how_long_they_stayed_and_their_tiles_leave_the_game():
    state = dealt("", "8H АБ", "8J В", "resign", "resign", **FOUR_RACKS)
    assert (state.racks, state.bag.tiles) == (("", "Г", "", ""), "")
    outcome = after(state, "pass").outcome
    assert (outcome.scores, outcome.ranks) == ((3, 2, 0, 0), (1, 2, 4, 3))


def test_g3_a_dropout_who_is_further_behind_keeps_that_spread():
    assert dealt("", "8H АА", "resign", tiles="А90x20").outcome.spreads == (180, -180)


def test_g4_equal_highest_scores_are_a_draw_between_those_seats():
    state = dealt("", *["pass"] * 3, seats=3, tiles="А1x2 Б5x2 В1x2", rack_size=2)
    assert (state.outcome.winners, state.outcome.ranks) == ((0, 2), (1, 3, 1))
