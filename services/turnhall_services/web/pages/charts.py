"""Where the marks of bars and charts go, in percent."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turnhall.v1 import experiments_pb2, leaderboards_pb2, tournaments_pb2

_MAX_POINTS = 120
_TICK_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class Scale:
    """Spans some values, with a little room at each end."""

    def __init__(self, values: Sequence[float]) -> None:
        self.low, self.high = min(values, default=0), max(values, default=0)

    @classmethod
    def of_ratings(cls, ratings: Iterable[tournaments_pb2.Rating]) -> "Scale":
        return cls([end for rating in ratings for end in (rating.low, rating.high)])

    def percent(self, value: float) -> float:
        return round(2 + 96 * (value - self.low) / (self.high - self.low or 1), 2)

    def ticks(self) -> range:
        """A few round ratings within the span."""
        step = next((step for step in _TICK_STEPS if self.high - self.low < 6 * step), 5000)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


def rating_scale(rows: Iterable[tournaments_pb2.Standing]) -> Scale:
    return Scale.of_ratings(row.rating for row in rows if row.played)


def course_line(
    samples: Sequence[experiments_pb2.Sample], low: float, high: float
) -> tuple[Scale, str]:
    """The SVG points of a figure's history, on a scale that holds `low` and `high` too."""
    scale, games = Scale([low, high, *(each.value for each in samples)]), samples[-1].games or 1
    points = (f"{100 * s.games / games:.2f},{100 - scale.percent(s.value):.2f}" for s in samples)
    return scale, " ".join(points)


class Curve(NamedTuple):
    """One version's stretch of the chart, as SVG points."""

    version: int
    games: int
    start: float
    line: str
    band: str


def rating_curves(history: Sequence[leaderboards_pb2.RatingPoint]) -> tuple[Scale, list[Curve]]:
    """Each version has an equal stretch, along which its games are counted."""
    stride = len(history) // _MAX_POINTS + 1
    by_version: dict[int, list[leaderboards_pb2.RatingPoint]] = {}
    for point in sorted(history, key=lambda point: point.version)[::-stride][::-1]:
        by_version.setdefault(point.version, []).append(point)
    scale = Scale.of_ratings(point.rating for points in by_version.values() for point in points)
    width = 100 / max(1, len(by_version))
    return scale, [
        _curve(points, index * width, width, scale)
        for index, points in enumerate(by_version.values())
    ]


def _curve(
    points: list[leaderboards_pb2.RatingPoint], start: float, width: float, scale: Scale
) -> Curve:
    first, span = points[0].games, points[-1].games - points[0].games
    placed = (
        [(start + width * (point.games - first) / span, point.rating) for point in points]
        if span
        else [(start, points[-1].rating), (start + width, points[-1].rating)]
    )

    def path(field: str) -> list[str]:
        return [
            f"{x:.2f},{100 - scale.percent(getattr(rating, field)):.2f}" for x, rating in placed
        ]

    band = path("high") + path("low")[::-1]
    return Curve(
        points[0].version, points[-1].games, start, " ".join(path("rating")), " ".join(band)
    )
