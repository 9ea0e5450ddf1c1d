"""The built-in lexicons, word lists as people save them, and the cache."""

import hashlib
import unicodedata
from itertools import product

import pytest

from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.lexicon import built_in
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.search.generator import Query

WORDS = ["ЁЛКА", "ЗАБОР", "ЙОД", "ОМ"]
CLEAN = "".join(f"{word}\n" for word in WORDS)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a ruleset whose lexicon is a file of these bytes, with a cache of its own."""
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))

    def load(content, **rules):
        (tmp_path / "list.txt").write_bytes(content)
        return load_ruleset("krestoslovitsa", {"lexicon": "list.txt"} | rules, tmp_path)

    return load


def test_ru_nouns_holds_59292_common_nouns_in_their_dictionary_form():
    nouns = built_in.russian_nouns()
    assert len(nouns) == 59_292
    assert {"ЗАБОР", "МОЛОТ", "МЕЛОК", "ОМ", "РЕ", "ПАРА", "ГРАФ", "ПАРАГРАФ", "НОЖНИЦЫ"} <= nouns
    assert not {"ЗАБОРЫ", "ЗАБОРОМ", "МОСКВА", "БЕЖАТЬ", "ЕЛКА"} & nouns
    assert load_ruleset("krestoslovitsa", {"lexicon": "ru-nouns"}, None).lexicon.words() == sorted(
        nouns
    )


def test_en_is_the_lower_case_words_of_the_system_list(load, tmp_path, monkeypatch):
    (tmp_path / "system").write_text("Aaron\na\ncat\ncat's\nNATO\nzoo\n")
    monkeypatch.setattr(built_in, "SYSTEM_WORD_LISTS", [tmp_path / "system"])
    assert load_ruleset("classic", {}, None).lexicon.words() == ["CAT", "ZOO"]


def test_with_no_system_list_en_says_what_to_install(monkeypatch):
    monkeypatch.setattr(built_in, "SYSTEM_WORD_LISTS", [])
    with pytest.raises(InputError, match="wamerican"):
        load_ruleset("classic", {}, None)


SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR alone": CLEAN.replace("\n", "\r").encode(),
    "lower case": CLEAN.lower().encode(),
    "Windows-1251": CLEAN.lower().encode("cp1251"),
    "UTF-16": CLEAN.encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "definitions": "ёлка - дерево\nЗАБОР: ограда\nйод\tэлемент 53\nом (единица)\n".encode(),
    "a spreadsheet": '"ёлка",1\n"забор",2\nйод;3\nом,4\n'.encode(),
    "stress marks": "ёлка\nзабо\u0301р\nйод\nом".encode(),
    "untidy": "\n  ом  \n\nйод\u00a0\nОм\nзабор\nёлка".encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_list_as_people_save_it_is_the_same_lexicon(load, saved, caplog):
    lexicon = load(SAVED[saved]).lexicon
    assert (lexicon.words(), lexicon.hash) == (WORDS, hashlib.sha256(CLEAN.encode()).hexdigest())
    assert caplog.messages == []


@pytest.mark.parametrize("copies", [1, 4000])
def test_lines_left_out_are_counted_in_a_notice_each_time(load, caplog, copies):
    for _ in range(2):
        lexicon = load(f"# nouns\nя\nкто-то\n{CLEAN * copies}42\n".encode()).lexicon
        assert lexicon.words() == WORDS
    assert len(caplog.messages) == 2
    assert all(
        "left out 4 lines" in said and 'line 1, "# nouns"' in said for said in caplog.messages
    )


def test_a_latin_letter_in_a_cyrillic_word_gets_a_notice(load, caplog):
    load(CLEAN.encode(), add_words=["КOТ"])
    assert caplog.messages == [
        '"add_words": one word mixes Latin and Cyrillic letters: in "КOТ", O is Latin.'
        " Type each word in one alphabet."
    ]


@pytest.mark.parametrize(
    ("content", "rules", "said"),
    [
        (b"", {}, "no words"),
        (b"cat\ndog\n", {}, "in their alphabet"),
        (b"PK\x03\x04", {}, "Save it as plain text"),
        (CLEAN.encode(), {"drop_words": WORDS}, "no words"),
        (CLEAN.encode(), {"add_words": "missing.txt"}, "no such file"),
        (CLEAN.encode(), {"lexicon_hash": "0" * 64}, "the game was played with"),
    ],
)
def test_a_list_that_cannot_be_played_with_says_why(load, content, rules, said):
    with pytest.raises(InputError, match=said):
        load(content, **rules)


def test_the_hash_is_taken_after_aliases_additions_and_drops(load, tmp_path):
    (tmp_path / "extra.txt").write_text("ёж\nом\n", encoding="utf-8")
    rules = {"aliases": {"Ё": "Е"}, "add_words": "extra.txt", "drop_words": ["елка", "ом"]}
    assert load(CLEAN.encode(), **rules).lexicon.hash == Lexicon.of(["ЕЖ", "ЗАБОР", "ЙОД"]).hash


def test_a_lexicon_holds_its_words_and_no_others():
    strings = ["".join(letters) for size in (2, 3, 5, 6) for letters in product("AЁЯ", repeat=size)]
    lexicon = Lexicon.of(strings[::3])
    assert [word for word in strings if word in lexicon] == strings[::3]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[::-1]])
def test_a_damaged_cache_is_made_again(load, tmp_path, damage):
    def placements():
        ruleset = load(CLEAN.encode() * 4000)
        assert ruleset.bot_files()[f"{ruleset.lexicon.hash}.txt"].read_bytes() == CLEAN.encode()
        return ruleset.generator.best(Query("." * 225, "МО"))

    expected = placements()
    assert len(expected) == 4
    for suffix in ("recipe", "txt", "dawg"):
        [path] = (tmp_path / "cache").rglob(f"*.{suffix}")
        path.write_bytes(damage(path.read_bytes()))
        assert placements() == expected


def test_the_rules_work_where_nothing_can_be_cached(load, tmp_path):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    assert load(CLEAN.encode() * 4000).generator.can_place("." * 225, "МО")
