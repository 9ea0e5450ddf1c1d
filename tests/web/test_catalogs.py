"""Every catalogue has every text of the site, and no translation can break a page."""

import re
from collections import Counter

import pytest

from scripts.update_catalogs import template
from turnhall_services.web.languages.catalog import CATALOGS, HALL, language_of
from turnhall_services.web.languages.sentences import PLACEHOLDER
from turnhall_workers.builds.advice import _FIND_WITH_SANITIZER

pytestmark = pytest.mark.parametrize("code", CATALOGS)
RULE_ID = re.compile(r"\b[GDW][0-9]+[a-z]?\b")


def key_of(message):
    return message.context or "", message.id[0] if message.pluralizable else message.id


@pytest.fixture(scope="module")
def texts_of_site():
    return {key_of(message) for message in template() if message.id}


def test_it_has_every_text_and_no_other(code, texts_of_site):
    translated = language_of(code).texts.keys()
    assert not texts_of_site - translated, "run `make catalogs`, and translate these"
    assert not translated - texts_of_site, "run `make catalogs`"


def names(text):
    return {placeholder[1] for placeholder in PLACEHOLDER.finditer(text)}


def kept_as_it_is(context, text):
    if context == "rules":
        return Counter(re.findall(r"`[^`]*`|\]\([^)]*\)", text) + RULE_ID.findall(text))
    return Counter(re.findall(r"<[^>]*>" if context != HALL else r"`[^`]*`", text))


def test_a_translation_keeps_placeholders_tags_and_plural_forms(code):
    language, faults = language_of(code), []
    plurals = {key_of(message) for message in language.catalog if message.pluralizable}
    count = language.catalog.num_plurals
    for (context, english), forms in language.texts.items():
        is_whole = len(forms) == (count if (context, english) in plurals else 1)
        for form in forms:
            choices = [each[3].split("|") for each in PLACEHOLDER.finditer(form) if each[3]]
            if not (
                is_whole
                and names(form) | {"n"} == names(english) | {"n"}
                and kept_as_it_is(context, form) == kept_as_it_is(context, english)
                and all(len(each) == count for each in choices)
            ):
                faults.append((english, form))
    assert faults == []


def test_none_of_the_halls_sentences_is_taken_for_another(code):
    language, faults = language_of(code), []
    for (context, english), forms in language.texts.items():
        if context == HALL:
            values = {name: f"<{name}>" for name in names(english)}
            found = language.translate(language.fill(english, values))
            if found != language.fill(forms[0], values):
                faults.append((english, found))
    assert faults == []


def test_a_checks_advice_is_translated_with_its_flags(code):
    text = language_of(code).translate(_FIND_WITH_SANITIZER)
    assert "--no-sandbox" in text and "build it" not in text
