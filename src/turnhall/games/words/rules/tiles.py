"""A set of tiles, written as `А1x10 Б3x3 ?0x3`."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from turnhall.gamekit import OptionError, composed
from turnhall.games.words.rules.alphabet import Alphabet, as_tile, has_dotted_i
from turnhall.games.words.rules.letters import quoted

BLANK = "?"
UNKNOWN = "*"
"""Stands on a rack, or in the bag, for a tile that can't be seen."""

MAX_TILES = 10_000
MAX_TILE_VALUE = 1000

# A Russian keyboard gives the Cyrillic х.
_KIND = re.compile(r"(.)([0-9]{1,9})[xXхХ×]([0-9]{1,9})")


class Tile(NamedTuple):
    """One kind of tile, and how many of it there are."""

    letter: str
    value: int
    copies: int


class TileSet:
    """The kinds of tile in alphabet order. `aliases` maps upper-case letters to those kinds."""

    def __init__(self, kinds: Iterable[Tile], aliases: Mapping[str, str]) -> None:
        self.kinds = tuple(kinds)
        self.aliases = dict(sorted(aliases.items()))
        self.letters = "".join(kind.letter for kind in self.kinds if kind.letter != BLANK)
        self.alphabet = Alphabet([*self.letters, *aliases, *aliases.values()])
        blanks = self.alphabet.blanks
        self.written = frozenset(self.letters) | {blanks[letter] for letter in self.letters}
        """What a new tile can be written as."""
        self.copies = {kind.letter: kind.copies for kind in self.kinds}
        self.full_bag = "".join(kind.letter * kind.copies for kind in self.kinds)
        self.values = {kind.letter: kind.value for kind in self.kinds}
        """By what a rack or the board shows: a blank is worth 0."""
        self.values |= {blanks[letter]: 0 for letter in self.letters} | {UNKNOWN: 0}
        self.mean_value = self.worth(self.full_bag) / max(1, len(self.full_bag))
        order = dict.fromkeys([*self.copies, BLANK, UNKNOWN])
        self._place_of = {tile: place for place, tile in enumerate(order)}.__getitem__
        self._folds = {ord(old): new for old, new in aliases.items()}
        self._folds |= {ord(blanks[old]): blanks[new] for old, new in aliases.items()}

    def __str__(self) -> str:
        return " ".join(f"{letter}{value}x{copies}" for letter, value, copies in self.kinds)

    def fold(self, text: str) -> str:
        """Apply the aliases, keeping a blank a blank."""
        return text.translate(self._folds) if self._folds else text

    def read_rack(self, text: str) -> str:
        """Composed text of any case as tiles off the board, after aliases."""
        return self.fold(self.alphabet.upper(text))

    def in_order(self, tiles: Iterable[str]) -> str:
        """Racks and the bag are always kept in alphabet order."""
        return "".join(sorted(tiles, key=self._place_of))

    def worth(self, tiles: str) -> int:
        """The face value of a rack or a word."""
        return sum(map(self.values.__getitem__, tiles))


def parse_tiles(text: str, aliases: Mapping[str, str]) -> TileSet:
    """Read the `tiles` option. An aliased letter's tiles become tiles of its target."""
    kinds: dict[str, Tile] = {}
    text = composed(text)
    for entry in text.replace(",", " ").split():
        kind = _parse_kind(entry, has_dotted_i(text))
        if kind.letter in kinds:
            raise OptionError("tiles", f'"tiles" lists {kind.letter} twice. Keep one of them.')
        kinds[kind.letter] = kind
    if (total := sum(kind.copies for kind in kinds.values())) > MAX_TILES:
        raise OptionError("tiles", f'"tiles" makes {total} tiles; the limit is {MAX_TILES}.')
    if not kinds.keys() - {BLANK}:
        raise OptionError("tiles", '"tiles" has no letters. Write them like "A1x9 B3x2 ?0x2".')

    folded: dict[str, Tile] = {}
    for letter, kind in kinds.items():
        target = aliases.get(letter, letter)
        if target == letter or target not in kinds:
            folded.setdefault(target, Tile(target, kind.value, 0))
    for letter, kind in kinds.items():
        merged = folded[aliases.get(letter, letter)]
        folded[merged.letter] = merged._replace(copies=merged.copies + kind.copies)
    return TileSet((kind for kind in folded.values() if kind != (BLANK, 0, 0)), aliases)


def _parse_kind(entry: str, is_dotted: bool) -> Tile:
    match = _KIND.fullmatch(entry)
    if not match:
        raise OptionError(
            "tiles",
            f'{quoted(entry)} in "tiles" is not a letter, a value, x and a count, such as A1x9.',
        )
    letter = BLANK if match[1] == BLANK else as_tile(match[1], is_dotted)
    kind = Tile(letter, int(match[2]), int(match[3]))
    if kind.letter == BLANK and kind.value:
        raise OptionError("tiles", f"a blank is worth 0 (W7): write ?0x{kind.copies}.")
    if not kind.letter:
        raise OptionError(
            "tiles", f'{quoted(match[1])} in "tiles" is not a letter, an apostrophe or a blank.'
        )
    if kind.value > MAX_TILE_VALUE:
        raise OptionError(
            "tiles", f"{kind.letter} is worth {kind.value}; the limit is {MAX_TILE_VALUE}."
        )
    return kind
