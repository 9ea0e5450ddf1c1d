"""The draw for seats (W1)."""

from itertools import count, groupby

from turnhall.gamekit import choose
from turnhall.games.words.rules.tiles import BLANK, TileSet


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
