"""Alphabets that Unicode's upper and lower case don't describe."""

from pathlib import Path
from random import Random

import pytest

from tests.games.words.table import after, random_rules, reason, refusal, ruling
from turnhall.gamekit import Deal
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words import GAME
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.options import parse_rules
from turnhall.games.words.rules.tiles import parse_tiles
from turnhall.games.words.ruleset import WordsRuleset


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


def game(tiles, words, draws, *moves, **options):
    rules = parse_rules({"tiles": f"{tiles} ?0x4", "board": "plain", "rack_size": 4} | options)
    lexicon = Lexicon.of(map(rules.tiles.alphabet.upper, words.split()))
    return after(WordsRuleset("test", rules, lexicon).start(2, Deal(draws=draws)), *moves)


TURKISH = ("E1x8 I2x4 İ1x7 K1x7 Ş4x2", "iki kış")
UKRAINIAN = ("М2x4 Я4x4 Ч5x4 '10x2", "м'яч")
GERMAN = ("A1x5 E1x5 M3x4 ß5x1", "maße")
GREEK = ("Σ1x7 Ω3x3 Φ8x2", "φως")
HEBREW = ("ש1x5 מ2x5", "שם")
GEORGIAN = ("ა1x9 დ2x3", "და")


@pytest.mark.parametrize(
    ("language", "draws", "typed", "move", "points"),
    [
        (TURKISH, "ikiı", "İKİ", "İKİ", 3),
        (TURKISH, "ikiı", "I\u0307KI\u0307", "İKİ", 3),
        (TURKISH, "kış?", "KIŞ", "KIŞ", 7),
        (TURKISH, "kış?", "KıŞ", "KıŞ", 5),
        (TURKISH, "kış?", "K[I]Ş", "KıŞ", 5),
        (TURKISH, "ki??", "iKİ", "iKİ", 2),
        (TURKISH, "ki??", "İ".lower() + "Kİ", "iKİ", 2),
        *((UKRAINIAN, "м’яч", f"М{mark}ЯЧ", "МʼЯЧ", 21) for mark in "'’ʼ"),
        *((UKRAINIAN, "м?яч", f"М[{mark}]ЯЧ", "М[ʼ]ЯЧ", 11) for mark in "'’ʼ"),
        (GERMAN, "maße", "MAẞE", "MAẞE", 10),
        (GERMAN, "ma?e", "MAßE", "MAßE", 5),
        (GREEK, "φω?ς", "ΦΩς", "ΦΩσ", 11),
        (HEBREW, "שם?ש", "שם", "שמ", 3),
        (HEBREW, "שם?ש", "ש[ם]", "ש[מ]", 1),
        (GEORGIAN, "და?ა", "და", "და", 3),
        (GEORGIAN, "და?ა", "[დ]ა", "[დ]ა", 1),
    ],
)
def test_tiles_and_blanks_are_read_as_typed_and_written_one_way(
    language, draws, typed, move, points
):
    state = game(*language, draws)
    played = ruling(state, f"8H {typed}")
    assert (played.move, played.points, played.outcome) == (f"8H {move}", points, "played")
    assert "".join(value for _, value in played.marks) == move
    assert played.move in state.legal_moves()


def test_the_dotted_and_the_dotless_i_are_different_tiles():
    assert reason(game(*TURKISH, "kiş?"), "8H KIŞ") == ("NOT_ON_RACK", "W2")
    assert ruling(game(*TURKISH, "kişı"), "exchange ıişk").move == "exchange IİKŞ"


def test_a_blank_with_no_case_is_shown_restored_and_redeemed():
    state = game(*UKRAINIAN, "м?яч ммяя 'мяч", "8H М[']ЯЧ", "pass", pass_rounds=2)
    view = state.view(0)
    assert view["board"][7] == ".......МʼЯЧ...."
    assert (view["blanks"], view["redeemable"]) == ([{"square": "I8", "seat": 0}], ["I8"])
    assert "М ʼ Я Ч" in state.draw(0) and "look like tiles: I8" in state.draw(0)
    restored = state.ruleset.restore(0, state.scores, view)
    assert restored.board == state.board
    assert ruling(restored, "I7 М'ЯЧ").move == "I7 М[ʼ]ЯЧ"
    assert ruling(restored, "redeem I8; I7 М.яЧ").marks[0] == ("I8", "ʼ")


def test_the_sign_of_a_premium_is_no_apostrophe_where_that_is_a_tile():
    assert "'" not in game(*UKRAINIAN, "", board="classic").draw(0)


@pytest.mark.parametrize("word", ["М?ЯЧ", "М['ЯЧ", "М['Я]Ч"])
def test_a_refusal_says_how_to_write_a_blank_with_no_case(word):
    assert "in brackets: [ʼ]." in refusal(game(*UKRAINIAN, "м?яч"), f"8H {word}").message


@pytest.mark.parametrize("letters", ["IİKŞ", "МЯЧʼ", "AẞSE", "שמלו", "ადბგ", "あいう𠀀"])
@pytest.mark.parametrize("seed", range(4))
def test_a_game_is_the_same_in_any_alphabet(letters, seed):
    def started(options):
        rules = parse_rules(options)
        return WordsRuleset("", rules, Lexicon.of(options["words"])).start(2, Deal(key=b"key"))

    plain, state = started(random_rules(seed)), started(random_rules(seed, letters))
    alphabet, random = state.ruleset.rules.tiles.alphabet, Random(seed)
    blanks = [alphabet.write(alphabet.blanks[letter]) for letter in letters]
    table = str.maketrans(dict(zip("АКОТакот", [*letters, *blanks], strict=True)))
    while plain.outcome is None:
        moves, seat = list(plain.legal_moves()), plain.to_move
        seen = state.ruleset.restore(seat, state.scores, state.view(seat))
        assert set(seen.legal_moves()) == {move.translate(table) for move in moves}
        assert (seen.board, seen.pending is None) == (state.board, state.pending is None)
        move = random.choice(moves)
        plain, state = after(plain, move), after(state, move.translate(table))
        assert state.scores == plain.scores
    assert state.outcome.scores == plain.outcome.scores


def test_the_ukrainian_example_has_104_tiles_and_a_bot_gets_the_same_rules():
    rules = load_ruleset("examples/rules/ukrainian.toml", {}, Path(__file__).parents[3])
    assert len(rules.rules.tiles.full_bag) == 104
    in_bot = GAME.from_setup(rules.setup(lambda name: str(rules.files()[name])))
    assert in_bot.options() == rules.options()
    assert ruling(in_bot.start(2, Deal(draws="м'ячааа")), "8H М’ЯЧ").outcome == "played"
