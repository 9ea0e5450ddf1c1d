"""The text of the word list that an option gives: built in, in a file, or typed in place."""

from pathlib import Path
from typing import NamedTuple

from turnhall.gamekit import (
    InputError,
    OptionError,
    composed,
    decode_text,
    open_limited,
    printable,
    read_text,
    suggestion,
)
from turnhall.games.words.lexicon import built_in, former, hunspell
from turnhall.games.words.lexicon.spelling import (
    tile_fit,
)
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.tiles import TileSet


class WordList(NamedTuple):
    """The text that one option gives. For a built-in list, what it is made from."""

    key: str
    where: str
    text: str
    built_in: str = ""
    affixes: str = ""
    affixes_where: str = ""
    """The `.aff` file, if the text is a Hunspell dictionary's stems."""


def word_list_of(
    key: str, given: object, folder: Path | None, tiles: TileSet, former_code_page: str = ""
) -> WordList:
    if key != "lexicon" and isinstance(given, list):
        for word in given:
            if not isinstance(word, str):
                raise OptionError(key, f'"{key}" holds {quoted(word)}, which is not text.')
        lines = (" ".join(word.split()) for word in given)
        return WordList(key, f'"{key}"', composed("\n".join(lines)))
    if key == "words" or not isinstance(given, str):
        wanted = {
            "words": 'a list of words. Give a file as "lexicon"',
            "lexicon": f"{', '.join(map(quoted, built_in.NAMES))} or the path of a word list."
            ' Give a list as "words"',
        }.get(key, "a list of words, or the path of one")
        raise OptionError(key, f'"{key}" must be {wanted}.')
    if key == "lexicon" and given in built_in.NAMES:
        return built_in_list(given)
    hint = suggestion(given[:60], built_in.NAMES) if key == "lexicon" and "/" not in given else ""
    if folder is None:
        raise OptionError(
            key, f'"{key}" is {quoted(given)}, but a file can\'t be read from here.{hint}'
        )
    try:
        return _list_in_file(key, folder / given, tiles, former_code_page)
    except InputError as error:
        raise OptionError(key, f"{error}{hint}") from None


def _list_in_file(key: str, path: Path, tiles: TileSet, former_code_page: str) -> WordList:
    with open_limited(path, "word_list_mb") as file:
        data = file.read()
    where = printable(str(path))
    if former_code_page:
        return WordList(key, where, former.former_text(data, former_code_page))
    if rules_path := hunspell.affix_file(path, data):
        stems, affixes = hunspell.decode_pair(path, data, rules_path, tiles)
        return WordList(key, where, stems, affixes=affixes, affixes_where=str(rules_path))
    return WordList(key, where, decode_text(data, str(path), tile_fit(tiles)))


def built_in_list(name: str) -> WordList:
    if full_name := built_in.FULL_LISTS.get(name):
        text = "\n".join([built_in_list(full_name).text, *built_in.excluded_words(name)])
    elif name == "en":
        text = _system_list()
    else:
        text = built_in.RU_NOUNS_EDITION
    return WordList("lexicon", quoted(name), text, name)


def _system_list() -> str:
    path = built_in.english_word_list()
    try:
        return read_text(path, "word_list_mb")
    except InputError as error:
        raise OptionError("lexicon", str(error)) from None
