"""Which of a list's words the tiles can't spell, why, and what would cure it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from turnhall.games.words.lexicon.lines import examples
from turnhall.games.words.rules.letters import quoted
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.tiles import BLANK, TileSet

_MIXED_SCRIPTS = re.compile("([A-ZË])[А-ЯЁ]|[А-ЯЁ]([A-ZË])")
# Letters that Unicode doesn't take apart.
_STROKED = dict(zip("ØŁĐҐЪ", "OLDГЬ", strict=True))
_MAX_NAMED_LETTERS = 20
_SAMPLED_CHARACTERS = 100_000


def tile_fit(tiles: TileSet) -> Callable[[str], float]:
    """For guessing a list's encoding: the share of its characters beyond ASCII that are tiles."""
    known = {*tiles.letters, *tiles.aliases}

    def fit(text: str) -> float:
        sample = text[:: 1 + len(text) // _SAMPLED_CHARACTERS]
        counts = Counter(character for character in sample if not character.isascii())
        on_tiles = sum(n for each, n in counts.items() if tiles.alphabet.upper(each) in known)
        # Two code pages may differ in one letter of a language, so a small lack counts for much.
        return (on_tiles / max(1, counts.total())) ** 3

    return fit


def unplayable(words: Iterable[str], rules: Rules) -> list[str]:
    """A remark for each reason. The words stay in the lexicon, so its hash is the list's own."""
    tiles, side = rules.tiles, longest_word(rules)
    blanks = tiles.copies.get(BLANK, 0)
    # Few words repeat enough letters to be worth counting them.
    spare_repeats = blanks if all(tiles.copies.values()) else -1
    foreign, too_long, too_many = [], [], []
    for word in words:
        if word.strip(tiles.letters):
            foreign.append(word)
        elif len(word) > side:
            too_long.append(word)
        elif len(word) - len(set(word)) > spare_repeats and _blanks_needed(word, tiles) > blanks:
            too_many.append(word)
    remarks = lacking_letters(foreign, tiles)
    if too_long:
        remarks.append(too_long_remark(too_long, side))
    if too_many:
        remarks.append(
            f"words that take more of a letter than the tiles and blanks give: {len(too_many):,},"
            f' such as {examples(too_many)}. They need more "tiles".'
        )
    return remarks


def longest_word(rules: Rules) -> int:
    return max(rules.layout.rows, rules.layout.columns)


def too_long_remark(words: Collection[str], side: int) -> str:
    return (
        f"words longer than the board's {side} squares: {len(words):,}, such as"
        f' {examples(words)}. They need a larger "board".'
    )


def _blanks_needed(word: str, tiles: TileSet) -> int:
    copies = tiles.copies
    return sum([short for each in set(word) if (short := word.count(each) - copies[each]) > 0])


def lacking_letters(words: Collection[str], tiles: TileSet) -> list[str]:
    """Remarks on words that each have a letter which is on no tile."""
    mixed = {word: match for word in words if (match := _MIXED_SCRIPTS.search(word))}
    remarks = []
    if mixed:
        word = min(mixed)
        count = f"{len(mixed)} words mix" if len(mixed) > 1 else "one word mixes"
        remarks.append(
            f"{count} Latin and Cyrillic letters: in {quoted(word)},"
            f" {mixed[word][1] or mixed[word][2]} is Latin. Type each word in one alphabet."
        )
    if not (others := [word for word in words if word not in mixed]):
        return remarks
    counts = Counter("".join(others).translate(dict.fromkeys(map(ord, tiles.letters))))
    letters = sorted(counts, key=lambda letter: (-counts[letter], letter))[:_MAX_NAMED_LETTERS]
    remarks.append(
        f"words with a letter that the tiles lack ({' '.join(letters)}): {len(others):,}, such as"
        f" {examples(others)}."
    )
    plain = {letter: base for letter in letters if (base := _base(letter)) in tiles.letters}
    if plain:
        pairs = ", ".join(f'"{old}" = "{new}"' for old, new in (tiles.aliases | plain).items())
        aliases = f"aliases = {{{pairs}}}"
        remarks[-1] += f' To play them, add those letters to "tiles", or set {aliases}.'
    else:
        remarks[-1] += ' To play them, add those letters to "tiles".'
    return remarks


def _base(letter: str) -> str:
    return _STROKED.get(letter) or unicodedata.normalize("NFD", letter)[0]
