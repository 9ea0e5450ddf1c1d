"""A position for looking ahead, rebuilt from one seat's view."""

from collections.abc import Iterable, Sequence

from turnhall.gamekit import Json
from turnhall.games.words.play.fields import Pending, Rulebook
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.layout import EMPTY
from turnhall.games.words.rules.placement import Tiles, with_tiles
from turnhall.games.words.rules.racks import before_placing, unseen_tiles
from turnhall.games.words.rules.tiles import UNKNOWN


def restore(ruleset: Rulebook, seat: int, scores: Sequence[int], view: Json) -> WordsState:
    """The bag's tiles are unknown, and so are other racks, unless one holds all that is unseen."""
    tile_set, squares = ruleset.rules.tiles, ruleset.rules.layout.squares
    state = WordsState(ruleset, len(scores), Bag(tile_set, UNKNOWN * view["bag"]))
    state.is_dealt = True
    state.board = "".join(view["board"])
    state.blank_owners = {squares[blank["square"]]: blank["seat"] for blank in view["blanks"]}
    if tile_set.alphabet.exceptions:
        # The view's board shows a blank with no case as a tile.
        state.board = with_tiles(state.board, _as_blanks(state, state.blank_owners))
    # Counting the unseen is most of the work here, and no rack holds them while the bag has any.
    unseen = "" if view["bag"] else unseen_tiles(tile_set, state.board, view["rack"])
    racks = [unseen if size == len(unseen) else UNKNOWN * size for size in view["rack_sizes"]]
    racks[seat] = view["rack"]
    state.racks = tuple(racks)
    state.scores = tuple(scores)
    state.played_words = dict.fromkeys(view["played_words"])
    state.to_move = seat
    state.passes = tuple(view["passes_by_seat"])
    state.owed_turns = tuple(view["owed_turns"])
    state.scoreless_turns = view["scoreless_turns"]
    state.out = tuple(view["out"])
    if view["pending"]:
        state.pending = _pending(state, view["pending"])
    return state


def _as_blanks(state: WordsState, squares: Iterable[int]) -> Tiles:
    alphabet = state.ruleset.rules.tiles.alphabet
    return {at: alphabet.blanks[alphabet.upper(state.board[at])] for at in sorted(squares)}


def _pending(state: WordsState, told: Json) -> Pending:
    squares, seat = state.ruleset.rules.layout.squares, int(told["seat"])
    placed = {squares[name]: state.board[squares[name]] for name in told["squares"]}
    redeemed = _as_blanks(state, [squares[name] for name in told["redeemed"]])
    rack = before_placing(
        state.ruleset.rules.tiles, state.racks[seat], state.board, placed, redeemed
    )
    # An owner matters only where each redeems their own, and there it was this seat.
    owners = {**state.blank_owners, **dict.fromkeys(redeemed, seat)}
    before = dict(sorted((dict.fromkeys(placed, EMPTY) | redeemed).items()))
    return Pending(
        seat=seat,
        move=told["move"],
        words=tuple(told["words"]),
        points=told["points"],
        squares=tuple(placed),
        redeemed=tuple(redeemed),
        board_before=with_tiles(state.board, before),
        rack_before=rack,
        blank_owners_before=owners,
    )
