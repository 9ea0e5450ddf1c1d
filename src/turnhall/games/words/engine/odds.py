"""Turns a simulated lead into a chance of winning."""

from functools import cache
from math import sqrt, tanh
from pathlib import Path

from msgspec import Struct, json

from turnhall.games.words.engine.racks import fitted_name
from turnhall.games.words.rules.options import Rules

FITTED_FILE = Path(__file__).with_name("odds.json")
"""Written by scripts/fit_win_chances.py, in units of a tile's mean value."""


class Odds(Struct, frozen=True):
    """A logistic curve, which is flatter the more tiles are still to be played."""

    offset: float
    """Added to a short trial's lead, in which the seat has had one move more than its rival."""
    scale: float
    tiles: float
    """A short trial's curve has the scale `scale * sqrt(bag + tiles)`."""
    end_scale: float
    """For a game that was played out, which may yet go otherwise."""

    def chance(self, lead: float, bag: int | None) -> float:
        """`bag` is None for a trial that went to the end."""
        scale = self.end_scale if bag is None else self.scale * sqrt(bag + self.tiles)
        return (1 + tanh(lead / scale / 2)) / 2


@cache
def _fitted() -> dict[str, Odds]:
    return json.decode(FITTED_FILE.read_bytes(), type=dict[str, Odds])


def odds_of(rules: Rules) -> Odds:
    odds, unit = _fitted()[fitted_name(rules) or "classic"], max(rules.tiles.mean_value, 0.1)
    return Odds(odds.offset * unit, odds.scale * unit, odds.tiles, odds.end_scale * unit)
