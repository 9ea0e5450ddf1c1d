"""Alphabets that Unicode's upper and lower case don't describe."""

import pytest

from turnhall.games.words.rules.tiles import parse_tiles


@pytest.mark.parametrize(
    ("tiles", "typed", "word"),
    [
        ("I2x4 İ1x7 K1x7", "ikı", "İKI"),
        ("ı2x4 i1x7 k1x7", "İKI".lower(), "İKİ"),
        ("I1x9 K1x7", "iki", "IKI"),
        ("М2x4 '10x1", "м'м’мʼ", "МʼМʼМʼ"),
        ("S1x7 ß5x1", "maße", "MAẞE"),
        ("S1x7", "maße", "MASSE"),
        ("Σ1x7 Ω3x3", "σως", "ΣΩΣ"),
        ("ש1x3 מ2x3", "שם", "שמ"),
        ("ש1x3 מ2x3 ם2x1", "שם", "שם"),
        ("ა1x9 დ2x3", "დაᲐ", "დაა"),
    ],
)
def test_a_word_is_put_in_the_case_of_the_tiles(tiles, typed, word):
    tile_set = parse_tiles(tiles, {})
    assert tile_set.alphabet.upper(typed) == word
    assert parse_tiles(str(tile_set), {}).kinds == tile_set.kinds
