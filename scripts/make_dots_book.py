"""Solves the first positions of 5x5 Dots, and writes the solver's book after each depth.

python scripts/make_dots_book.py DEPTH [TABLE_MB]
"""

import sys
import time
from itertools import combinations

import msgspec

from turnhall.games.dots.board import board_of
from turnhall.games.dots.solver import Solver, book


def main(last_depth, table_mb=4096):
    board = board_of(book.SIDE, book.SIDE)
    symmetries = book.Symmetries(board)
    solver = Solver(board, table_mb, use_book=False)
    bits = [line.bit for line in board.lines]
    positions = {}
    for depth in range(last_depth + 1):
        distinct = sorted({symmetries.least(sum(drawn)) for drawn in combinations(bits, depth)})
        for drawn in distinct:
            if value := solver.value(board.all_lines ^ drawn):
                positions.setdefault(value, []).append(drawn)
        contents = book.Contents(depth, dict(sorted(positions.items())))
        book.PATH.write_bytes(msgspec.json.encode(contents) + b"\n")
        print(
            f"depth {depth}: {len(distinct):,} positions; "
            f"{solver.nodes:,} nodes and {time.process_time():,.0f} s so far",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
