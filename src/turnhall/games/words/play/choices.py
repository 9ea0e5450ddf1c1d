"""What a seat could play in a position."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from turnhall.games.words.play.position import Position
from turnhall.games.words.rules.racks import exchanges
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN
from turnhall.games.words.search.generator import ALL, Query, ScoredPlacement


def redeemable(state: Position, seat: int) -> list[int]:
    """The squares that the seat may redeem, each taken alone (W7)."""
    rules = state.ruleset.rules
    if rules.redeem == "off" or not state.blank_owners:
        return []
    letters, board, rack = rules.tiles.alphabet.letters, state.board, state.racks[seat]
    squares = [
        square
        for square, owner in state.blank_owners.items()
        if (owner == seat or rules.redeem == "any")
        and board[square] in letters
        and letters[board[square]] in rack
    ]
    return sorted(squares)


def _letter(state: Position, square: int) -> str:
    """What the blank there stands for."""
    return state.ruleset.rules.tiles.alphabet.letters[state.board[square]]


def query(state: Position, seat: int, redeem: Sequence[int] = ()) -> Query:
    """What the move generator starts from, if the seat redeems these squares."""
    return Query(state.board, state.racks[seat], state.played_words, redeem)


def queries(state: Position, seat: int) -> Iterator[Query]:
    """One for each set of blanks that the seat can redeem together, the smallest first."""
    yield query(state, seat)
    squares, rack = redeemable(state, seat), state.racks[seat]
    for size in range(1, len(most_redeemable(state, seat)) + 1):
        for chosen in combinations(squares, size):
            letters = [_letter(state, square) for square in chosen]
            if all(letters.count(letter) <= rack.count(letter) for letter in letters):
                yield query(state, seat, chosen)


def most_redeemable(state: Position, seat: int) -> list[int]:
    """One of the largest sets of blanks that the seat can redeem together."""
    rack, chosen = state.racks[seat], []
    for square in redeemable(state, seat):
        if (letter := _letter(state, square)) in rack:
            rack = rack.replace(letter, "", 1)
            chosen.append(square)
    return chosen


def can_place(state: Position, seat: int) -> bool:
    """W16a, with one search: a blank does whatever the tile given for it could.

    That holds under `redeem = "any"` too, where a player would redeem only the blanks needed.
    """
    rack = state.racks[seat]
    for square in redeemable(state, seat):
        rack = rack.replace(_letter(state, square), BLANK, 1)
    return state.ruleset.generator.can_place(state.board, rack)


def hints(state: Position, seat: int, limit: int) -> list[tuple[str, int]]:
    """The best placements that redeem nothing or, where there are none, as little as will do."""
    generator = state.ruleset.generator
    if best := generator.best(query(state, seat), limit):
        return best
    if not (redeemable(state, seat) and can_place(state, seat)):
        return []
    return next(filter(None, (generator.best(each, limit) for each in queries(state, seat))))


def placements(state: Position, limit: int, *, per_leave: bool = False) -> list[ScoredPlacement]:
    """The best of the seat to move, redemptions included: overall, or for each leave."""
    generator = state.ruleset.generator
    search = generator.best_per_leave if per_leave else generator.best_with_leaves
    found = [each for start in queries(state, state.to_move) for each in search(start, limit)]
    found.sort(key=lambda each: (-each.points, each.move))
    if limit == ALL or not per_leave:
        return found if limit == ALL else found[:limit]
    counts = Counter[str]()
    best = []
    for each in found:
        counts[each.kept] += 1
        if counts[each.kept] <= limit:
            best.append(each)
    return best


def legal_moves(state: Position) -> Iterator[str]:
    if state.outcome is not None:
        return
    if state.pending is not None:
        yield from ("accept", "challenge")
        return
    ruleset, rack = state.ruleset, state.racks[state.to_move]
    if ruleset.lexicon is not None and rack.strip(UNKNOWN):
        for start in queries(state, state.to_move):
            yield from (move for move, _ in ruleset.generator.best(start))
    if len(state.bag.tiles) >= ruleset.rules.rack_size:
        if UNKNOWN in rack:
            yield f"exchange {len(rack)}"
        else:
            yield from (f"exchange {tiles}" for tiles in exchanges(ruleset.rules, rack))
    yield "pass"
