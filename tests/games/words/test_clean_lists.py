"""The default word lists: what they leave out, and what they must keep."""

import re

import pytest

from turnhall.games.rulesets import load_ruleset, ruleset_id
from turnhall.games.words.lexicon import built_in

UNFIT = {
    "krestoslovitsa": "ХУЙ ПИЗДА БЛЯДЬ ЕБЛАН МУДАК ЖОПА ГОВНО СУКА ШЛЮХА ПОРНО ЖИД ХАЧ ПИДОР ДАУН",
    "classic": "FUCK CUNTS SHAT SHITTY ASS TURD WANKED SLUT PORN NIGGER GOOKS FAGGOT RETARD",
}
FIT = {
    "krestoslovitsa": "ЕНОТ МАНДАТ КОМАНДА ХЕРУВИМ ХРЕН СУК СУЧОК ЖИДКОСТЬ ХОХОЛОК БЛЯХА ТРАХЕЯ"
    " СКИПИДАР ПЕДИКЮР ДЕБАТЫ КУРВИМЕТР ЕВРЕЙ ЦЫГАН ГЕЙ ПЕНИС ВЛАГАЛИЩЕ КАЛ ШИЗОФРЕНИЯ",
    "classic": "ASSASSIN CLASS COCKPIT PEACOCK TITLE CUMIN SCRAP GRAPE SNIGGER RACCOON SPICE"
    " RETARDANT ANALYST SEXTANT GAY LESBIAN PENIS VAGINA URINE AUTISM",
}
OBSCENE_ROOTS = {
    "krestoslovitsa": "ХУ[ЙЯ]|ПИЗД|БЛЯД|^[ЕЁ]Б|ЖОП|^ГОВН|ДЕРЬМ|^ПИДОР|^ПОРН|^ШЛЮ[ХШ]",
    "classic": "FUCK|SHIT|CUNT|^NIGGER|^PISS|WHORE|^PORN|^FAG|^WANK|BITCH",
}


def lexicon(game, **rules):
    return load_ruleset(game, rules, None).lexicon


@pytest.mark.parametrize("game", UNFIT)
def test_the_default_list_is_the_full_one_less_the_unfit_words(game):
    name = {"krestoslovitsa": "ru-nouns", "classic": "en"}[game]
    clean, full = set(lexicon(game).words()), set(lexicon(game, lexicon=name).words())
    assert clean == full - set(built_in.excluded_words(f"{name}-clean"))
    assert set(UNFIT[game].split()) <= full - clean
    assert set(FIT[game].split()) <= clean
    assert [word for word in clean if re.search(OBSCENE_ROOTS[game], word)] == []
    assert load_ruleset(game, {"lexicon": f"{name}-clean"}, None).name == game


def test_the_lists_never_change_since_records_name_them_by_hash():
    full = load_ruleset("krestoslovitsa", {"lexicon": "ru-nouns"}, None)
    assert (ruleset_id(full), full.name) == ("121b7038f960d0e1", "krestoslovitsa lexicon=ru-nouns")
    assert lexicon("krestoslovitsa").hash.startswith("54e048f4fb1293537d27ab328dd4708b")
    # The system's list differs from one machine to another, and what is left out must not.
    left_out = lexicon("classic", words=built_in.excluded_words("en-clean"))
    assert left_out.hash.startswith("ffc0cdb43b800a46a23e463d4f1362fd")


def test_another_systems_list_is_cleaned_too(tmp_path, monkeypatch):
    (tmp_path / "system").write_text("cat\ndickhead\nshit\n")
    monkeypatch.setattr(built_in, "SYSTEM_WORD_LISTS", [tmp_path / "system"])
    assert lexicon("classic").words() == ["CAT"]
    assert lexicon("classic", lexicon="en").words() == ["CAT", "DICKHEAD", "SHIT"]


def test_an_alias_brings_no_word_back():
    folded = lexicon("krestoslovitsa", aliases={"Ё": "Е"})
    left_out = [word.replace("Ё", "Е") for word in built_in.excluded_words("ru-nouns-clean")]
    assert "СУТЕНЕР" in left_out and "ЕЛКА" in folded
    assert [word for word in left_out if word in folded] == []


def test_a_ruleset_may_add_a_word_back():
    assert "ХОХОЛ" in lexicon("krestoslovitsa", add_words=["хохол"])
