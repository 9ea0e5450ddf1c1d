"""From the options that name word lists to one lexicon."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import NamedTuple

from turnhall.gamekit import (
    InputError,
    Json,
    OptionError,
    composed,
    decode_text,
    open_limited,
    printable,
    read_text,
    suggestion,
    warn,
)
from turnhall.games.words.lexicon import built_in, former, hunspell
from turnhall.games.words.lexicon.cache import read_cached, try_to_cache
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.lexicon.lines import read_lines
from turnhall.games.words.lexicon.spelling import (
    lacking_letters,
    longest_word,
    tile_fit,
    unplayable,
)
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.options import DEFAULT_LEXICONS, DEFAULTS, Rules
from turnhall.games.words.rules.tiles import TileSet

# Names what the cache remembers of a list: change it with the way that lines are read.
_READER_EDITION = "3"
# Shorter text is read faster than it is looked up.
_WORTH_CACHING_CHARACTERS = 50_000
# No remark holds it, since what they quote is made printable.
_REMARK_BREAK = "\x1e"
# Tiles that lack more of a built-in list's letters are a toy, whose maker needs no telling.
_MAX_OVERLOOKED_LETTERS = 3


class _WordList(NamedTuple):
    """The text that one option gives. For a built-in list, what it is made from."""

    key: str
    where: str
    text: str
    built_in: str = ""
    affixes: str = ""
    affixes_where: str = ""
    """The `.aff` file, if the text is a Hunspell dictionary's stems."""


class _Reader(NamedTuple):
    rules: Rules
    keep_names: bool | None
    """None leaves it to the kind of list, and gets a notice."""

    def read(self, word_list: _WordList) -> tuple[set[str], list[str]]:
        """Its words before aliases, and what to say of those that it doesn't give."""
        name, text, tiles = word_list.built_in, word_list.text, self.rules.tiles
        if full_name := built_in.FULL_LISTS.get(name):
            # By way of the cache, since the full list is often wanted too.
            full = self.remembered([_built_in_list(full_name)], {})[0]
            return set(full.words()).difference(built_in.excluded_words(name)), []
        if name == "ru-nouns":
            return built_in.russian_nouns(), []
        if name == "en":
            # Records name this list by its hash, so it is read as it always was.
            lines = (line for line in text.split("\n") if line.islower() and line.isalpha())
            return former.former_words("\n".join(lines)), []
        # A word that is added or dropped by name is meant, whatever its case.
        keep_names = self.keep_names if word_list.key in ("lexicon", "words") else True
        if not word_list.affixes_where:
            return read_lines(text.split("\n"), tiles, keep_names)
        try:
            where, longest = word_list.affixes_where, longest_word(self.rules)
            return hunspell.expand(text, word_list.affixes, where, tiles, longest, self.keep_names)
        except InputError as error:
            raise OptionError(word_list.key, str(error)) from None

    def combined(
        self, lists: list[_WordList], aliases: Mapping[str, str]
    ) -> tuple[Lexicon, list[str]]:
        """With a remark, or "", for each list."""
        read = [self.read(word_list) for word_list in lists]
        folded = [_folded(words, aliases) for words, _ in read]
        kept, remarks = _kept(lists, folded), []
        for word_list, words, (_, said) in zip(lists, folded, read, strict=True):
            if not word_list.built_in:
                said += unplayable(words & kept, self.rules)
            remarks.append(_REMARK_BREAK.join(said))
        return Lexicon.of(kept), remarks

    def remembered(
        self, lists: list[_WordList], aliases: Mapping[str, str]
    ) -> tuple[Lexicon, list[str]]:
        """Combine the lists, or find in the cache what the same lists gave before."""
        characters = sum(len(word_list.text) + len(word_list.affixes) for word_list in lists)
        if not lists[0].built_in and characters < _WORTH_CACHING_CHARACTERS:
            return self.combined(lists, aliases)
        recipe = hashlib.sha256(f"{_READER_EDITION} {lists[0].built_in} {aliases}".encode())
        if any(word_list.text and not word_list.built_in for word_list in lists):
            tiles, board = self.rules.tiles, self.rules.layout
            recipe.update(f"{tiles} {board.rows} {board.columns} {self.keep_names}".encode())
        for text in (text for each in lists for text in (each.text, each.affixes)):
            recipe.update(hashlib.sha256(text.encode(errors="surrogatepass")).digest())
        name = f"{recipe.hexdigest()}.recipe"
        # Its lines are a remark for each list, and last, so that a short file is noticed, the hash.
        *remarks, lexicon_hash = read_cached(name).decode(errors="replace").split("\n")
        is_whole = len(remarks) == len(lists) and lexicon_hash.isalnum()
        if is_whole and (found := Lexicon.cached(lexicon_hash)):
            return found, remarks
        lexicon, remarks = self.combined(lists, aliases)
        try_to_cache(f"{lexicon.hash}.txt", lexicon.content)
        try_to_cache(name, "\n".join([*remarks, lexicon.hash]).encode())
        return lexicon, remarks


def _folded(words: set[str], aliases: Mapping[str, str]) -> set[str]:
    folds = str.maketrans(dict(aliases))
    return {word.translate(folds) for word in words} if folds else words


def _kept(lists: list[_WordList], words_of_each: Iterable[set[str]]) -> set[str]:
    kept: set[str] = set()
    for word_list, words in zip(lists, words_of_each, strict=True):
        kept = kept - words if word_list.key == "drop_words" else kept | words
    return kept


def load_lexicon(options: Json, base: str, rules: Rules, folder: Path | None) -> Lexicon:
    """The lexicon that the options describe, after aliases, additions and drops."""
    if "lexicon" in options and "words" in options:
        raise OptionError("words", 'give "lexicon" or "words", not both.')
    if not isinstance(keep_names := options.get("keep_names"), bool | None):
        raise OptionError("keep_names", '"keep_names" must be true or false.')
    key = "words" if "words" in options else "lexicon"
    given = {key: options.get(key, DEFAULT_LEXICONS[base])}
    given |= {each: options.get(each, []) for each in ("add_words", "drop_words")}
    reader = _Reader(rules, keep_names)
    try:
        return _lexicon(given, options.get("lexicon_hash"), base, reader, folder)
    except OptionError:
        if "lexicon_hash" in options:
            with suppress(InputError):
                for lexicon in _other_readings(given, key in options, reader, folder):
                    if lexicon.hash == str(options["lexicon_hash"]).lower():
                        return lexicon
        raise


def _lexicon(
    given: Json, stated_hash: object, base: str, reader: _Reader, folder: Path | None
) -> Lexicon:
    tiles = reader.rules.tiles
    lists = [_word_list(key, value, folder, tiles) for key, value in given.items()]
    key, where = lists[0].key, lists[0].where
    lexicon, remarks = reader.remembered(lists, tiles.aliases)
    if stated_hash is not None:
        # The game has been played, so it is too late for advice.
        _check_hash(stated_hash, lexicon, where)
        return lexicon
    is_spellable = _spells_a_word(tiles, lexicon)
    if lists[0].built_in and is_spellable:
        remarks[0] = _REMARK_BREAK.join(_built_in_remarks(lexicon, lists[0].built_in, tiles))
    for word_list, remark in zip(lists, remarks, strict=True):
        for text in filter(None, remark.split(_REMARK_BREAK)):
            warn(f"{word_list.where}: {text}")
    if not lexicon.content:
        raise OptionError(key, f"{where} leaves no words to play with. Write one a line.")
    if not is_spellable:
        message = (
            f"no word of {where} can be spelled with the tiles' letters,"
            f" {quoted(tiles.letters)}. Choose a lexicon in their alphabet."
        )
        if key == "lexicon":
            raise OptionError(key, message)
        warn(message)
    return lexicon


def _built_in_remarks(lexicon: Lexicon, name: str, tiles: TileSet) -> list[str]:
    """Tiles with no Ё, say, can't spell the words that the list writes with it."""
    usual = DEFAULTS["classic" if name.startswith("en") else "krestoslovitsa"]["tiles"]
    lacking = {kind[0] for kind in usual.split()} - {"?", *tiles.letters, *tiles.aliases}
    if not 0 < len(lacking) <= _MAX_OVERLOOKED_LETTERS:
        return []
    return lacking_letters(
        [word for word in lexicon.words() if not lacking.isdisjoint(word)], tiles
    )


def _other_readings(
    given: Json, is_named: bool, reader: _Reader, folder: Path | None
) -> Iterator[Lexicon]:
    """What else a saved game may mean by these options. Only its hash tells."""
    tiles, choices = reader.rules.tiles, [given]
    if not is_named:
        # The hash alone may stand for the full list, which used to be the default.
        choices.insert(0, given | {"lexicon": built_in.FULL_LISTS[given["lexicon"]]})
    # A saved game doesn't say whether "keep_names" was set.
    with suppress(InputError):
        lists = [_word_list(key, value, folder, tiles) for key, value in given.items()]
        unusual = bool(lists[0].affixes_where)
        yield _Reader(reader.rules, keep_names=unusual).remembered(lists, tiles.aliases)[0]
    for choice, code_page in product(choices, former.CODE_PAGES):
        lists = [_word_list(key, value, folder, tiles, code_page) for key, value in choice.items()]
        read = (
            reader.remembered([each], {})[0].words()
            if each.built_in
            else former.former_words(each.text)
            for each in lists
        )
        yield Lexicon.of(_kept(lists, (_folded(set(words), tiles.aliases) for words in read)))


def _word_list(
    key: str, given: object, folder: Path | None, tiles: TileSet, former_code_page: str = ""
) -> _WordList:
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
    try:
        return _list_in_file(key, folder / given, tiles, former_code_page)
    except InputError as error:
        raise OptionError(key, f"{error}{hint}") from None


def _list_in_file(key: str, path: Path, tiles: TileSet, former_code_page: str) -> _WordList:
    with open_limited(path, "word_list_mb") as file:
        data = file.read()
    where = printable(str(path))
    if former_code_page:
        return _WordList(key, where, former.former_text(data, former_code_page))
    if rules_path := hunspell.affix_file(path, data):
        stems, affixes = hunspell.decode_pair(path, data, rules_path, tiles)
        return _WordList(key, where, stems, affixes=affixes, affixes_where=str(rules_path))
    return _WordList(key, where, decode_text(data, str(path), tile_fit(tiles)))


def _built_in_list(name: str) -> _WordList:
    if full_name := built_in.FULL_LISTS.get(name):
        text = "\n".join([_built_in_list(full_name).text, *built_in.excluded_words(name)])
    elif name == "en":
        text = _system_list()
    else:
        text = built_in.RU_NOUNS_EDITION
    return _WordList("lexicon", quoted(name), text, name)


def _system_list() -> str:
    path = built_in.english_word_list()
    try:
        return read_text(path, "word_list_mb")
    except InputError as error:
        raise OptionError("lexicon", str(error)) from None


def _check_hash(expected: object, lexicon: Lexicon, where: str) -> None:
    if not isinstance(expected, str) or expected.lower() != lexicon.hash:
        raise OptionError(
            "lexicon_hash",
            f'"lexicon_hash" is {quoted(expected)}, but {where} gives {lexicon.hash}.'
            " Use the word list that the game was played with.",
        )


def _spells_a_word(tile_set: TileSet, lexicon: Lexicon) -> bool:
    return any(line.decode().strip(tile_set.letters) == "\n" for line in BytesIO(lexicon.content))
