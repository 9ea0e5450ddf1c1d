"""What a seat may know of a position: as the JSON of `WordsView`, and as text."""

from turnhall.gamekit import Json
from turnhall.games.words.play import choices
from turnhall.games.words.play.position import Position
from turnhall.games.words.rules.alphabet import APOSTROPHE
from turnhall.games.words.rules.layout import COLUMNS, EMPTY
from turnhall.games.words.rules.tiles import UNKNOWN

# Letters would read as tiles.
_PREMIUM_SIGNS = {".": ".", "d": "'", "t": '"', "D": "-", "T": "="}
_LEGEND = "{d} double letter   {t} triple letter   {D} double word   {T} triple word"


def view(state: Position, seat: int | None, hints: int, *, with_redemptions: bool = False) -> Json:
    layout, alphabet = state.ruleset.rules.layout, state.ruleset.rules.tiles.alphabet
    names, pending = layout.names, state.pending
    rack = "" if seat is None else state.racks[seat].replace(UNKNOWN, "")
    redeemable = [] if seat is None else choices.redeemable(state, seat)
    placements: list[tuple[str, int]] = []
    is_asked_to_move = seat == state.to_move and pending is None and state.outcome is None
    if hints > 0 and is_asked_to_move and rack and state.ruleset.lexicon is not None:
        if with_redemptions:
            placements = [each[:2] for each in choices.placements(state, hints)]
        else:
            placements = choices.hints(state, state.to_move, hints)
    return {
        "board": layout.split(alphabet.show(state.board)),
        "rack": rack,
        "bag": len(state.bag.tiles),
        "rack_sizes": list(map(len, state.racks)),
        "redeemable": [names[square] for square in redeemable],
        "played_words": list(state.played_words),
        "passes": sum(state.passes),
        "scoreless_turns": state.scoreless_turns,
        "out": list(state.out),
        "asked": "move" if pending is None else "challenge",
        "pending": pending
        and {
            "seat": pending.seat,
            "move": pending.move,
            "words": list(pending.words),
            "points": pending.points,
            "squares": [names[square] for square in pending.squares],
            "redeemed": [names[square] for square in pending.redeemed],
        },
        "placements": [{"move": move, "points": points} for move, points in placements],
        "to_move": state.to_move,
        "passes_by_seat": list(state.passes),
        "owed_turns": list(state.owed_turns),
        "blanks": [
            {"square": names[square], "seat": owner}
            for square, owner in sorted(state.blank_owners.items())
            if state.board[square] in alphabet.letters
        ],
    }


def draw(state: Position, seat: int | None) -> str:
    rules, layout = state.ruleset.rules, state.ruleset.rules.layout
    lines = ["   " + " ".join(COLUMNS[: layout.columns])]
    signs = _PREMIUM_SIGNS | ({"d": "+"} if APOSTROPHE in rules.tiles.letters else {})
    board = rules.tiles.alphabet.show(state.board)
    rows = zip(layout.split(board), layout.premiums, strict=True)
    for number, (tiles, premiums) in enumerate(rows, 1):
        shown = (
            signs[premium] if tile == EMPTY else tile
            for tile, premium in zip(tiles, premiums, strict=True)
        )
        lines.append(f"{number:2} {' '.join(shown)}")
    if any(row.strip(EMPTY) for row in layout.premiums):
        lines.append(_LEGEND.format_map(signs))
    if board != state.board:
        blanks = [layout.names[at] for at, tile in enumerate(board) if tile != state.board[at]]
        lines.append("Blanks that look like tiles: " + " ".join(blanks))
    lines.append(f"Bag: {len(state.bag.tiles)}")
    if seat is not None and (rack := state.racks[seat].replace(UNKNOWN, "")):
        lines.append("Rack: " + " ".join(f"{tile}{rules.tiles.values[tile]}" for tile in rack))
        if squares := choices.redeemable(state, seat):
            lines.append("May redeem: " + " ".join(layout.names[square] for square in squares))
    if pending := state.pending:
        words = ", ".join(pending.words)
        lines.append(f"Accept or challenge {pending.move}, for {pending.points}: {words}")
    return "\n".join(lines)
