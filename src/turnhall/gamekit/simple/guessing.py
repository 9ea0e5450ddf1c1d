"""Makes up a position's secrets, so that a search can play on from one seat's view."""

from functools import lru_cache
from typing import Any

from turnhall.gamekit.rules import choose
from turnhall.gamekit.simple.chance import Chance
from turnhall.gamekit.simple.mutable import MutableState
from turnhall.gamekit.simple.rules import SimpleGame, overrides

_SAMPLED_GAMES = 24
_MOVES_PER_GAME = 24


def fill_gaps(game: SimpleGame, seat: int, key: bytes) -> bool:
    """Return whether it could be done.

    Unless the game has its own `guess`, each gap is sampled alone, so a card can turn up twice.
    """
    if (is_done := game.guess(seat, key)) is not None:
        return is_done
    if overrides(type(game), "hide"):
        return False
    rules: type = type(game)
    seen, count = _values_seen(rules, game.seats), 0

    def filled(name: str, gap: object) -> Any:
        nonlocal count
        if isinstance(gap, list):
            return [filled(f"{name}[]", item) for item in gap]
        count += 1
        values = seen.get(name) or [None]
        return values[choose(key, "gap", count, len(values))]

    for name in game.private:
        items = enumerate(getattr(game, name))
        setattr(game, name, [item if each == seat else filled(name, item) for each, item in items])
    for name in game.hidden:
        setattr(game, name, filled(name, getattr(game, name)))
    return True


@lru_cache(maxsize=8)
def _values_seen(rules: type[SimpleGame], seats: int) -> dict[str, list[Any]]:
    """By attribute; under `NAME[]`, the items of its lists."""
    seen: dict[str, list[Any]] = {}
    for number in range(_SAMPLED_GAMES if rules.private or rules.hidden else 0):
        mutable = MutableState(rules, seats, Chance(key := bytes([number])))
        mutable.game.start()
        while mutable.outcome() is None and mutable.move_count < _MOVES_PER_GAME:
            game = mutable.game.copy()
            secrets = [(name, item) for name in rules.private for item in getattr(game, name)]
            for name, value in secrets + [(name, getattr(game, name)) for name in rules.hidden]:
                if isinstance(value, list | tuple):
                    seen.setdefault(f"{name}[]", []).extend(value)
                elif value is not None:
                    seen.setdefault(name, []).append(value)
            moves = [*mutable.moves(seat := mutable.seat_to_move()).values()]
            mutable.make(seat, moves[choose(key, "move", mutable.move_count, len(moves))])
    return seen
