"""One language: its gettext catalogue, its plurals, and how it writes numbers."""

import gettext
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale
from babel.messages import Catalog
from babel.messages.pofile import read_po
from babel.numbers import get_decimal_symbol, get_group_symbol

from turnhall_services.web.languages.sentences import PLACEHOLDER, SENTENCE_END, patterns_of

ENGLISH = "en"
HALL = "hall"
"""The context of the hall's own sentences, which are recognized and not looked up."""
CATALOGS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.po"))}
CODES = (ENGLISH, *CATALOGS)

# A name can have a full stop and a space in it, and so look like several sentences.
_MAX_PIECES = 3
_LIST = re.compile("(.*) (and|or) (.*)")
_MAX_SENTENCE_CHARACTERS = 1000
_PROSE = re.compile(r"\.$|\S \S+ \S+ \S")
_GROUPED_NUMBER = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")


class Language:
    def __init__(self, code: str, catalog: Catalog) -> None:
        self.code = code
        self.locale = Locale.parse(code)
        self.catalog = catalog
        self._plural_index = gettext.c2py(catalog.plural_expr)
        self._symbols = {ord(","): get_group_symbol(code), ord("."): get_decimal_symbol(code)}
        self.texts: dict[tuple[str, str], tuple[str, ...]] = {}
        """By context and English text: its translation, or one for each plural form."""
        for message in catalog:
            english, forms = _as_tuple(message.id)[0], _as_tuple(message.string or "")
            if english and all(forms) and not message.fuzzy:
                self.texts[message.context or "", english] = forms
        self.patterns = patterns_of(
            (english, forms[0]) for (kind, english), forms in self.texts.items() if kind == HALL
        )
        self._sentence = lru_cache(4096)(self._recognize)

    def forms(self, context: str, english: str) -> tuple[str, ...]:
        return self.texts.get((context, english), (english,))

    def plural_form(self, singular: str, plural: str, number: int) -> str:
        if forms := self.texts.get(("", singular)):
            return forms[self._plural_index(abs(number))]
        return singular if number == 1 else plural

    def digits(self, number: str) -> str:
        """From "1,234.5"."""
        return number.translate(self._symbols)

    def fill(self, text: str, values: Mapping[str, object]) -> str:
        def value_of(placeholder: re.Match[str]) -> str:
            name, is_the_halls, forms = placeholder.groups()
            if name not in values:
                return placeholder[0]
            value = str(values[name])
            if forms:
                number = int(re.sub("[^0-9]", "", value)[-9:] or 0)
                return str(forms.split("|")[self._plural_index(number)])
            return self._phrase(value) if is_the_halls else value

        return PLACEHOLDER.sub(value_of, text)

    def translate(self, text: str) -> str:
        """What it doesn't recognize stays as it is."""
        if not self.patterns:
            return text
        if "\n" not in text:
            return self._line(text)
        # A report quotes a bot's log, where "ready" or "round 2" is not the hall's.
        lines = text.split("\n")
        return "\n".join(self._line(line) if _is_prose(line) else line for line in lines)

    def _phrase(self, value: str) -> str:
        """A list such as "a and b" is too common a shape to look for in any text."""
        translation, found = self.translate(value), _LIST.fullmatch(value)
        if translation != value or not found:
            return translation
        others = ", ".join(map(self.translate, found[1].split(", ")))
        form = self.forms("", f"{{others}} {found[2]} {{last}}")[0]
        return self.fill(form, {"others": others, "last": self.translate(found[3])})

    def _line(self, line: str) -> str:
        words = line.lstrip(" ")
        pieces, done, start = SENTENCE_END.split(words), [], 0
        while start < len(pieces):
            found, count = pieces[start], 1
            for size in range(1, min(_MAX_PIECES, len(pieces) - start) + 1):
                sentence = " ".join(pieces[start : start + size])
                if len(sentence) <= _MAX_SENTENCE_CHARACTERS and (own := self._sentence(sentence)):
                    found, count = own, size
                    break
            done.append(found)
            start += count
        return line.removesuffix(words) + " ".join(done)

    def _recognize(self, sentence: str) -> str:
        if forms := self.texts.get((HALL, sentence)):
            return forms[0]
        for pattern in self.patterns:
            if (values := pattern.values_in(sentence)) is not None:
                for name, value in values.items():
                    if _GROUPED_NUMBER.fullmatch(value):
                        values[name] = self.digits(value)
                return self.fill(pattern.translation, values)
        # Such as "bot.toml, line 3: ..." or "dots: passed."
        place, colon, rest = sentence.partition(": ")
        return f"{place}: {own}" if colon and (own := self._sentence(rest)) else ""


def _is_prose(line: str) -> bool:
    is_from_traceback = line.startswith('  File "')
    return not is_from_traceback and bool(_PROSE.search(line))


def _as_tuple(strings: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (strings,) if isinstance(strings, str) else tuple(strings)


@cache
def language_of(code: str) -> Language:
    if code == ENGLISH:
        return Language(code, Catalog(code))
    with CATALOGS[code].open("rb") as file:
        return Language(code, read_po(file, code))


@cache
def own_names() -> dict[str, str]:
    """What each language calls itself, by its code."""
    return {code: str(Locale.parse(code).display_name).capitalize() for code in CODES}
