"""One's own word list gives the words that its owner expects, or a notice says why not."""

import hashlib

import pytest

from turnhall.errors import InputError
from turnhall.files.notices import held_notices
from turnhall.games.rulesets import load_ruleset

NOUNS = "забор мелок дом кот река город стол окно книга вода земля ёлка"
TURKISH = "A1x12 E1x8 I2x4 İ1x7 K1x7 L1x7 Ş4x2 ?0x2"
UKRAINIAN = "М2x4 С2x4 Я4x2 О1x10 І1x5 '10x1 ?0x2"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Returns the words, in lower case, and the notices."""
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))

    def load(content, game="classic", affixes=None, name="list.dic", **rules):
        for file, data in ((name, content), ("list.aff", affixes)):
            if data is not None:
                (tmp_path / file).write_bytes(data if isinstance(data, bytes) else data.encode())
        with held_notices() as notices:
            ruleset = load_ruleset(game, {"lexicon": name} | rules, tmp_path)
        return " ".join(ruleset.lexicon.words()), "\n".join(notices)

    return load


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "cp866", "iso8859-5"])
def test_a_russian_list_in_any_code_page(load, encoding, case):
    words, _ = load(case(NOUNS).replace(" ", "\n").encode(encoding), "krestoslovitsa")
    assert words.split() == sorted(NOUNS.upper().split())


@pytest.mark.parametrize("encoding", ["cp1251", "mac-cyrillic"])
def test_a_list_in_lower_case_is_told_by_its_last_letter(load, encoding):
    nouns = [*NOUNS.split(), "земля"]
    words, notice = load("\n".join(nouns).encode(encoding), "krestoslovitsa")
    assert "ЗЕМЛЯ" in words and ("UTF-8" not in notice or encoding != "cp1251")


def test_the_tiles_are_evidence_of_the_encoding(load):
    assert load("kış\niki\n".encode("cp1254"), tiles=TURKISH) == ("KIŞ İKİ", "")


@pytest.mark.parametrize("apostrophe", "'’ʼ")
def test_any_apostrophe_is_the_tile(load, apostrophe):
    text = f"м{apostrophe}ясо\nСІМ{apostrophe}Я - родина\n"
    assert load(text, tiles=UKRAINIAN) == ("МʼЯСО СІМʼЯ", "")


def test_with_no_such_tile_one_is_suggested(load):
    assert "add a tile such as '10x1" in load("м'ясо\nсом\n", "krestoslovitsa")[1]
    assert "add a tile" not in load("cat\ncat's\n")[1]


@pytest.mark.parametrize(
    "text",
    [
        "cat 120\nhouse 80\ntree 7\n",
        "    120 cat\n     80 house\n      7 tree\n",
        "1\tcat\t120\n2\thouse\t80\n3\ttree\t7\n",
        "1. cat\n2. house\n3) tree\n",
        '"1","cat"\n"2","house"\n"3","tree"\n',
        "- cat\n- house\n* tree\n",
        "CAT a small animal\nHOUSE to shelter [v]\nTREE# a plant\n",
        "cat\u200b\nhou\u00adse\ntree\n",
    ],
)
def test_ranks_counts_and_definitions_are_not_words(load, text):
    assert load(text) == ("CAT HOUSE TREE", "")


@pytest.mark.parametrize("header", ["word,count", "sep=;\nword;count", "rank word"])
def test_a_header_is_not_a_word(load, header):
    words, notice = load(f"{header}\ncat,120\nhouse,80\n")
    assert words == "CAT HOUSE"
    assert "for a header" in notice


@pytest.mark.parametrize(
    "word", ["забо\u0301р", "забо\u0300р", "забóр", "забо'р", "заб+ор", "забо´р"]
)
def test_stress_is_ignored_however_it_is_marked(load, word):
    assert load(f"{word}\nлѐс\n", "krestoslovitsa") == ("ЗАБОР ЛЕС", "")


def test_a_line_of_several_words_gets_a_notice(load):
    words, notice = load("cat\nice cream\ndog, fox\n")
    assert words == "CAT DOG ICE"
    assert 'lines with several words: 2 (the first is line 2, "ice cream")' in notice


def test_names_in_a_plain_list_are_played_unless_that_is_turned_off(load):
    text = "London\ncat\nBill\nbill\ntree\n"
    words, notice = load(text)
    assert words == "BILL CAT LONDON TREE"
    assert 'like names: 1, such as "London"' in notice
    assert load(text, keep_names=True) == (words, "")
    assert load(text, keep_names=False) == ("BILL CAT TREE", "")
    assert load("Cat\nTree\n", keep_names=False) == ("CAT TREE", "")


@pytest.mark.parametrize("copies", [1, 9000])
def test_accents_that_the_tiles_lack_are_counted_with_a_cure_that_works(load, copies):
    text = "été\ncafé\nchat\nâme\n" * copies
    for _ in range(2):
        notice = load(text)[1]
        assert "the tiles lack (É Â): 3, such as" in notice
        assert 'aliases = {"É" = "E", "Â" = "A"}' in notice
    assert load(text, aliases={"É": "E", "Â": "A"}) == ("AME CAFE CHAT ETE", "")
    assert load(text, tiles="É1x9 Â1x9 A1x9 C1x9 E1x9 F1x9 H1x9 M1x9 T1x9")[1] == ""


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("pizzazz", 'more of a letter than the tiles and blanks give: 1, such as "PIZZAZZ"'),
        ("absentmindedness", "longer than the board's 15 squares: 1"),
        ("кот", "the tiles lack (К О Т): 1"),
    ],
)
def test_every_reason_that_a_word_cannot_be_played_is_given(load, word, said):
    assert said in load(f"cat\npizza\n{word}\n")[1]
    assert said in load("cat\n", add_words=[word])[1]
    assert load(f"cat\n{word}\n", drop_words=[word])[1] == ""


def test_tiles_that_lack_a_letter_of_a_built_in_list_get_a_notice():
    tiles = load_ruleset("classic", {}, None).options()["tiles"].replace("Q10x1 ", "")
    with held_notices() as notices:
        load_ruleset("classic", {"tiles": tiles}, None)
    assert len(notices) == 1
    assert "the tiles lack (Q" in notices[0]


AFFIXES = """SET UTF-8
NEEDAFFIX n
ONLYINCOMPOUND c
FORBIDDENWORD f
CIRCUMFIX x
PFX U Y 1
PFX U 0 un .
PFX R N 1
PFX R 0 re .
PFX G Y 1
PFX G 0 ge/x .
SFX T Y 1
SFX T en t/Gx en
SFX S Y 2
SFX S y ies [^aeiou]y
SFX S 0 s [^y]
SFX A Y 1
SFX A 0 able/S .
SFX M Y 1
SFX M 0 's .
"""


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ("city/SM", "CITIES CITY"),
        ("do/US", "DO DOS UNDO UNDOS"),
        ("do/RS", "DO DOS REDO"),
        ("drink/A", "DRINK DRINKABLE DRINKABLES"),
        ("oat/Sn", "OATS"),
        ("cat\nfoo/cS", "CAT"),
        ("ox/S\noxs/f", "OX"),
        ("sagen/T", "GESAGT SAGEN"),
        ("cat/S po:noun\ndog\tst:dog\n\ta remark", "CAT CATS DOG"),
    ],
)
def test_a_hunspell_dictionary_gives_every_form(load, entries, words):
    assert load(f"9\n{entries}\n", affixes=AFFIXES) == (words, "")


@pytest.mark.parametrize(
    ("settings", "flag", "written"),
    [("FLAG long", "Sa", "XxSa"), ("FLAG num", "12", "1,12"), ("AF 2\nAF X\nAF XS", "S", "2")],
)
def test_each_way_to_write_flags(load, settings, flag, written):
    affixes = f"{settings}\r\nSFX {flag} Y 1\r\nSFX {flag} 0 s .\r\n"
    assert load(f"1\r\ncat/{written}\r\n", affixes=affixes)[0] == "CAT CATS"


@pytest.mark.parametrize(
    ("named", "used"), [("KOI8-R", "koi8-r"), ("microsoft-cp1251", "cp1251"), ("KOI8-R", "utf-8")]
)
def test_the_rules_name_the_encoding(load, named, used):
    affixes = f"SET {named}\nSFX A Y 1\nSFX A 0 ы .\n".encode(used)
    assert load("1\nом/A\n".encode(used), "krestoslovitsa", affixes) == ("ОМ ОМЫ", "")


def test_its_names_are_left_out_unless_they_are_wanted(load):
    words, notice = load("2\nHaus/S\nrot\n", affixes=AFFIXES)
    assert words == "ROT"
    assert 'as names: 1, such as "Haus"' in notice
    assert load("2\nHaus/S\nrot\n", affixes=AFFIXES, keep_names=True) == ("HAUS HAUSS ROT", "")


def test_a_dic_with_no_flags_and_no_rules_is_a_plain_list(load):
    assert load("cat\ndog\n".encode("utf-16")) == ("CAT DOG", "")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "rules in list.aff. Put that file beside it"),
        ({"affixes": "SFX S 0"}, "list.aff, line 1: this is not an affix rule"),
        ({"name": "list.aff"}, "Name the .dic"),
        ({"affixes": AFFIXES, "keep_names": "yes"}, "true or false"),
    ],
)
def test_a_dictionary_that_cannot_be_expanded_says_why(load, given, said):
    with pytest.raises(InputError, match=said):
        load("1\ncat/S\n", **given)


def test_one_stem_with_endless_forms_is_refused(load):
    endings = [a + b + c for a in "abcdefgh" for b in "abcdefgh" for c in "abcdefgh"]
    rules = (
        f"{kind} Y 512\n" + "".join(f"{kind} 0 {each}/S .\n" for each in endings)
        for kind in ("SFX S", "PFX P")
    )
    with pytest.raises(InputError, match='more than 1,000,000 forms of "cat"'):
        load("1\ncat/SP\n", affixes="".join(rules))


def test_odd_lines_of_a_dictionary_take_no_time(load):
    affixes = "OCONV a aa\n" * 60
    assert load(f"2\ncat   po:noun\nb{' ' * 99_000}c\n", affixes=affixes)[0] == "CAAT"


def test_a_dictionary_may_have_any_line_ending(load):
    affixes = "TRY о\rSET KOI8-R\rSFX A Y 1\rSFX A 0 ы .\r".encode("koi8-r")
    assert load("1\rом/A\r".encode("koi8-r"), "krestoslovitsa", affixes) == ("ОМ ОМЫ", "")


def test_more_forms_than_the_limit_are_refused(load, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_WORD_LIST_MB", "1")
    endings = [a + b for a in "abcdefghij" for b in "abcdefghij"]
    affixes = "SFX S Y 100\n" + "".join(f"SFX S 0 {ending}/S .\n" for ending in endings)
    with pytest.raises(InputError, match="more words than fit the limit of 1 MB"):
        load("100\n" + "".join(f"{stem}/S\n" for stem in endings), affixes=affixes)


@pytest.mark.parametrize(
    ("content", "given", "then"),
    [
        ("2\nLondon/M\ncat/S\n", {}, "CAT LONDON"),
        ("2\nLondon/M\ncat/S\n", {"affixes": AFFIXES}, "CAT LONDON"),
        ("word,count\ncat,2\ndog,1\n", {}, "CAT DOG WORD"),
        ("забор\nмелок\n".encode("koi8-r"), {"game": "krestoslovitsa"}, "НЕМПЛ ЪБВПТ"),
    ],
)
def test_a_hash_from_release_1_still_finds_its_words(load, content, given, then):
    stated = hashlib.sha256("".join(f"{word}\n" for word in then.split()).encode()).hexdigest()
    assert load(content, lexicon_hash=stated, **given)[0] == then
