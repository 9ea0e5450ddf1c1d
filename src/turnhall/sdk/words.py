"""For a bot that simulates the word game. The names in `__all__` are public."""

from random import Random

from turnhall.gamekit import State
from turnhall.games.words.play import choices
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules import racks
from turnhall.games.words.search.generator import ALL
from turnhall.games.words.search.generator import ScoredPlacement as Placement

__all__ = ["Placement", "deal_unseen", "placements", "rack", "unseen_tiles"]


def rack(state: State, seat: int) -> str:
    """In alphabet order, with `?` for a blank and `*` for a tile that isn't known."""
    return _words(state).racks[seat]


def unseen_tiles(state: State, seat: int) -> str:
    """All that is in the bag and on the other racks, in alphabet order."""
    state = _words(state)
    return racks.unseen_tiles(state.ruleset.rules.tiles, state.board, state.racks[seat])


def deal_unseen(state: State, random: Random) -> State:
    """The same position with its hidden tiles dealt at random, so that it can be played to its end.

    Moves played from one such state draw the same tiles, so they are compared on the same luck.
    """
    return _words(state).guess(random.randbytes(16))


def placements(state: State, limit: int | None = 20, *, per_leave: bool = False) -> list[Placement]:
    """The best for the seat to move, by points and then by notation. Redemptions are among them.

    With `per_leave`, the limit is for each set of tiles that can be kept.
    """
    state = _words(state)
    if limit is not None and limit < 0:
        raise ValueError(f"The limit is {limit}. Give 0 or more, or None for all.")
    if state.outcome or state.pending or limit == 0:
        return []
    return choices.placements(state, ALL if limit is None else limit, per_leave=per_leave)


def _words(state: State) -> WordsState:
    if not isinstance(state, WordsState):
        raise TypeError(f"This takes a word game's state, such as turn.state, not {type(state)}.")
    return state
