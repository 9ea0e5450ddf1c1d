"""The bag (W1, W5, W6)."""

from hashlib import sha256
from typing import Any

from turnhall.gamekit import Deal, InputError, choose, composed
from turnhall.games.words.compiled import use_compiled
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.tiles import UNKNOWN, TileSet

# Looking these up takes as long as the hash itself.
_DIGITS = [b"%d" % number for number in range(256)]
_from_bytes = int.from_bytes


class Bag:
    """It never changes: a draw returns the next one.

    Draw number n (from 0) takes the nth tile of `script`, while that lasts.
    After that it takes `tiles[choose(key, "draw", n, len(tiles))]`, or with no key the first tile.
    With `has_two_ends`, all the rest are drawn so into a row, whose ends the seats take from.
    """

    def __init__(
        self,
        tile_set: TileSet,
        tiles: str,
        key: bytes | None = None,
        script: str = "",
        has_two_ends: bool = False,
        drawn: str = "",
    ) -> None:
        self.tile_set = tile_set
        self.tiles = tiles
        """In alphabet order, unless they are in a row; all `UNKNOWN` where the deal is."""
        self.key = key
        self.script = script
        self.has_two_ends = has_two_ends
        self.drawn = drawn
        self._hashed_key: Any = None if key is None else sha256(key + b"draw:")

    def __reduce__(self) -> tuple[Any, ...]:
        """A hash that is under way can't be pickled, or deeply copied."""
        fields = self.tile_set, self.tiles, self.key, self.script, self.has_two_ends, self.drawn
        return Bag, fields

    def draw(self, seat: int, wanted: int, returned: str = "") -> tuple["Bag", str]:
        """Take up to `wanted` tiles, and only then put `returned` back (W5, W6)."""
        tiles, taken, key, scripted = self.tiles, "", self.key, len(self.script)
        first = len(self.drawn)
        for number in range(first, first + min(wanted, len(tiles))):
            if number < scripted:
                at = self._find(tiles, number)
            elif key is None:
                at = 0
            elif self.has_two_ends:
                tiles = self._row(tiles, number) if number == scripted else tiles
                at = len(tiles) - 1 if seat % 2 else 0
            else:
                at = self._choose(number, len(tiles))
            taken += tiles[at : at + 1]
            tiles = tiles[:at] + tiles[at + 1 :]
        drawn = self.drawn + taken
        if key is not None and self.has_two_ends and len(drawn) > scripted:
            for number, tile in enumerate(returned, first):
                at = choose(key, "return", number, len(tiles) + 1)
                tiles = tiles[:at] + tile + tiles[at:]
        elif returned:
            hidden = UNKNOWN in taken
            tiles = self.tile_set.in_order(tiles + (UNKNOWN * wanted if hidden else returned))
        after = Bag.__new__(Bag)
        after.tile_set, after.tiles, after.drawn = self.tile_set, tiles, drawn
        after.key, after._hashed_key = key, self._hashed_key
        after.script, after.has_two_ends = self.script, self.has_two_ends
        return after, taken

    def _choose(self, number: int, count: int) -> int:
        """`choose(key, "draw", number, count)`, in half the time for not starting a new hash."""
        hashed = self._hashed_key.copy()
        hashed.update(_DIGITS[number] if number < len(_DIGITS) else b"%d" % number)
        return _from_bytes(hashed.digest()) % count

    def _row(self, tiles: str, first: int) -> str:
        left = list(tiles)
        numbers = range(first, first + len(tiles))
        return "".join([left.pop(self._choose(number, len(left))) for number in numbers])

    def _find(self, tiles: str, number: int) -> int:
        tile = self.script[number]
        if tile in tiles:
            return tiles.index(tile)
        problem = "the bag holds none by then."
        if tile not in self.tile_set.copies:
            problem = "this game has no such tile." + look_alike_hint(tile, self.tile_set.letters)
        raise InputError(f'tile {number + 1} of "draws" is {quoted(tile)}, but {problem}')


def full_bag(tile_set: TileSet, deal: Deal, has_two_ends: bool) -> Bag:
    if deal.draws is None and deal.key is None:
        return Bag(tile_set, UNKNOWN * len(tile_set.full_bag))
    script = tile_set.read_rack("".join(composed(deal.draws or "").split()))
    return Bag(tile_set, tile_set.full_bag, deal.key, script, has_two_ends)


use_compiled(globals())
