"""W8 to W13."""

import pytest

from tests.games.words.table import dealt, lines, ruling, words

DRAWS = "ААБЗОПР ЕКЛМООТ"
NO_BONUSES = {"tile_bonus": {}, "word_bonus": {}}
ONES = "А1x20 Б1x20 В1x9 Г1x9 Д1x9 Е1x9 Ж1x9 З1x9"


def test_w8_each_word_scores_its_tiles_old_and_new_and_a_tile_counts_in_both():
    state = dealt(DRAWS, "8H ЗАБОР")
    assert lines(state, "9K МЕЛОК") == [("W8", 8), ("W8", 3), ("W8", 2), ("W12", 10), ("W13", 10)]
    assert ruling(state, "9K МЕЛОК").points == 33


@pytest.mark.parametrize(
    ("row", "points"),
    [
        ("...", 9),
        ("d..", 14),
        ("..t", 15),
        (".D.", 18),
        (".T.", 27),
        ("tD.", 38),
        ("D.D", 36),
        ("D.T", 54),
        ("T.T", 81),
        ("TdT", 90),
    ],
)
def test_w9_letter_premiums_come_first_and_word_premiums_multiply(row, points):
    [word] = ruling(dealt(DRAWS, board=[row]), "1A ЗАБ").words
    assert (word.base, word.points) == (9, points)


def test_w9_a_premium_acts_on_both_words_through_its_square():
    state = dealt(DRAWS, "2A ЗА", board=["...", "...", "Dt."], **NO_BONUSES)
    assert words(state, "3A МЕ") == [("МЕ", 10), ("ЗМ", 14), ("АЕ", 4)]


def test_w9_para_before_graf_in_a_corner_makes_six_times():
    draws = "АААОООО ЕЕЕИИИИ ГРАФННН ПАРАТТТ"
    state = dealt(draws, "H2 ОАОАОАО", "2I ЕЕЕИИИИ", board="krestoslovitsa")
    state = state.play(0, "1E ГРАФ")[0]
    assert words(state, "1A ПАРАГРАФ") == [("ПАРАГРАФ", 6 * 20)]


def test_w10_a_premium_acts_once():
    assert words(dealt(DRAWS, "1B ЗА", board=[".tT.."]), "1B ЗАМ") == [("ЗАМ", 8)]


def test_w11_a_word_that_has_stood_may_be_formed_again_for_nothing():
    state = dealt("ОМОМААА ОМОМААА", "8H ОМ")
    assert lines(state, "H8 ОМ") == [("W11", 0)]
    assert ruling(state, "H8 ОМ").outcome == "played"


def test_w11_it_counts_though_it_was_extended_or_spelled_with_a_blank():
    state = dealt("О?ОМААА ОМОМААА", "8H Ом", "8G АОМ")
    assert words(state, "H8 ОМ") == [("ОМ", 0)]


def test_w11_it_counts_earlier_in_the_same_move():
    state = dealt("АБАБВВВ ББГГГГГ", "8H АБ", "H8 АГ", tiles=ONES)
    assert words(state, "9H ГВ") == [("ГВ", 2), ("БВ", 2)]
    state = dealt("АБАБВВВ ББГГГГГ", "8H АБ", "H8 АБ", tiles=ONES)
    assert lines(state, "9H БВ") == [("W8", 2), ("W11", 0)]


def test_w11_a_withdrawn_word_has_not_stood():
    state = dealt("ОМОМААА ОМОМААА", "8H ОМ", "9H МО", words=["ОМ", "МА"])
    assert state.view(None)["played_words"] == ["ОМ"]


def test_w11_with_repeated_words_score_every_word_is_new():
    state = dealt("АБАБВВВ ББГГГГГ", "8H АБ", "H8 АБ", tiles=ONES, repeated_words="score")
    assert lines(state, "9H БВ") == [("W8", 2), ("W8", 2), ("W13", 5)]


@pytest.mark.parametrize(("tiles", "bonus"), [(4, 0), (5, 10), (6, 20), (7, 50), (9, 50)])
def test_w12_the_highest_count_of_tiles_reached_pays_after_all_premiums(tiles, bonus):
    state = dealt("", tiles=ONES, rack_size=9, board=["....T...."])
    assert ruling(state, f"1{'A' if tiles > 4 else 'B'} {'А' * tiles}").points == 3 * tiles + bonus


def test_w12_counts_the_tiles_placed_and_not_the_letters():
    assert lines(dealt(DRAWS, "8H ЗАБОР"), "K7 МОЛОТ") == [("W8", 7)]


def test_w12_needs_a_new_word():
    assert ruling(dealt("", "8H АААААА", tiles=ONES), "H8 АААААА").points == 0


@pytest.mark.parametrize(("count", "bonus"), [(3, 10), (4, 15), (5, 50), (7, 50)])
def test_w13_pays_by_the_number_of_new_words(count, bonus):
    state = dealt("БВГДЕЖЗ ААААААА", "8H БВГДЕЖЗ", tiles=ONES, tile_bonus={})
    assert lines(state, f"9H {'А' * (count - 1)}")[count:] == [("W13", bonus)]


def test_w13_does_not_count_a_repeated_word():
    state = dealt("ББББББЗ ААААААА", "8H БББ", tiles=ONES)
    assert lines(state, "9H ААА") == [("W8", 3), ("W8", 2), ("W11", 0), ("W11", 0), ("W13", 5)]


def test_a_bonus_table_replaces_the_inherited_one_whole():
    state = dealt(DRAWS, "8H ЗАБОР", tile_bonus={"2": 1, "6": 9}, word_bonus={"1": 4})
    assert lines(state, "9K МЕЛОК")[3:] == [("W12", 1), ("W13", 4)]


def test_classic_doubles_the_first_word_and_pays_only_for_seven_tiles():
    state = dealt("QUIZERS", game="classic", board="classic")
    assert ruling(state, "8H QUIZER").points == (10 + 1 + 1 + 10 + 2 + 1) * 2
    assert ruling(state, "8H QUIZERS").points == 52 + 50
