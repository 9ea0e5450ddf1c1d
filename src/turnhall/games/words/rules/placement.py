"""Laying tiles on a board (W2 to W4), apart from racks and turns.

To score a placement from a record: `new_tiles`, then `lay`, then `scoring.score`.
"""

from msgspec import Struct

from turnhall.gamekit import Refusal
from turnhall.games.words.rules.layout import EMPTY, Layout
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.notation import Placement
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.tiles import BLANK, TileSet

Tiles = dict[int, str]
"""Letters by square, in board order; lower case is a blank."""


class Laid(Struct, frozen=True, gc=False):
    """A placement on the board, not yet looked up or scored."""

    board: str
    tiles: Tiles
    runs: list[slice]
    """Where the words that it forms lie on `board`, in W4's order."""
    move: str
    """In canonical notation, without redemptions: the first word, spelled in full."""


def new_tiles(rules: Rules, board: str, placement: Placement) -> Tiles:
    """The tiles that a placement adds, after W2's checks up to `NO_TILES`."""
    layout = rules.layout
    word = rules.tiles.fold(placement.word)
    _check_letters(rules.tiles, word)
    row, column, down = placement.row, placement.column, placement.down
    last_row, last_column = (row + len(word) - 1, column) if down else (row, column + len(word) - 1)
    if row < 0 or last_row >= layout.rows or last_column >= layout.columns:
        raise Refusal(
            "OFF_BOARD",
            "W2",
            f"{quoted(word)} doesn't fit there: the board runs from A1 to {layout.names[-1]}.",
        )
    step = layout.columns if down else 1
    square = row * layout.columns + column
    tiles = {}
    for letter in word:
        there = board[square]
        if there == EMPTY:
            tiles[square] = letter
        elif letter != EMPTY and letter.upper() != there.upper():
            raise Refusal(
                "SQUARE_TAKEN",
                "W2",
                f"{layout.names[square]} already holds {there.upper()}, not {letter.upper()}.",
            )
        square += step
    if EMPTY in tiles.values():
        gap = next(square for square, letter in tiles.items() if letter == EMPTY)
        raise Refusal(
            "GAP", "W2", f'"." stands for a tile on the board, but {layout.names[gap]} is empty.'
        )
    if not tiles:
        raise Refusal("NO_TILES", "W2", f"{word} is already there. Add at least one tile.")
    return tiles


def _check_letters(tile_set: TileSet, word: str) -> None:
    for letter in word:
        if letter in tile_set.written or letter == EMPTY:
            continue
        advice = look_alike_hint(letter, tile_set.letters)
        if letter == BLANK:
            advice = " Write a blank as the letter that it stands for, in lower case."
        raise Refusal(
            "UNKNOWN_LETTER",
            "W2",
            f"{quoted(letter)} in {quoted(word)} is not a letter of this game.{advice}",
        )


def rack_tiles(tiles: Tiles) -> str:
    """What these take from a rack."""
    return "".join([BLANK if letter.islower() else letter for letter in tiles.values()])


def with_tiles(board: str, tiles: Tiles) -> str:
    """The board with these squares overwritten."""
    for square, letter in tiles.items():
        board = f"{board[:square]}{letter}{board[square + 1 :]}"
    return board


def lay(layout: Layout, board: str, tiles: Tiles, down: bool) -> Laid:
    """Check W3, and find the words of W4."""
    after = with_tiles(board, tiles)
    along = _run(layout, after, next(iter(tiles)), down)
    runs = [along] if along else []
    for square in tiles:
        if crossing := _run(layout, after, square, not down):
            runs.append(crossing)
    if board == layout.empty_board:
        if layout.centre not in tiles:
            centre = layout.names[layout.centre]
            raise Refusal("MISSES_CENTRE", "W3", f"the first placement must cover {centre}.")
        if len(tiles) < 2:
            raise Refusal("NO_WORD", "W3", "the first placement needs two tiles or more.")
    elif not runs or (runs == [along] and len(after[runs[0]]) == len(tiles)):
        raise Refusal("NOT_CONNECTED", "W3", "a placement must touch a tile on the board.")
    coordinate = layout.coordinate(runs[0].start, down if along else not down)
    return Laid(after, tiles, runs, f"{coordinate} {after[runs[0]]}")


def _run(layout: Layout, board: str, square: int, down: bool) -> slice | None:
    """The whole run of tiles through a square, unless it is that tile alone."""
    if down:
        step, low, high = layout.columns, 0, len(board)
    else:
        step, low = 1, square - square % layout.columns
        high = low + layout.columns
    before, after = square - step, square + step
    while before >= low and board[before] != EMPTY:
        before -= step
    while after < high and board[after] != EMPTY:
        after += step
    return slice(before + step, after, step) if after - before > 2 * step else None
