"""The bag, and the draw for seats (W1)."""

from itertools import count, groupby
from typing import Self

from msgspec import Struct

from turnhall.gamekit import Deal, InputError, choose, composed
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN, TileSet


class Bag(Struct, frozen=True, gc=False):
    """With a key, draw number n (from 0) takes `tiles[choose(key, "draw", n, len(tiles))]`.

    Without one, it takes the nth tile of `script`, and after those the first tile in the bag.
    """

    tile_set: TileSet
    tiles: str
    """In alphabet order; all `UNKNOWN` where the deal is."""
    key: bytes | None = None
    script: str = ""
    drawn: str = ""

    @classmethod
    def full(cls, tile_set: TileSet, deal: Deal) -> Self:
        if deal.draws is not None:
            script = tile_set.fold("".join(composed(deal.draws).upper().split()))
            return cls(tile_set, tile_set.full_bag, script=script)
        if deal.key is not None:
            return cls(tile_set, tile_set.full_bag, deal.key)
        return cls(tile_set, UNKNOWN * len(tile_set.full_bag))

    def draw(self, wanted: int, returned: str = "") -> tuple["Bag", str]:
        """Take up to `wanted` tiles, and only then put `returned` back (W5, W6)."""
        tiles, taken = self.tiles, ""
        first = len(self.drawn)
        for number in range(first, first + min(wanted, len(tiles))):
            at = 0
            if self.key is not None:
                at = choose(self.key, "draw", number, len(tiles))
            elif number < len(self.script):
                at = self._find(tiles, number)
            taken += tiles[at]
            tiles = tiles[:at] + tiles[at + 1 :]
        if returned:
            hidden = UNKNOWN in taken
            tiles = self.tile_set.in_order(tiles + (UNKNOWN * wanted if hidden else returned))
        return Bag(self.tile_set, tiles, self.key, self.script, self.drawn + taken), taken

    def _find(self, tiles: str, number: int) -> int:
        tile = self.script[number]
        if tile in tiles:
            return tiles.index(tile)
        problem = "the bag holds none by then."
        if tile not in self.tile_set.copies:
            problem = "this game has no such tile." + look_alike_hint(tile, self.tile_set.letters)
        raise InputError(f'tile {number + 1} of "draws" is {quoted(tile)}, but {problem}')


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
