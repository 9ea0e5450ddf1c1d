"""The bag, and the draw for seats (W1)."""

from itertools import count, groupby
from typing import Self

from msgspec import Struct

from turnhall.gamekit import Deal, InputError, choose, composed
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN, TileSet


class Bag(Struct, frozen=True, gc=False):
    """Draw number n (from 0) takes the nth tile of `script`, while that lasts.

    After that it takes `tiles[choose(key, "draw", n, len(tiles))]`, or with no key the first tile.
    With `has_two_ends`, all the rest are drawn so into a row, whose ends the seats take from.
    """

    tile_set: TileSet
    tiles: str
    """In alphabet order, unless they are in a row; all `UNKNOWN` where the deal is."""
    key: bytes | None = None
    script: str = ""
    drawn: str = ""
    has_two_ends: bool = False

    @classmethod
    def full(cls, tile_set: TileSet, deal: Deal, has_two_ends: bool = False) -> Self:
        if deal.draws is None and deal.key is None:
            return cls(tile_set, UNKNOWN * len(tile_set.full_bag))
        script = tile_set.read_rack("".join(composed(deal.draws or "").split()))
        return cls(tile_set, tile_set.full_bag, deal.key, script, "", has_two_ends)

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
                tiles = _row(tiles, key, number) if number == scripted else tiles
                at = len(tiles) - 1 if seat % 2 else 0
            else:
                at = choose(key, "draw", number, len(tiles))
            taken += tiles[at]
            tiles = tiles[:at] + tiles[at + 1 :]
        drawn = self.drawn + taken
        if key is not None and self.has_two_ends and len(drawn) > scripted:
            for number, tile in enumerate(returned, first):
                at = choose(key, "return", number, len(tiles) + 1)
                tiles = tiles[:at] + tile + tiles[at:]
        elif returned:
            hidden = UNKNOWN in taken
            tiles = self.tile_set.in_order(tiles + (UNKNOWN * wanted if hidden else returned))
        return Bag(self.tile_set, tiles, key, self.script, drawn, self.has_two_ends), taken

    def _find(self, tiles: str, number: int) -> int:
        tile = self.script[number]
        if tile in tiles:
            return tiles.index(tile)
        problem = "the bag holds none by then."
        if tile not in self.tile_set.copies:
            problem = "this game has no such tile." + look_alike_hint(tile, self.tile_set.letters)
        raise InputError(f'tile {number + 1} of "draws" is {quoted(tile)}, but {problem}')


def _row(tiles: str, key: bytes, first: int) -> str:
    left = list(tiles)
    numbers = range(first, first + len(tiles))
    return "".join([left.pop(choose(key, "draw", number, len(left))) for number in numbers])


def draw_for_seats(tile_set: TileSet, seats: int, key: bytes) -> tuple[int, ...]:
    """For each seat, the player who takes it. Those who tie draw again from the full bag."""
    if len(set(tile_set.full_bag)) == 1:
        # Every draw would be a tie.
        return tuple(range(seats))
    alphabet = BLANK + tile_set.letters
    numbers = count()
    seated: list[int] = []
    groups = [list(range(seats))]
    while groups:
        group = groups.pop(0)
        if len(group) == 1:
            seated += group
            continue
        bag = list(tile_set.full_bag)
        places = {
            player: alphabet.index(bag.pop(choose(key, "order", next(numbers), len(bag))))
            for player in group
        }
        group.sort(key=places.__getitem__)
        groups[:0] = [list(tied) for _, tied in groupby(group, places.__getitem__)]
    return tuple(seated)
