"""Laying tiles on a board (W2 to W4), apart from racks and turns.

To score a placement from a record: `new_tiles`, then `lay`, then `scoring.score`.
"""

from msgspec import Struct

from turnhall.gamekit import Refusal
from turnhall.games.words.compiled import use_compiled
from turnhall.games.words.rules.layout import EMPTY
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.notation import Placement
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.tiles import BLANK, TileSet

Tiles = dict[int, str]
"""By square, in board order, as the board shows them."""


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
    layout, tile_set = rules.layout, rules.tiles
    word = _letters(tile_set, placement.word)
    row, column, down = placement.row, placement.column, placement.down
    rows, columns = layout.rows, layout.columns
    last_row = row + len(word) - 1 if down else row
    last_column = column if down else column + len(word) - 1
    if row < 0 or last_row >= rows or last_column >= columns:
        word, last = tile_set.alphabet.write(word), layout.names[rows * columns - 1]
        raise Refusal(
            "OFF_BOARD",
            "W2",
            f"{quoted(word)} doesn't fit there: the board runs from A1 to {last}.",
        )
    square, gap = row * columns + column, -1
    tiles = {}
    for letter in word:
        there = board[square]
        if there == ".":
            tiles[square] = letter
            if letter == "." and gap < 0:
                gap = square
        elif letter != "." and letter != there:
            _check_same_letter(rules, square, there, letter)
        square += columns if down else 1
    if gap >= 0:
        raise Refusal(
            "GAP", "W2", f'"." stands for a tile on the board, but {layout.names[gap]} is empty.'
        )
    if not tiles:
        word = tile_set.alphabet.write(word)
        raise Refusal("NO_TILES", "W2", f"{word} is already there. Add at least one tile.")
    return tiles


def _letters(tile_set: TileSet, word: str) -> str:
    """The word as the board would show it."""
    written = tile_set.written
    if written.issuperset(word):
        return word
    word = tile_set.fold(tile_set.alphabet.read(word))
    for letter in word:
        if letter not in written and letter != EMPTY:
            raise _unknown_letter(tile_set, letter, tile_set.alphabet.write(word))
    return word


def _unknown_letter(tile_set: TileSet, letter: str, word: str) -> Refusal:
    advice = look_alike_hint(letter, tile_set.letters)
    if letter == BLANK:
        advice = " Write a blank as the letter that it stands for, in lower case."
    if letter in "?[]" and (example := tile_set.alphabet.bracketed_example):
        advice += f" A blank for a letter with no case is that one letter in brackets: {example}."
    return Refusal(
        "UNKNOWN_LETTER",
        "W2",
        f"{quoted(letter)} in {quoted(word)} is not a letter of this game.{advice}",
    )


def _check_same_letter(rules: Rules, square: int, there: str, letter: str) -> None:
    """A tile that is played through may be written as a blank, and a blank as a tile."""
    there, letter = rules.tiles.alphabet.upper(there), rules.tiles.alphabet.upper(letter)
    if letter != there:
        raise Refusal(
            "SQUARE_TAKEN",
            "W2",
            f"{rules.layout.names[square]} already holds {there}, not {letter}.",
        )


def rack_tiles(tile_set: TileSet, tiles: Tiles) -> str:
    """What these take from a rack."""
    blanks = tile_set.alphabet.letters
    return "".join([BLANK if letter in blanks else letter for letter in tiles.values()])


def with_tiles(board: str, tiles: Tiles) -> str:
    """The board with these squares overwritten."""
    pieces, done = [], 0
    for square, letter in tiles.items():
        if square > done:
            pieces.append(board[done:square])
        pieces.append(letter)
        done = square + 1
    pieces.append(board[done:])
    return "".join(pieces)


def as_marks(rules: Rules, tiles: Tiles) -> tuple[tuple[str, str], ...]:
    """As a ruling lists them."""
    names, alphabet = rules.layout.names, rules.tiles.alphabet
    if alphabet.exceptions:
        return tuple([(names[square], alphabet.write(letter)) for square, letter in tiles.items()])
    return tuple([(names[square], letter) for square, letter in tiles.items()])


def lay(rules: Rules, board: str, tiles: Tiles, down: bool) -> Laid:
    """Check W3, and find the words of W4."""
    layout, alphabet = rules.layout, rules.tiles.alphabet
    columns = layout.columns
    after = with_tiles(board, tiles)
    along = _run(after, columns, next(iter(tiles)), down)
    runs = [] if along is None else [along]
    for square in tiles:
        crossing = _run(after, columns, square, not down)
        if crossing is not None:
            runs.append(crossing)
    word = after[runs[0]] if runs else ""
    if board == layout.empty_board:
        if layout.centre not in tiles:
            centre = layout.names[layout.centre]
            raise Refusal("MISSES_CENTRE", "W3", f"the first placement must cover {centre}.")
        if len(tiles) < 2:
            raise Refusal("NO_WORD", "W3", "the first placement needs two tiles or more.")
    elif not runs or (len(runs) == 1 and len(word) == len(tiles)):
        raise Refusal("NOT_CONNECTED", "W3", "a placement must touch a tile on the board.")
    coordinate = layout.coordinates[down if along is not None else not down][runs[0].start]
    if alphabet.exceptions:
        word = alphabet.write(word)
    return Laid(after, tiles, runs, f"{coordinate} {word}")


def _run(board: str, columns: int, square: int, down: bool) -> slice | None:
    """The whole run of tiles through a square, unless it is that tile alone."""
    if down:
        step, low, high = columns, 0, len(board)
    else:
        step, low = 1, square - square % columns
        high = low + columns
    before, after = square - step, square + step
    while before >= low and board[before] != ".":
        before -= step
    while after < high and board[after] != ".":
        after += step
    return slice(before + step, after, step) if after - before > 2 * step else None


use_compiled(globals())
