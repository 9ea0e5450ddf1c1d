"""The word game's lines in `turnhall doctor`."""

from importlib.util import find_spec

from turnhall.gamekit import Check, InputError
from turnhall.games.words.lexicon.built_in import english_word_list
from turnhall.games.words.search.generator import is_compiled


def russian_lexicon() -> Check:
    if find_spec("pymorphy3_dicts_ru") and find_spec("dawg"):
        return Check("lexicon ru-nouns", True, "from OpenCorpora, built on first use")
    fix = "Install Turnhall again, with its dependencies."
    return Check("lexicon ru-nouns", False, "pymorphy3-dicts-ru or dawg2 is missing", fix)


def english_lexicon() -> Check:
    try:
        return Check("lexicon en", True, str(english_word_list()))
    except InputError:
        fix = "For the classic game: apt install wamerican, or dnf install words."
        return Check("lexicon en", False, "the system has no word list", fix)


def word_generator() -> Check:
    if is_compiled():
        return Check("word generator", True, "compiled")
    return Check(
        "word generator",
        False,
        "interpreted: the same moves, many times slower",
        "Install a C compiler and Python's headers, then install Turnhall again."
        " TURNHALL_PURE_PYTHON must be unset.",
    )
