"""Reads word lists and combines them into a lexicon, caching what is slow to read."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from turnhall.gamekit import (
    InputError,
    OptionError,
)
from turnhall.games.words.lexicon import built_in, former, hunspell
from turnhall.games.words.lexicon.cache import read_cached, try_to_cache
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.lexicon.lines import read_lines
from turnhall.games.words.lexicon.spelling import (
    longest_word,
    unplayable,
)
from turnhall.games.words.lexicon.word_lists import WordList, built_in_list
from turnhall.games.words.rules.options import Rules

# Part of the cache's key: change it whenever lines are read differently.
_READER_EDITION = "3"
# Shorter text is read faster than it is looked up.
_WORTH_CACHING_CHARACTERS = 50_000
# Joins a list's remarks. None can hold it, since what they quote is made printable.
REMARK_BREAK = "\x1e"


class Reader(NamedTuple):
    rules: Rules
    keep_names: bool | None
    """None leaves it to the kind of list, and gets a notice."""

    def read(self, word_list: WordList) -> tuple[set[str], list[str]]:
        """Its words before aliases, and what to say of those that it doesn't give."""
        name, text, tiles = word_list.built_in, word_list.text, self.rules.tiles
        if full_name := built_in.FULL_LISTS.get(name):
            # By way of the cache, since the full list is often wanted too.
            full = self.cached([built_in_list(full_name)], {})[0]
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
        self, lists: list[WordList], aliases: Mapping[str, str]
    ) -> tuple[Lexicon, list[str]]:
        """With a remark, or "", for each list."""
        read = [self.read(word_list) for word_list in lists]
        folded = [with_aliases(words, aliases) for words, _ in read]
        kept, remarks = words_kept(lists, folded), []
        for word_list, words, (_, said) in zip(lists, folded, read, strict=True):
            if not word_list.built_in:
                said += unplayable(words & kept, self.rules)
            remarks.append(REMARK_BREAK.join(said))
        return Lexicon.of(kept), remarks

    def cached(
        self, lists: list[WordList], aliases: Mapping[str, str]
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


def with_aliases(words: set[str], aliases: Mapping[str, str]) -> set[str]:
    folds = str.maketrans(dict(aliases))
    return {word.translate(folds) for word in words} if folds else words


def words_kept(lists: list[WordList], words_of_each: Iterable[set[str]]) -> set[str]:
    kept: set[str] = set()
    for word_list, words in zip(lists, words_of_each, strict=True):
        kept = kept - words if word_list.key == "drop_words" else kept | words
    return kept
