"""Who meets whom in a round-robin, worked out from an index with no list."""

from bisect import bisect_right
from functools import partial
from math import comb, gcd

_GOLDEN_SECTION = 0.618


def berger_pairing(size: int, index: int) -> tuple[int, tuple[int, int]]:
    """The round, from 1, and the two places of the `index`th pairing of the Berger table.

    In an odd field the highest place is the bye, and its pairings are skipped.
    """
    round_index, board = divmod(index, size // 2)
    board += size % 2
    circle = size - 1 + size % 2
    pivot = round_index * (circle + 1) // 2 % circle
    if board:
        return round_index + 1, ((pivot + board) % circle, (pivot - board) % circle)
    return round_index + 1, (circle, pivot) if round_index % 2 else (pivot, circle)


def larger_table(size: int, seats: int, index: int) -> tuple[int, ...]:
    """The places at the `index`th of all possible tables.

    Striding through them spreads each bot's games over the whole tournament.
    """
    total = comb(size, seats)
    stride = max(1, int(total * _GOLDEN_SECTION))
    while gcd(stride, total) != 1:
        stride += 1
    rank = index * stride % total
    places = []
    for left in range(seats, 0, -1):
        size = bisect_right(range(size), rank, key=partial(_tables_of, left)) - 1
        rank -= comb(size, left)
        places.append(size)
    return tuple(reversed(places))


def _tables_of(seats: int, size: int) -> int:
    return comb(size, seats)
