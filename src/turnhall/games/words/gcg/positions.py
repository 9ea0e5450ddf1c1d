"""Rebuilds the positions of a GCG game, for analysis."""

from collections.abc import Iterator

from msgspec.structs import replace

from turnhall.gamekit import Deal, Refusal, Replayed, State
from turnhall.games.words.gcg.reader import Event, GcgGame
from turnhall.games.words.gcg.referee import GcgReferee
from turnhall.games.words.rules.layout import EMPTY
from turnhall.games.words.ruleset import WordsRuleset


def replay_gcg(parsed: GcgGame, ruleset: WordsRuleset) -> Replayed:
    referee = GcgReferee(parsed, ruleset.rules, None)
    verdict = referee.verdict(ruleset.name)
    # A word that stood in the game keeps its points, whatever our lexicon thinks of it.
    lenient = WordsRuleset(
        ruleset.name, replace(ruleset.rules, checking="challenge"), ruleset.lexicon
    )
    sizes = _rack_sizes(lenient, len(parsed.players), parsed.events, referee.boards)
    turns = zip(sizes, parsed.events, referee.boards, verdict.rulings, strict=False)
    states, scores = [], (0,) * len(parsed.players)
    for held, event, board, ruling in turns:
        states.append(_position(lenient, held, event, board, scores, ruling.move))
        scores = ruling.scores
    return Replayed(verdict, lenient, states)


def _rack_sizes(
    ruleset: WordsRuleset, seats: int, events: list[Event], boards: list[str]
) -> Iterator[list[int]]:
    """How many tiles each seat holds before each event, whatever part of them the file lists."""
    full = ruleset.rules.rack_size
    sizes = before_placement = [full] * seats
    yield sizes
    for event, board, after in zip(events, boards, boards[1:], strict=False):
        if event.kind == "withdrawal":
            sizes = before_placement
        elif event.kind == "placement":
            before_placement, sizes = sizes, sizes.copy()
            sizes[event.seat] -= board.count(EMPTY) - after.count(EMPTY)
            sizes[event.seat] = min(full, sizes[event.seat] + _in_bag(ruleset, after, sizes))
        yield sizes


def _in_bag(ruleset: WordsRuleset, board: str, rack_sizes: list[int]) -> int:
    placed = len(board) - board.count(EMPTY)
    return max(0, len(ruleset.rules.tiles.full_bag) - placed - sum(rack_sizes))


def _position(
    ruleset: WordsRuleset,
    rack_sizes: list[int],
    event: Event,
    board: str,
    scores: tuple[int, ...],
    move: str,
) -> State | None:
    """The position before a turn, if the file gives the whole rack."""
    rules, seats = ruleset.rules, len(rack_sizes)
    rack, bag = rules.tiles.fold(event.rack), _in_bag(ruleset, board, rack_sizes)
    is_whole = rack and len(rack) >= rack_sizes[event.seat]
    if event.kind not in ("placement", "pass", "exchange") or not is_whole:
        return None
    if len(rack) > rules.rack_size or not set(rack) <= rules.tiles.copies.keys():
        return None
    view = ruleset.start(seats, Deal()).view(event.seat)
    view |= {"board": rules.layout.split(board), "rack": rules.tiles.in_order(rack), "bag": bag}
    view["rack_sizes"] = rack_sizes
    view["blanks"] = [
        {"square": name, "seat": (event.seat + 1) % seats}
        for name, tile in zip(rules.layout.names, board, strict=True)
        if tile in rules.tiles.alphabet.letters
    ]
    state = ruleset.restore(event.seat, scores, view)
    try:
        state.play(event.seat, move)
    except Refusal:
        return None
    return state
