"""The built-in rulesets, aliases, and options that are wrong."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.games.words.table import dealt, ruleset, ruling
from turnhall.errors import OptionError
from turnhall.games.words.rules.options import DEFAULTS, LEXICON_KEYS

PAGE = (Path(__file__).parents[3] / "src/turnhall/games/words/rules.md").read_text(encoding="utf-8")


def test_the_page_has_every_rule_and_every_option():
    assert re.findall(r"^### W(\d+) ", PAGE, re.MULTILINE) == [str(n) for n in range(1, 19)]
    for key in {*DEFAULTS["classic"], *LEXICON_KEYS} - {"lexicon_hash"}:
        assert re.search(rf"^\| [^|]*`{key}`", PAGE, re.MULTILINE), key


@pytest.mark.parametrize(("game", "column"), [("krestoslovitsa", 1), ("classic", 2)])
def test_the_built_in_rulesets_are_as_the_page_says(game, column):
    rules = ruleset(game).rules
    assert str(rules.tiles) in " ".join(PAGE.split())
    rows = [row.split()[column] for row in re.findall(r"^\d  [.dtDT ]+$", PAGE, re.MULTILINE)]
    assert rules.layout.premiums == (*rows, *rows[-2::-1])
    # Its default is left out of the options, so that earlier rulesets keep their ids.
    options = rules.as_options() | {"draw_from": rules.draw_from}
    for cells in re.findall(r"^\| `(\w+)` \| (.*?) \| (.*?) \|", PAGE.split("## Options")[1], re.M):
        if cells[0] in DEFAULTS[game].keys() - {"tiles", "aliases"}:
            stated = tomllib.loads(f"value = {cells[column].strip('`')}")["value"]
            assert options[cells[0]] == stated


def test_an_alias_folds_the_tiles_the_lexicon_and_moves():
    state = dealt("ЁЖ?", words=["ЁЖ"], aliases={"Ё": "Е"})
    copies = state.ruleset.rules.tiles.copies
    assert (copies["Е"], "Ё" in copies, state.ruleset.lexicon.words()) == (9, False, ["ЕЖ"])
    assert [ruling(state, f"8H {word}").move for word in ("ЁЖ", "ЕЖ", "ёЖ")] == [
        "8H ЕЖ",
        "8H ЕЖ",
        "8H еЖ",
    ]


def test_any_alphabet_with_two_cases_can_be_played_on_the_largest_board():
    rules = {"tiles": "Ω4x3 Ä2x3 ?0x1", "words": ["ωä"], "rack_size": 3, "board": ["." * 25] * 25}
    placements = dealt("ΩÄÄ", **rules).view(0, 20)["placements"]
    assert [placement["move"] for placement in placements] == [
        "13L ΩÄ",
        "13M ΩÄ",
        "M12 ΩÄ",
        "M13 ΩÄ",
    ]


def test_a_board_on_which_scores_could_overflow_is_refused():
    with pytest.raises(OptionError, match="could score over"):
        ruleset(board=["T" * 25], tiles="А1000x20")


def test_tie_and_max_replays_reach_the_tournament():
    rules = ruleset(tie="replay", max_replays=1)
    assert (rules.tie, rules.max_replays) == ("replay", 1)


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("rack_sise", 7, 'Did you mean "rack_size"'),
        ("board", "clasic", 'Did you mean "classic"'),
        ("board", ["..", ".."], "must be odd"),
        ("board", ["." * 27], "at most 25"),
        ("board", ["...", "..", "..."], "row 2"),
        ("board", ["..Т"], "Cyrillic"),
        ("tiles", "А1x13", "too few for two racks"),
        ("tiles", "А1x20 а2x2", "twice"),
        ("tiles", "А1", "such as A1x9"),
        ("tiles", "#1x20", "not a letter, an apostrophe"),
        ("tiles", "А1x20 ?1x2", "worth 0"),
        ("tiles", "А1x999999999", "the limit is 10000"),
        ("tiles", 5, "must be text"),
        ("aliases", {"Ё": "Е", "Е": "И"}, "straight"),
        ("aliases", {"ЁЁ": "Е"}, "single letter"),
        ("rack_size", 1, "from 2 to 10"),
        ("rack_size", 11, "from 2 to 10"),
        ("rack_size", True, "whole number"),
        ("order", "random", '"given" or "draw"'),
        ("exchange", ["all"], '"all" or "any"'),
        ("redeem", False, '"own" or "any" or "off"'),
        ("repeated_words", "none", '"zero" or "score"'),
        ("checking", "challange", 'Did you mean "challenge"'),
        ("failed_challenge", "free", '"lose-turn" or "points"'),
        ("challenge_points", -1, "from 0"),
        ("ending", "out", '"blocked" or "going-out"'),
        ("tile_bonus", 50, "a table"),
        ("tile_bonus", {"seven": 50}, "counts"),
        ("word_bonus", {"2": "five"}, "whole number"),
        ("pass_rounds", 0, "from 1"),
        ("scoreless_rounds", 0, "from 1"),
        ("tie", "toss", '"draw" or "replay"'),
        ("words", "ОМ", "a list of words"),
        ("words", [], "no words"),
        ("words", ["ОМ", 5], "not text"),
    ],
)
def test_a_wrong_option_is_named_with_what_to_do(key, value, said):
    with pytest.raises(OptionError, match=re.escape(said)) as caught:
        ruleset(**{key: value})
    assert caught.value.key == key
