"""W7: blanks, and redeeming them."""

import pytest

from tests.games.words.table import after, dealt, reason, ruling, square, words

DRAWS = "АЗОР?ТТ БЕКЛМОО БДДДД"


def lent(**rules):
    """Seat 0 has played a blank for the Б on J8. Both now hold a Б, and seat 1 is to move."""
    return dealt(DRAWS, "8H ЗАбОР", **rules)


def test_w7_a_blank_stands_for_any_letter_and_is_worth_nothing():
    assert words(dealt(DRAWS, board="classic"), "8H ЗщОР") == [("ЗЩОР", 14)]
    assert words(lent(), "J7 О.") == [("ОБ", 1)]


def test_w7_the_real_tile_takes_the_square_and_counts_from_then_on():
    state = after(lent(), "pass")
    assert state.view(0)["redeemable"] == ["J8"]
    assert words(state, "redeem J8; J7 Т.") == [("ТБ", 4)]
    assert square(after(state, "redeem J8; H7 Т."), "J8") == "Б"


def test_w7_the_blank_returns_to_the_rack_to_be_played_now_or_later():
    state = after(lent(), "pass")
    assert after(state, "redeem J8; H7 Т.").racks[0].endswith("?")
    assert square(after(state, "redeem J8; H7 я."), "H7") == "я"


def test_w7_the_redeeming_tile_is_no_placed_tile():
    state = after(lent(tile_bonus={"2": 100}, board=["t" * 15] * 15), "pass")
    assert ruling(state, "redeem J8; J7 Т.").points == 3 + 3


def test_w7_the_redeeming_tile_has_left_the_rack():
    assert reason(after(lent(), "pass"), "redeem J8; H7 Б.") == ("NOT_ON_RACK", "W2")


def test_w7_only_the_one_who_played_a_blank_may_redeem_it():
    assert lent().view(1)["redeemable"] == []
    assert reason(lent(), "redeem J8; H7 О.") == ("CANNOT_REDEEM", "W7")


@pytest.mark.parametrize("prefix", ["redeem H8;", "redeem A1;", "redeem Z99;", "redeem J8;" * 2])
def test_w7_a_square_with_no_blank_is_refused_before_w2(prefix):
    assert reason(after(lent(), "pass"), f"{prefix} 1O WW") == ("CANNOT_REDEEM", "W7")


def test_w7_the_rack_must_hold_the_letter():
    state = dealt(DRAWS, "8H ЗАщОР", "pass")
    assert reason(state, "redeem J8; H7 Т.") == ("CANNOT_REDEEM", "W7")


def test_w7_several_blanks_are_redeemed_in_one_move():
    state = dealt("??ТТТТТ ООООООО БВ", "8H бв", "pass")
    assert ruling(state, "redeem I8; redeem H8; 8J ая").move == "redeem H8; redeem I8; 8H БВая"


def test_w7_redeem_off_allows_none():
    assert reason(after(lent(redeem="off"), "pass"), "redeem J8; H7 Т.") == ("CANNOT_REDEEM", "W7")


def test_w7_redeem_any_lets_anyone_who_plays_the_blank_at_once():
    state = lent(redeem="any")
    assert state.view(1)["redeemable"] == ["J8"]
    assert ruling(state, "redeem J8; H7 я.").outcome == "played"
    assert reason(state, "redeem J8; H7 О.") == ("CANNOT_REDEEM", "W7")


def test_w7_redeem_any_counts_the_blanks_kept_after_w3():
    assert reason(lent(redeem="any"), "redeem J8; 1A ОМ") == ("NOT_CONNECTED", "W3")


def test_w7_redeem_any_lets_a_player_keep_the_blanks_held_before():
    state = dealt("АЗОР?ТТ БЕКЛМО?", "8H ЗАбОР", "redeem J8; H7 я.", redeem="any")
    assert state.racks[1].count("?") == 1
