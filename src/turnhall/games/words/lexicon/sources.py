"""From the options that name word lists to one lexicon."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

from turnhall.gamekit import (
    InputError,
    Json,
    OptionError,
    composed,
    printable,
    read_text,
    suggestion,
)
from turnhall.games.words.lexicon import built_in
from turnhall.games.words.lexicon.cache import read_cached, try_to_cache
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.rules.layout import LONGEST_SIDE
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.options import DEFAULT_LEXICONS
from turnhall.games.words.rules.tiles import TileSet

# Names what the cache remembers of a list: change it with the way that lines are read.
_READER_EDITION = "2"
# Shorter text is read faster than it is looked up.
_WORTH_CACHING_CHARACTERS = 50_000
_STRESS_MARK = "\u0301"
# A word, perhaps in quotes, then perhaps a definition.
_ENTRY = re.compile(r'"?([^\W\d_]+)"?(?:[\s,;:=(\[|/—–].*)?')
_MIXED_SCRIPTS = re.compile("([A-ZË])[А-ЯЁ]|[А-ЯЁ]([A-ZË])")


class _WordList:
    """The text that one option gives, a word a line. For a built-in list, what it is made from."""

    def __init__(self, key: str, where: str, text: str, built_in: str = "") -> None:
        self.key = key
        self.where = where
        self.text = text
        self.built_in = built_in

    def read(self) -> tuple[set[str], str]:
        """Its words, and what to say of the lines that seem wrong."""
        if full_name := built_in.FULL_LISTS.get(self.built_in):
            # By way of the cache, since the full list is often wanted too.
            full = _remembered([_built_in_list(full_name)], {})[0]
            return set(full.words()).difference(built_in.excluded_words(self.built_in)), ""
        if self.built_in == "ru-nouns":
            return built_in.russian_nouns(), ""
        lines = self.text.split("\n")
        if self.built_in == "en":
            return _read_lines(line for line in lines if line.islower() and line.isalpha())[0], ""
        words, remark = _read_lines(lines)
        return words, f"{remark} {_mixed_scripts(words)}".strip()


def _mixed_scripts(words: set[str]) -> str:
    """Such a word looks right, and can never be played."""
    mixed = {word: match for word in words if (match := _MIXED_SCRIPTS.search(word))}
    if not mixed:
        return ""
    word = min(mixed)
    count = f"{len(mixed)} words mix" if len(mixed) > 1 else "one word mixes"
    return (
        f"{count} Latin and Cyrillic letters: in {quoted(word)},"
        f" {mixed[word][1] or mixed[word][2]} is Latin. Type each word in one alphabet."
    )


def _read_lines(lines: Iterable[str]) -> tuple[set[str], str]:
    words = set()
    left_out, first = 0, ""
    for number, line in enumerate(lines, 1):
        word = line.strip().upper()
        if word and not word.isalpha():
            entry = _ENTRY.fullmatch(word.replace(_STRESS_MARK, ""))
            word = entry[1] if entry else word
        if word.isalpha() and 2 <= len(word) <= LONGEST_SIDE:
            words.add(word)
        elif word:
            left_out += 1
            first = first or f"line {number}, {quoted(line.strip())}"
    if not left_out:
        return words, ""
    return words, (
        f"left out {left_out} line{'s' if left_out > 1 else ''} with no word of 2 to"
        f" {LONGEST_SIDE} letters (the first is {first})."
    )


def load_lexicon(options: Json, base: str, tile_set: TileSet, folder: Path | None) -> Lexicon:
    """The lexicon that the options describe, after aliases, additions and drops."""
    if "lexicon" in options and "words" in options:
        raise OptionError("words", 'give "lexicon" or "words", not both.')
    key = "words" if "words" in options else "lexicon"
    lists = [
        _word_list(key, options.get(key, DEFAULT_LEXICONS[base]), folder),
        _word_list("add_words", options.get("add_words", []), folder),
        _word_list("drop_words", options.get("drop_words", []), folder),
    ]
    lexicon, remarks = _remembered(lists, tile_set.aliases)
    stated_hash = str(options.get("lexicon_hash", lexicon.hash)).lower()
    if stated_hash != lexicon.hash and key not in options:
        # The hash alone may stand for the full list, which used to be the default.
        full = _built_in_list(built_in.FULL_LISTS[lists[0].built_in])
        if (found := _remembered([full, *lists[1:]], tile_set.aliases)[0]).hash == stated_hash:
            lexicon = found
    for word_list, remark in zip(lists, remarks, strict=True):
        if remark:
            _warn(f"{word_list.where}: {remark}")
    if not lexicon.content:
        raise OptionError(key, f"{lists[0].where} leaves no words to play with. Write one a line.")
    if "lexicon_hash" in options:
        _check_hash(options["lexicon_hash"], lexicon, lists[0].where)
    elif not _spells_a_word(tile_set, lexicon):
        message = (
            f"no word of {lists[0].where} can be spelled with the tiles' letters,"
            f" {quoted(tile_set.letters)}. Choose a lexicon in their alphabet."
        )
        if key == "lexicon":
            raise OptionError(key, message)
        _warn(message)
    return lexicon


def _warn(message: str) -> None:
    # Importing it takes longer than refereeing a sheet, and most lists give no warning.
    import logging

    logging.getLogger("turnhall.notices").warning("%s", message)


def _word_list(key: str, given: object, folder: Path | None) -> _WordList:
    if key != "lexicon" and isinstance(given, list):
        for word in given:
            if not isinstance(word, str):
                raise OptionError(key, f'"{key}" holds {quoted(word)}, which is not text.')
        lines = (" ".join(word.split()) for word in given)
        return _WordList(key, f'"{key}"', composed("\n".join(lines)))
    if key == "words" or not isinstance(given, str):
        wanted = {
            "words": 'a list of words. Give a file as "lexicon"',
            "lexicon": f"{', '.join(map(quoted, built_in.NAMES))} or the path of a word list."
            ' Give a list as "words"',
        }.get(key, "a list of words, or the path of one")
        raise OptionError(key, f'"{key}" must be {wanted}.')
    if key == "lexicon" and given in built_in.NAMES:
        return _built_in_list(given)
    hint = suggestion(given[:60], built_in.NAMES) if key == "lexicon" and "/" not in given else ""
    if folder is None:
        raise OptionError(
            key, f'"{key}" is {quoted(given)}, but a file can\'t be read from here.{hint}'
        )
    return _WordList(key, printable(str(folder / given)), _read(key, folder / given, hint))


def _built_in_list(name: str) -> _WordList:
    if full_name := built_in.FULL_LISTS.get(name):
        text = "\n".join([_built_in_list(full_name).text, *built_in.excluded_words(name)])
    elif name == "en":
        text = _read("lexicon", built_in.english_word_list())
    else:
        text = built_in.RU_NOUNS_EDITION
    return _WordList("lexicon", quoted(name), text, name)


def _read(key: str, path: Path, hint: str = "") -> str:
    try:
        return read_text(path, "word_list_mb")
    except InputError as error:
        raise OptionError(key, f"{error}{hint}") from None


def _remembered(lists: list[_WordList], aliases: Mapping[str, str]) -> tuple[Lexicon, list[str]]:
    """Combine the lists, or find in the cache what the same lists gave before."""
    characters = sum(len(word_list.text) for word_list in lists)
    if not lists[0].built_in and characters < _WORTH_CACHING_CHARACTERS:
        return _combined(lists, aliases)
    recipe = hashlib.sha256(f"{_READER_EDITION} {lists[0].built_in} {aliases}".encode())
    for word_list in lists:
        recipe.update(hashlib.sha256(word_list.text.encode(errors="replace")).digest())
    name = f"{recipe.hexdigest()}.recipe"
    # Its lines are a remark for each list, and last, so that a short file is noticed, the hash.
    *remarks, lexicon_hash = read_cached(name).decode(errors="replace").split("\n")
    is_whole = len(remarks) == len(lists) and lexicon_hash.isalnum()
    if is_whole and (found := Lexicon.cached(lexicon_hash)):
        return found, remarks
    lexicon, remarks = _combined(lists, aliases)
    try_to_cache(f"{lexicon.hash}.txt", lexicon.content)
    try_to_cache(name, "\n".join([*remarks, lexicon.hash]).encode())
    return lexicon, remarks


def _combined(lists: list[_WordList], aliases: Mapping[str, str]) -> tuple[Lexicon, list[str]]:
    words: set[str] = set()
    remarks, folds = [], str.maketrans(dict(aliases))
    for word_list in lists:
        listed, remark = word_list.read()
        folded = (word.translate(folds) for word in listed) if folds else listed
        remarks.append(remark)
        if word_list.key == "drop_words":
            words.difference_update(folded)
        else:
            words.update(folded)
    return Lexicon.of(words), remarks


def _check_hash(expected: object, lexicon: Lexicon, where: str) -> None:
    if not isinstance(expected, str) or expected.lower() != lexicon.hash:
        raise OptionError(
            "lexicon_hash",
            f'"lexicon_hash" is {quoted(expected)}, but {where} gives {lexicon.hash}.'
            " Use the word list that the game was played with.",
        )


def _spells_a_word(tile_set: TileSet, lexicon: Lexicon) -> bool:
    return any(line.decode().strip(tile_set.letters) == "\n" for line in BytesIO(lexicon.content))
