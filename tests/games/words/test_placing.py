"""Notation, and W2 to W4."""

import unicodedata

import pytest

from tests.games.words.table import after, dealt, reason, refusal, ruleset, ruling, square
from turnhall.gamekit import Deal

DRAWS = "ААБЗОПР ЕКЛМООТ ВГДИ?"


@pytest.fixture(scope="module")
def zabor():
    """ЗАБОР runs from H8 to L8, and ЕКЛМООТ is to move."""
    return dealt(DRAWS, "8H ЗАБОР")


def test_the_row_first_runs_across_and_the_column_first_runs_down():
    assert square(dealt(DRAWS, "8H ЗАБОР"), "L8") == square(dealt(DRAWS, "H8 ЗАБОР"), "H12") == "Р"


@pytest.mark.parametrize("move", ["K7 МОЛОТ", "K7 М.ЛОТ", "K7 МоЛОТ", "  k7\tМОЛОТ "])
def test_a_tile_on_the_board_is_spelled_in_either_case_or_as_a_dot(zabor, move):
    assert (ruling(zabor, move).move, ruling(zabor, move).points) == ("K7 МОЛОТ", 7)


def test_decomposed_letters_are_read_as_typed_ones():
    assert ruling(dealt("ЁЙ"), unicodedata.normalize("NFD", "8H ЁЙ")).move == "8H ЁЙ"


@pytest.mark.parametrize(
    "move",
    ["", "ЗАБОР", "8H", "88 ОМ", "HH ОМ", "8H О М", "pass 1", "redeem H8", "redeem H8; pass"],
)
def test_text_that_is_no_move_is_bad_notation(zabor, move):
    assert reason(zabor, move) == ("BAD_NOTATION", "G1")


@pytest.mark.parametrize(
    ("message", "notation"),
    [
        ({"placement": {"square": "K7", "down": True, "word": "М.Л"}}, "K7 М.Л"),
        ({"placement": {"square": "K7", "word": "ОМ", "redeem": ["J8"]}}, "redeem J8; 7K ОМ"),
        ({"exchange": {"tiles": "А?"}}, "exchange А?"),
        ({"exchange": {}}, "exchange"),
        ({"pass": {}}, "pass"),
    ],
)
def test_a_move_may_be_its_message(message, notation):
    assert ruleset().notation(message) == notation


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        # Each also breaks the checks that come after its own.
        ("8L Ю?.ЮЮ", "UNKNOWN_LETTER"),
        ("8L ЮW.ЮЮ", "UNKNOWN_LETTER"),
        ("8L Ю.ЮЮЮ", "OFF_BOARD"),
        ("8G .Ю", "SQUARE_TAKEN"),
        ("1A Ю.", "GAP"),
        ("8L ..", "GAP"),
        ("8H ЗА.ОР", "NO_TILES"),
        ("1A ЮЮ", "NOT_ON_RACK"),
    ],
)
def test_w2_is_checked_in_order(zabor, move, expected):
    assert reason(zabor, move) == (expected, "W2")


@pytest.mark.parametrize("move", ["0A ОМ", "16A ОМ", "1P ОМ", "1O ОМ", "A15 ОМ", "Z999999999 ОМ"])
def test_w2_no_word_leaves_the_board_or_wraps_round_it(zabor, move):
    assert reason(zabor, move) == ("OFF_BOARD", "W2")


@pytest.mark.parametrize("move", ["K7 М.ЛЛ", "K7 м."])
def test_w2_the_rack_must_hold_every_copy_and_every_blank(zabor, move):
    assert reason(zabor, move) == ("NOT_ON_RACK", "W2")


def test_w3_the_first_placement_covers_the_centre():
    assert (
        reason(dealt(DRAWS), "7H ЗАБОР") == reason(dealt(DRAWS), "1A З") == ("MISSES_CENTRE", "W3")
    )
    assert ruling(dealt(DRAWS), "8D ЗАБОР").outcome == "played"


def test_w3_the_centre_is_that_of_the_board_in_use():
    state = dealt(DRAWS, board=["......."] * 3)
    assert reason(state, "2A ЗАБ") == ("MISSES_CENTRE", "W3")
    assert square(after(state, "D1 ЗАБ"), "D2") == "А"


def test_w3_the_first_placement_has_two_tiles():
    assert reason(dealt(DRAWS), "8H З") == ("NO_WORD", "W3")


def test_w3_after_a_withdrawn_opening_the_next_placement_is_the_first():
    state = dealt(DRAWS, "8H ЗАБОР", words=["ОМ"])
    assert reason(state, "9K ОМ") == ("MISSES_CENTRE", "W3")


@pytest.mark.parametrize("move", ["1A МОЛОТ", "9M МОЛ", "7G М", "N8 ОМ"])
def test_w3_a_later_placement_touches_a_tile_and_a_corner_is_no_touch(zabor, move):
    assert reason(zabor, move) == ("NOT_CONNECTED", "W3")


def test_w3_the_end_of_a_row_does_not_touch_the_start_of_the_next():
    assert reason(dealt(DRAWS, "2C ЗАБ", board=["....."] * 3), "3A М") == ("NOT_CONNECTED", "W3")


@pytest.mark.parametrize(
    ("move", "formed"),
    [
        ("8M Е", ["ЗАБОРЕ"]),
        ("M8 Е", ["ЗАБОРЕ"]),
        ("8G М.....ОТ", ["МЗАБОРОТ"]),
        ("9K МЕЛОК", ["МЕЛОК", "ОМ", "РЕ"]),
        ("M7 ТОМ", ["ТОМ", "ЗАБОРО"]),
    ],
)
def test_w4_words_are_whole_runs_along_the_move_and_then_across_it(zabor, move, formed):
    assert [word.word for word in ruling(zabor, move).words] == formed


@pytest.mark.parametrize(
    ("game", "move", "said"),
    [
        ("krestoslovitsa", "8H ЗAБОР", "That A is a Latin letter"),
        ("krestoslovitsa", "8Н ЗАБОР", "That Н is a Cyrillic letter"),
        ("krestoslovitsa", "redeem К8; 8H ЗАБОР", "That К is a Cyrillic letter"),
        ("krestoslovitsa", "exchange A", "That A is a Latin letter"),
        ("classic", "8H CАT", "That А is a Cyrillic letter"),
    ],
)
def test_a_letter_from_the_other_alphabet_is_named_as_one(game, move, said):
    assert said in refusal(ruleset(game).start(2, Deal(draws="")), move).message
