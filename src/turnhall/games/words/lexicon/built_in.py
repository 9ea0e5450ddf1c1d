"""The words of `ru-nouns` and `en`, and those that their clean lists leave out."""

import json
import re
import sys
from array import array
from collections.abc import Iterator
from pathlib import Path

from turnhall.gamekit import OptionError

# Names a cached copy: change it with the filter below, or with the pin in pyproject.toml.
RU_NOUNS_EDITION = "ru-nouns 1, OpenCorpora revision 417150"

FULL_LISTS = {"en-clean": "en", "ru-nouns-clean": "ru-nouns"}
"""What each clean list is made from."""
NAMES = tuple(name for pair in FULL_LISTS.items() for name in pair)
"""The quicker to build first."""

SYSTEM_WORD_LISTS = (Path("/usr/share/dict/american-english"), Path("/usr/share/dict/words"))

_NOT_COMMON_NOUNS = frozenset(
    ("Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr", "Init", "Erro", "Dist", "V-be")
)
_RUSSIAN_WORD = re.compile("[а-яё]{2,15}")


def excluded_words(clean_list: str) -> list[str]:
    """Records name a list by its hash, so these files never change. Other words need a new name."""
    path = Path(__file__).with_name("excluded") / f"{FULL_LISTS[clean_list]}.txt"
    lines = path.read_text(encoding="utf-8").splitlines()
    return [word for line in lines for word in line.partition("#")[0].upper().split()]


def english_word_list() -> Path:
    """The system's list."""
    for path in SYSTEM_WORD_LISTS:
        if path.is_file():
            return path
    raise OptionError(
        "lexicon",
        'the lexicon "en" is the system\'s word list, and this system has none. Install it'
        ' (apt install wamerican, or dnf install words), or set "lexicon" to a list of your own.',
    )


def russian_nouns() -> set[str]:
    """Common nouns in their dictionary form, from OpenCorpora (CC BY-SA 3.0). Takes seconds."""
    import dawg
    import pymorphy3_dicts_ru

    folder = Path(pymorphy3_dicts_ru.get_path())
    wanted = set(_dictionary_forms(folder))
    forms = dawg.RecordDAWG(">HH")
    forms.load(str(folder / "words.dawg"))
    return {
        word.upper()
        for word, form in forms.iteritems()
        if form in wanted and _RUSSIAN_WORD.fullmatch(word)
    }


def _dictionary_forms(folder: Path) -> Iterator[tuple[int, int]]:
    """Each (paradigm, place in it) that is a common noun as a dictionary would list it."""
    table = json.loads((folder / "gramtab-opencorpora-int.json").read_bytes())
    tags = [set(re.split("[, ]", tag)) for tag in table]
    numbers = array("H", (folder / "paradigms.array").read_bytes())
    if sys.byteorder == "big":
        numbers.byteswap()
    # A count of paradigms; then for each its length, and its suffixes, tags and prefixes.
    at = 1
    for paradigm in range(numbers[0]):
        forms = numbers[at] // 3
        for place in range(forms):
            tag = tags[numbers[at + 1 + forms + place]]
            is_listed = place == 0 or "sing" in tag or "Pltm" in tag
            if is_listed and {"NOUN", "nomn"} <= tag and not tag & _NOT_COMMON_NOUNS:
                yield paradigm, place
        at += 1 + numbers[at]
