"""For a game's author and their tests. The names in `__all__` are public."""

from collections.abc import Iterable

from turnhall.authoring.contract import Report, check_game
from turnhall.gamekit import Deal, Json, State
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.replay import Replay

__all__ = ["Report", "check_game", "play_moves"]


def play_moves(
    game: str, moves: Iterable[str], rules: Json | None = None, seats: int = 0, draws: str = ""
) -> State:
    """The position after the moves. `draws` are as in a sheet. Raises `Refusal`."""
    ruleset = load_ruleset(game, rules or {}, None)
    start = ruleset.start(seats or ruleset.seat_counts[0], Deal(draws=draws or None))
    return Replay(start).play((None, move) for move in moves).state
