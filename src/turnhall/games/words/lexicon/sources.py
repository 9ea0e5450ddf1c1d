"""From the options that name word lists to one lexicon."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import product
from pathlib import Path

from turnhall.gamekit import (
    InputError,
    Json,
    OptionError,
    warn,
)
from turnhall.games.words.lexicon import built_in, former
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.lexicon.reader import REMARK_BREAK, Reader, with_aliases, words_kept
from turnhall.games.words.lexicon.spelling import (
    lacking_letters,
)
from turnhall.games.words.lexicon.word_lists import word_list_of
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.options import DEFAULT_LEXICONS, DEFAULTS, Rules
from turnhall.games.words.rules.tiles import TileSet

# Tiles that lack more of a built-in list's letters do so on purpose, and get no notice.
_MAX_OVERLOOKED_LETTERS = 3


def load_lexicon(options: Json, base: str, rules: Rules, folder: Path | None) -> Lexicon:
    """The lexicon that the options describe, after aliases, additions and drops."""
    if "lexicon" in options and "words" in options:
        raise OptionError("words", 'give "lexicon" or "words", not both.')
    if not isinstance(keep_names := options.get("keep_names"), bool | None):
        raise OptionError("keep_names", '"keep_names" must be true or false.')
    key = "words" if "words" in options else "lexicon"
    given = {key: options.get(key, DEFAULT_LEXICONS[base])}
    given |= {each: options.get(each, []) for each in ("add_words", "drop_words")}
    reader = Reader(rules, keep_names)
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
    given: Json, stated_hash: object, base: str, reader: Reader, folder: Path | None
) -> Lexicon:
    tiles = reader.rules.tiles
    lists = [word_list_of(key, value, folder, tiles) for key, value in given.items()]
    key, where = lists[0].key, lists[0].where
    lexicon, remarks = reader.cached(lists, tiles.aliases)
    if stated_hash is not None:
        # The game has been played, so it is too late for advice.
        _check_hash(stated_hash, lexicon, where)
        return lexicon
    is_spellable = _spells_a_word(tiles, lexicon)
    if lists[0].built_in and is_spellable:
        remarks[0] = REMARK_BREAK.join(_built_in_remarks(lexicon, lists[0].built_in, tiles))
    for word_list, remark in zip(lists, remarks, strict=True):
        for text in filter(None, remark.split(REMARK_BREAK)):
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
    given: Json, is_named: bool, reader: Reader, folder: Path | None
) -> Iterator[Lexicon]:
    """What else a saved game may mean by these options. Only its hash tells."""
    tiles, choices = reader.rules.tiles, [given]
    if not is_named:
        # The hash alone may stand for the full list, which used to be the default.
        choices.insert(0, given | {"lexicon": built_in.FULL_LISTS[given["lexicon"]]})
    # A saved game doesn't say whether "keep_names" was set.
    with suppress(InputError):
        lists = [word_list_of(key, value, folder, tiles) for key, value in given.items()]
        unusual = bool(lists[0].affixes_where)
        yield Reader(reader.rules, keep_names=unusual).cached(lists, tiles.aliases)[0]
    for choice, code_page in product(choices, former.CODE_PAGES):
        lists = [
            word_list_of(key, value, folder, tiles, code_page) for key, value in choice.items()
        ]
        read = (
            reader.cached([each], {})[0].words()
            if each.built_in
            else former.former_words(each.text)
            for each in lists
        )
        yield Lexicon.of(
            words_kept(lists, (with_aliases(set(words), tiles.aliases) for words in read))
        )


def _check_hash(expected: object, lexicon: Lexicon, where: str) -> None:
    if not isinstance(expected, str) or expected.lower() != lexicon.hash:
        raise OptionError(
            "lexicon_hash",
            f'"lexicon_hash" is {quoted(expected)}, but {where} gives {lexicon.hash}.'
            " Use the word list that the game was played with.",
        )


def _spells_a_word(tile_set: TileSet, lexicon: Lexicon) -> bool:
    return any(line.decode().strip(tile_set.letters) == "\n" for line in BytesIO(lexicon.content))
