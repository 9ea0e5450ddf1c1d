"""Taking tiles from a rack: to place (W2), to exchange (W6) and to redeem blanks (W7)."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from turnhall.gamekit import BadNotation, Refusal
from turnhall.games.words.rules.letters import look_alike_hint, quoted
from turnhall.games.words.rules.notation import Exchange
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.placement import Tiles, rack_tiles, with_tiles
from turnhall.games.words.rules.scoring import counted
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN, TileSet


def without(tile_set: TileSet, rack: str, tiles: str, rule: str) -> str:
    """The rack less these tiles, or `NOT_ON_RACK`. An unknown tile may be any of the set."""
    left = rack
    for tile in tiles:
        if tile in left and tile != UNKNOWN:
            left = left.replace(tile, "", 1)
        elif UNKNOWN in left and tile_set.copies.get(tile):
            left = left.replace(UNKNOWN, "", 1)
        else:
            raise Refusal("NOT_ON_RACK", rule, _shortage(tile_set, rack, tiles, tile, rule))
    return left


def _shortage(tile_set: TileSet, rack: str, tiles: str, tile: str, rule: str) -> str:
    # Others may read a refusal, so it doesn't show the rack.
    if len(tiles) > len(rack) and UNKNOWN in rack:
        return f"this takes {len(tiles)} tiles, but the rack holds {len(rack)}."
    name = "blank" if tile == BLANK else quoted(tile)
    held = rack.count(tile) if tile != UNKNOWN else 0
    message = f"the rack holds no {name}."
    if held:
        message = f"this takes {tiles.count(tile)} of {name}, but the rack holds {held}."
    if tile == BLANK and rule == "W2":
        return f"{message} A letter in lower case means a blank: write other tiles in upper case."
    return message + look_alike_hint(tile, tile_set.letters)


def off_the_board(tile_set: TileSet, board: str) -> dict[str, int]:
    """How many of each tile are on the racks or in the bag."""
    left = {letter: copies - board.count(letter) for letter, copies in tile_set.copies.items()}
    is_blank = tile_set.alphabet.letters.__contains__
    left[BLANK] = tile_set.copies.get(BLANK, 0) - sum(map(is_blank, board))
    return left


def unseen_tiles(tile_set: TileSet, board: str, held: str) -> str:
    """All that is neither on the board nor among those held, in alphabet order."""
    left = off_the_board(tile_set, board)
    return "".join(tile * (copies - held.count(tile)) for tile, copies in left.items())


def before_placing(
    tile_set: TileSet, rack: str, board: str, placed: Iterable[int], redeemed: Iterable[int]
) -> str:
    """The rack as it was, before it filled some squares of this board and redeemed others."""
    rack += rack_tiles(tile_set, {square: board[square] for square in placed})
    for square in redeemed:
        # A guess at the rack may lack the blank that was taken.
        given_up = next((tile for tile in (BLANK, UNKNOWN) if tile in rack), rack[:1])
        rack = rack.replace(given_up, tile_set.alphabet.upper(board[square]), 1)
    return rack


def check_supply(tile_set: TileSet, board: str, tiles: str, reason: str, rule: str) -> None:
    """Even an unknown rack can't hold a tile whose every copy is on the board."""
    left = off_the_board(tile_set, board)
    for tile in tiles:
        if tiles.count(tile) > left[tile]:
            count, copies = tiles.count(tile), tile_set.copies.get(tile, 0)
            message = (
                f"this takes {count} blanks (letters in lower case), but the game has {copies},"
                f" and {left[tile]} not yet on the board."
                if tile == BLANK
                else f"this takes {count} of {tile}, but the game has {copies},"
                f" and {left[tile]} not yet on the board."
            )
            raise Refusal(reason, rule, message)


def exchanged(rules: Rules, board: str, rack: str, move: Exchange) -> tuple[str, str]:
    """Split a rack into what an exchange gives up and what it keeps."""
    tile_set = rules.tiles
    if move.tiles:
        given = tile_set.read_rack(move.tiles)
        kept = without(tile_set, rack, given, "W6")
        if UNKNOWN in rack:
            check_supply(tile_set, board, given, "NOT_ON_RACK", "W6")
    elif move.count > len(rack):
        raise Refusal("NOT_ON_RACK", "W6", f"the rack holds only {counted(len(rack), 'tile')}.")
    else:
        count = move.count or len(rack)
        given, kept = rack[:count], rack[count:]
    if kept and rules.exchange == "all":
        raise Refusal(
            "EXCHANGE_ALL", "W6", 'only the whole rack can be exchanged: write "exchange" alone.'
        )
    if kept and move.count and rack.strip(UNKNOWN):
        raise BadNotation(f'"exchange {move.count}" doesn\'t say which tiles. Name them.')
    return tile_set.in_order(given), kept


def exchanges(rules: Rules, rack: str) -> Iterator[str]:
    """Each different choice of tiles that the rules let a rack give up."""
    fewest = len(rack) if rules.exchange == "all" else 1
    for size in range(len(rack), fewest - 1, -1):
        yield from dict.fromkeys(map("".join, combinations(rack, size)))


def redeemed(
    rules: Rules,
    board: str,
    rack: str,
    blank_owners: Mapping[int, int],
    seat: int,
    names: tuple[str, ...],
) -> tuple[str, str, Tiles]:
    """The board and the rack after redeeming these squares, and the tiles put there."""
    tiles: Tiles = {}
    letters = rules.tiles.alphabet.letters
    for name in names:
        square = rules.layout.squares.get(name)
        if rules.redeem == "off":
            raise _cannot_redeem(name, "this ruleset has no redemption")
        if square is None or board[square] not in letters:
            raise _cannot_redeem(name, "there is no blank there")
        if rules.redeem == "own" and blank_owners[square] != seat:
            raise _cannot_redeem(name, "another player played that blank")
        letter = letters[board[square]]
        if letter not in rack:
            if UNKNOWN not in rack:
                raise _cannot_redeem(name, f"the rack holds no {letter}")
            check_supply(rules.tiles, board, letter, "CANNOT_REDEEM", "W7")
        rack = rack.replace(letter if letter in rack else UNKNOWN, BLANK, 1)
        tiles[square] = letter
        board = with_tiles(board, {square: letter})
    return board, rack, dict(sorted(tiles.items()))


def _cannot_redeem(name: str, why: str) -> Refusal:
    return Refusal("CANNOT_REDEEM", "W7", f"{name} can't be redeemed: {why}.")
